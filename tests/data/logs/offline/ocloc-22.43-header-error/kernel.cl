#include "scale.h"
kernel void run(global float *v) { v[0] = scale(v[0]); }
