// What the kernels share. An image is a row-major array of RGBA pixels with channels from 0 to 1.
#ifndef PIXEL_H
#define PIXEL_H

/// The nearest pixel of the image stands in for one beyond its edge.
static inline float4 pixel_at(global const float4 *image, int2 size, int2 position) {
  const int2 inside = clamp(position, (int2)(0), size - 1);
  return image[inside.y * size.x + inside.x];
}

static inline float luminance(float4 pixel) {
  return dot(pixel.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
}

#endif
