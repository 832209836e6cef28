kernel void run(global int *v) {
  local int tile[100000];
  tile[v[0]] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  v[1] = tile[v[2]];
}
