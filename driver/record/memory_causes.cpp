// Buffers and images, and the commands that move their bytes.
#include <array>
#include <bit>

#include <fmt/format.h>

#include "driver/record/causes.hpp"
#include "driver/record/queries.hpp"

namespace oclsp::layer {
namespace {

Cause badFlags(cl_mem_flags flags, const void* host) {
  const bool wantsHost = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  if (std::popcount(flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) > 1)
    return because(
        "the flags have more than one of CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY");
  if ((flags & CL_MEM_USE_HOST_PTR) != 0 && (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) != 0)
    return because("CL_MEM_USE_HOST_PTR cannot go with CL_MEM_COPY_HOST_PTR or CL_MEM_ALLOC_HOST_PTR");
  if (wantsHost && host == nullptr)
    return because("the flags have CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR, but host_ptr is NULL");
  if (!wantsHost && host != nullptr)
    return because("host_ptr is given, but the flags lack CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR");
  return {};
}

Cause outsideBuffer(const char* role, cl_mem buffer, size_t offset, size_t size) {
  const size_t bytes = bytesOf(buffer);
  if (size == 0) return because("the size is 0");
  if (offset <= bytes && size <= bytes - offset) return {};
  return because(fmt::format("{} bytes at offset {} go past the end of the {}, which has {} bytes", size,
                             offset, role, bytes));
}

Cause badTransfer(cl_mem buffer, size_t offset, size_t size, const void* host, cl_mem_flags forbidding) {
  if (Cause cause = outsideBuffer("buffer", buffer, offset, size); cause.isKnown()) return cause;
  if (host == nullptr) return because("the pointer to the host's memory is NULL");
  if ((queryValue<cl_mem_flags>(next->clGetMemObjectInfo, buffer, CL_MEM_FLAGS) & forbidding) == 0) return {};
  return because("the buffer was made with a CL_MEM_HOST_ flag that forbids the host this access");
}

}  // namespace

Cause whyNoBuffer(cl_int, cl_context context, cl_mem_flags flags, size_t size, void* host) {
  if (size == 0) return because("the size is 0, and a buffer cannot be empty");
  if (Cause cause = badFlags(flags, host); cause.isKnown()) return cause;
  for (cl_device_id device : devicesOf(context)) {
    const auto most = deviceValue<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    if (size <= most) continue;
    return because(fmt::format("the size is {} bytes{}, and one buffer on '{}' can have at most {}", size,
                               size > SIZE_MAX / 2 ? ", as from a negative number" : "", deviceName(device),
                               most));
  }
  return {};
}

Cause whyNoSubBuffer(cl_int status, cl_mem buffer, cl_mem_flags, cl_buffer_create_type, const void* region) {
  if (region == nullptr) return because("the region is NULL");
  if (queryValue<cl_mem>(next->clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT) != nullptr)
    return because("the buffer is itself a sub-buffer");
  const auto [origin, size] = *static_cast<const cl_buffer_region*>(region);
  const auto devices = devicesOf(queryValue<cl_context>(next->clGetMemObjectInfo, buffer, CL_MEM_CONTEXT));
  if (status != CL_MISALIGNED_SUB_BUFFER_OFFSET || devices.empty())
    return outsideBuffer("buffer", buffer, origin, size);
  return because(fmt::format("the origin is {}, and '{}' needs a multiple of {} bytes", origin,
                             deviceName(devices.front()),
                             deviceValue<cl_uint>(devices.front(), CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8));
}

Cause whyNoImage(cl_int status, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                 const cl_image_desc* shape, void* host) {
  const std::vector<cl_device_id> devices = devicesOf(context);
  if (devices.empty()) return {};
  const std::string device = deviceName(devices.front());
  if (deviceValue<cl_bool>(devices.front(), CL_DEVICE_IMAGE_SUPPORT) == CL_FALSE)
    return because(fmt::format("'{}' has no images", device));
  if (format == nullptr || shape == nullptr) return because("the image's format or description is NULL");
  if (Cause cause = badFlags(flags, host); cause.isKnown()) return cause;
  if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR) {
    return because(fmt::format(
        "'{}' has no images of the channel order {} with the type {:#x}. CL_RGBA with CL_UNORM_INT8 or "
        "CL_FLOAT is safe, and clGetSupportedImageFormats lists the rest",
        device,
        format->image_channel_order == CL_RGB ? "CL_RGB" : fmt::format("{:#x}", format->image_channel_order),
        format->image_channel_data_type));
  }
  if (host == nullptr && shape->buffer == nullptr && shape->image_row_pitch != 0)
    return because("the row pitch must be 0 if host_ptr is NULL");
  const auto width = deviceValue<size_t>(devices.front(), CL_DEVICE_IMAGE2D_MAX_WIDTH);
  const auto height = deviceValue<size_t>(devices.front(), CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  if (shape->image_type != CL_MEM_OBJECT_IMAGE2D ||
      (shape->image_width - 1 < width && shape->image_height - 1 < height))
    return {};
  return because(fmt::format("the image has {} x {} pixels, and '{}' allows from 1 x 1 to {} x {}",
                             shape->image_width, shape->image_height, device, width, height));
}

Cause whyNoImage2D(cl_int status, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                   size_t width, size_t height, size_t pitch, void* host) {
  const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D,
                            .image_width = width,
                            .image_height = height,
                            .image_row_pitch = pitch};
  return whyNoImage(status, context, flags, format, &shape, host);
}

Cause whyNotRead(cl_int, cl_command_queue, cl_mem buffer, cl_bool, size_t offset, size_t size,
                 const void* host) {
  return badTransfer(buffer, offset, size, host, CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
}

Cause whyNotWritten(cl_int, cl_command_queue, cl_mem buffer, cl_bool, size_t offset, size_t size,
                    const void* host) {
  return badTransfer(buffer, offset, size, host, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
}

Cause whyNotCopied(cl_int, cl_command_queue, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                   size_t size) {
  Cause cause = outsideBuffer("source", from, fromOffset, size);
  return cause.isKnown() ? cause : outsideBuffer("destination", to, toOffset, size);
}

Cause whyNotFilled(cl_int, cl_command_queue, cl_mem buffer, const void* pattern, size_t patternSize,
                   size_t offset, size_t size) {
  constexpr size_t longestPattern = 128;
  if (pattern == nullptr) return because("the pattern is NULL. Pass the address of the value");
  if (!std::has_single_bit(patternSize) || patternSize > longestPattern)
    return because(
        fmt::format("the pattern has {} bytes, which is not a power of two up to 128", patternSize));
  if (offset % patternSize == 0 && size % patternSize == 0)
    return outsideBuffer("buffer", buffer, offset, size);
  return because(fmt::format("the offset {} and the size {} must be multiples of the pattern's {} bytes",
                             offset, size, patternSize));
}

Cause whyNotMapped(cl_int, cl_command_queue, cl_mem buffer, cl_bool, cl_map_flags, size_t offset,
                   size_t size) {
  Cause cause = outsideBuffer("buffer", buffer, offset, size);
  cause.blame = [](FaultId id) { faults::setLackOf(ObjectKind::None, id); };
  return cause;
}

Cause whyNotUnmapped(cl_int status) {
  if (status != CL_INVALID_VALUE) return {};
  Cause cause =
      because("the pointer is not one that mapping this buffer has returned, or is unmapped already");
  cause.follows = faults::lackOf(ObjectKind::None);
  return cause;
}

Cause whyNoPixels(cl_int, cl_command_queue, cl_mem image, cl_bool, const size_t* origin,
                  const size_t* region) {
  if (origin == nullptr || region == nullptr) return because("the origin or the region is NULL");
  if (region[0] == 0 || region[1] == 0 || region[2] == 0) {
    return because(fmt::format("the region is {} x {} x {}. A dimension that the image lacks must be 1",
                               region[0], region[1], region[2]));
  }
  if (queryValue<cl_mem_object_type>(next->clGetMemObjectInfo, image, CL_MEM_TYPE) != CL_MEM_OBJECT_IMAGE2D)
    return {};
  const auto width = queryValue<size_t>(next->clGetImageInfo, image, CL_IMAGE_WIDTH);
  const auto height = queryValue<size_t>(next->clGetImageInfo, image, CL_IMAGE_HEIGHT);
  if (origin[0] + region[0] <= width && origin[1] + region[1] <= height && origin[2] + region[2] <= 1)
    return {};
  return because(fmt::format("{} x {} x {} pixels at ({}, {}, {}) go past the image, which has {} x {}",
                             region[0], region[1], region[2], origin[0], origin[1], origin[2], width,
                             height));
}

}  // namespace oclsp::layer
