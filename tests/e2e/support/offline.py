"""The offline compilers, and model-written kernels to try them on."""

import ctypes.util

from .drivers import CACHE

AMD, INTEL = "amd@gfx1030", "intel@dg2"

#: Intel's packages are only unpacked, so the user's settings have to name the library.
OCLOC = next(CACHE.glob("intel-gpu/usr/lib/*/libocloc.so"), None)
HAS_COMGR = ctypes.util.find_library("amd_comgr") is not None

REDUCTION = """
    //@ scale.h
    float scale(float x) {
      return x * 3.25f + 1.5f;
    }
    //@ main.cl
    #include "scale.h"
    kernel void reduce(global const float *in, global float *out) {
      local float tile[256];
      int me = get_local_id(0);
      tile[me] = scale(in[get_global_id(0)]);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (me == 0) out[get_group_id(0)] = tile[1] + tile[200];
    }
    kernel void fill(global int *out) {
      out[get_global_id(0)] = 4660;
    }
"""
#: With this much other code, an editor shows an edited kernel's code first from a build of it alone.
LARGE_REDUCTION = REDUCTION + "    kernel void spare(void) {\n" + f"      // {'_' * 40}\n" * 300 + "    }\n"


def hungry_kernel(vectors: int, name: str = "hungry") -> str:
    """It keeps that many float4 alive at once."""
    return f"""\
kernel void {name}(global const float4 *in, global float4 *out, int n) {{
  enum {{ COUNT = {vectors} }};
  float4 held[COUNT];
  #pragma unroll
  for (int i = 0; i < COUNT; i++) held[i] = in[get_global_id(0) + i * n];
  for (int round = 0; round < n; round++) {{
    #pragma unroll
    for (int i = 0; i < COUNT; i++) held[i] = held[i] * held[(i + 7) % COUNT] + 1.0f;
  }}
  #pragma unroll
  for (int i = 0; i < COUNT; i++) out[get_global_id(0) + i * n] = held[i];
}}
"""
