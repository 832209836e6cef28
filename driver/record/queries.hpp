// Asks the driver about objects. Each must be known to be alive, since a driver may crash on any other.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <CL/cl_icd.h>

namespace oclsp::layer {

/// The next layer, or the loader.
inline const cl_icd_dispatch* next = nullptr;

// These take one of the clGet…Info functions and its arguments up to the name of the query. Where the driver
// does not answer, they give zero or nothing.

template <typename T, typename Query, typename... Subject>
T queryValue(Query query, Subject... subject) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a handle.
  return query(subject..., sizeof value, static_cast<void*>(&value), nullptr) == CL_SUCCESS ? value : T{};
}

template <typename T, typename Query, typename... Subject>
std::vector<T> queryList(Query query, Subject... subject) {
  size_t size = 0;
  if (query(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<T> list(size / sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  if (list.empty() || query(subject..., size, static_cast<void*>(list.data()), nullptr) != CL_SUCCESS)
    return {};
  return list;
}

template <typename Query, typename... Subject>
std::string queryText(Query query, Subject... subject) {
  const std::vector<char> bytes = queryList<char>(query, subject...);
  return {bytes.begin(), std::ranges::find(bytes, '\0')};
}

template <typename T>
T deviceValue(cl_device_id device, cl_device_info name) {
  return queryValue<T>(next->clGetDeviceInfo, device, name);
}

inline std::string deviceName(cl_device_id device) {
  return queryText(next->clGetDeviceInfo, device, CL_DEVICE_NAME);
}

inline std::vector<cl_device_id> devicesOf(cl_context context) {
  return queryList<cl_device_id>(next->clGetContextInfo, context, CL_CONTEXT_DEVICES);
}

inline cl_device_id deviceOf(cl_command_queue queue) {
  return queryValue<cl_device_id>(next->clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
}

inline size_t bytesOf(cl_mem buffer) {
  return queryValue<size_t>(next->clGetMemObjectInfo, buffer, CL_MEM_SIZE);
}

}  // namespace oclsp::layer
