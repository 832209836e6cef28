kernel void run(global float *v) {
  double wide = v[0];
}
