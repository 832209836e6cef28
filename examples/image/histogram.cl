#include "pixel.h"

#define BINS 256

/// Adds each pixel's luminance to `counts`. A group counts in local memory first, to spare global atomics.
kernel void histogram(global const float4 *image, uint pixels, global uint *counts) {
  local uint group_counts[BINS];
  for (size_t bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) group_counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (size_t index = get_global_id(0); index < pixels; index += get_global_size(0)) {
    atomic_inc(&group_counts[clamp((int)(luminance(image[index]) * BINS), 0, BINS - 1)]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (size_t bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
    atomic_add(&counts[bin], group_counts[bin]);
  }
}
