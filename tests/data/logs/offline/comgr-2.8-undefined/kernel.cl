int missing(void);
kernel void run(global int *v) { v[0] = missing(); }
