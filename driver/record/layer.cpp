// An OpenCL layer that notes each build and each failed call of its host, and passes every call on unchanged.
//
// It keeps no descriptor between calls, and writes each event with one append. What it remembers is guarded
// by one lock, which is never held during a call of the driver. So it is safe in any thread, across fork, and
// in many processes at once.
#include <algorithm>
#include <cstddef>
#include <cstring>

#include <CL/cl_layer.h>

#include "base/os/injected.hpp"
#include "driver/record/builds.hpp"
#include "driver/record/journal_writer.hpp"
#include "driver/record/oclgrind_entries.hpp"
#include "driver/record/queries.hpp"
#include "driver/record/watched_calls.hpp"

namespace oclsp::layer {
namespace {

cl_icd_dispatch own;
bool started = false;

cl_int answer(const void* bytes, size_t size, size_t capacity, void* value, size_t* sizeOut) {
  if (value != nullptr && capacity < size) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes, size);
  if (sizeOut != nullptr) *sizeOut = size;
  return CL_SUCCESS;
}

}  // namespace
}  // namespace oclsp::layer

OCLSP_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info query, size_t capacity, void* value,
                                               size_t* size) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  constexpr char name[] = "oclsp record";
  if (query == CL_LAYER_API_VERSION)
    return oclsp::layer::answer(&version, sizeof version, capacity, value, size);
  if (query == CL_LAYER_NAME) return oclsp::layer::answer(name, sizeof name, capacity, value, size);
  return CL_INVALID_VALUE;
}

OCLSP_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint entryCount, const cl_icd_dispatch* target,
                                            cl_uint* ownCount, const cl_icd_dispatch** ownDispatch) {
  using namespace oclsp;
  using namespace oclsp::layer;
  const size_t size = std::min(entryCount * sizeof(void*), sizeof own);
  const auto path = injected::environmentVariable(journal::pathVariable);
  // A second start in one process would make the layer call itself.
  if (started || target == nullptr || ownCount == nullptr || ownDispatch == nullptr) return CL_INVALID_VALUE;
  if (size <= offsetof(cl_icd_dispatch, clLinkProgram)) return CL_INVALID_VALUE;
  started = true;
  next = target;
  std::memcpy(&own, target, size);
  *ownCount = static_cast<cl_uint>(size / sizeof(void*));
  *ownDispatch = &own;
  if (!path) return CL_SUCCESS;

  setJournalPath(*path);
  noteBuilds(own);
  if (const auto oclgrind = injected::environmentVariable(journal::sanitizeVariable))
    callOclgrindDirectly(own, oclgrind->c_str());
  watchCalls(own);
  note(journal::loaded, nullptr);
  return CL_SUCCESS;
}

/// The Khronos loader looks only for this one since its version 2026.05.29. No property is defined yet.
OCLSP_EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entryCount, const cl_icd_dispatch* target,
                                                          cl_uint* ownCount,
                                                          const cl_icd_dispatch** ownDispatch,
                                                          const cl_properties* properties) {
  if (properties != nullptr && *properties != 0) return CL_INVALID_PROPERTY;
  return clInitLayer(entryCount, target, ownCount, ownDispatch);
}

/// A host may unload the loader and load it again, while the layer stays in memory.
OCLSP_EXPORT cl_int CL_API_CALL clDeinitLayer() {
  oclsp::layer::started = false;
  return CL_SUCCESS;
}
