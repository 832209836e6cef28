#include "pixel.h"

// The host passes -D RADIUS=...; oclsp.json says so.
#define WIDTH (2 * RADIUS + 1)

/// Sets each pixel to the mean of the square around it. Run it with one work-item for each pixel.
kernel void blur(global const float4 *input, global float4 *output, int2 size) {
  const int2 centre = (int2)(get_global_id(0), get_global_id(1));
  if (centre.x >= size.x || centre.y >= size.y) return;

  float4 sum = 0.0f;
  for (int y = -RADIUS; y <= RADIUS; ++y) {
    for (int x = -RADIUS; x <= RADIUS; ++x) sum += pixel_at(input, size, centre + (int2)(x, y));
  }
  output[centre.y * size.x + centre.x] = sum / (WIDTH * WIDTH);
}
