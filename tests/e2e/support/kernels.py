"""Small kernels that are right, for tests that plant mistakes in them. They are model-written."""

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"

REDUCTION = """
kernel void sum(global const float *in, global float *out, local float *part, int n) {
  int id = get_global_id(0), me = get_local_id(0);
  part[me] = id < n ? in[id] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE); // filled
  for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {
    if (me < step) {
      part[me] += part[me + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE); // halved
  }
  if (me == 0) out[get_group_id(0)] = part[0];
}
"""

PRODUCT = """
#define SIDE 16
kernel void product(global const float *a, global const float *b, global float *c, int n) {
  local float left[SIDE][SIDE], right[SIDE][SIDE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);
  float total = 0;
  for (int tile = 0; tile < n / SIDE; tile++) {
    left[y][x] = a[row * n + tile * SIDE + x];
    right[y][x] = b[(tile * SIDE + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE); // filled
    for (int k = 0; k < SIDE; k++) total += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE); // used
  }
  c[row * n + column] = total;
}
"""

STENCIL = """
kernel void smooth(global const float *in, global float *out, int n) {
  local float line[258];
  int id = get_global_id(0), me = get_local_id(0) + 1;
  line[me] = id < n ? in[id] : 0;
  if (me == 1) line[0] = id > 0 ? in[id - 1] : 0;
  if (me == get_local_size(0)) line[me + 1] = id + 1 < n ? in[id + 1] : 0;
  barrier(CLK_LOCAL_MEM_FENCE); // filled
  if (id >= n) return;
  out[id] = 0.5f * line[me] + 1.0f / 4 * (line[me - 1] + line[me + 1]);
}
"""


def changed(kernel: str, *pairs: str) -> str:
    """Takes an old and a new text in turn. Each old one must occur once."""
    for old, new in zip(pairs[::2], pairs[1::2]):
        assert kernel.count(old) == 1, old
        kernel = kernel.replace(old, new)
    return kernel


def without(which: str) -> tuple[str, str]:
    return f"{BARRIER} // {which}", ""


def body(text: str, before: str = "") -> str:
    return f"""{before}
kernel void run(global float *v, global int *w, local float *s, int n) {{
  const int id = get_global_id(0), me = get_local_id(0);
  {text}
}}
"""
