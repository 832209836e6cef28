#include "driver/record/oclgrind_entries.hpp"

#include <type_traits>

#include "base/os/injected.hpp"

namespace oclsp::layer {

void callOclgrindDirectly(cl_icd_dispatch& table, const char* library) {
  const auto bind = [&](auto& entry, const char* name) {
    if (void* function = injected::functionIn(library, name))
      entry = reinterpret_cast<std::remove_reference_t<decltype(entry)>>(function);
  };
  bind(table.clCloneKernel, "clCloneKernel");
  bind(table.clCreateBufferWithProperties, "clCreateBufferWithProperties");
  bind(table.clCreateCommandQueueWithProperties, "clCreateCommandQueueWithProperties");
  bind(table.clCreateImageWithProperties, "clCreateImageWithProperties");
  bind(table.clCreatePipe, "clCreatePipe");
  bind(table.clCreateProgramWithIL, "clCreateProgramWithIL");
  bind(table.clCreateSamplerWithProperties, "clCreateSamplerWithProperties");
  bind(table.clEnqueueSVMFree, "clEnqueueSVMFree");
  bind(table.clEnqueueSVMMap, "clEnqueueSVMMap");
  bind(table.clEnqueueSVMMemFill, "clEnqueueSVMMemFill");
  bind(table.clEnqueueSVMMemcpy, "clEnqueueSVMMemcpy");
  bind(table.clEnqueueSVMMigrateMem, "clEnqueueSVMMigrateMem");
  bind(table.clEnqueueSVMUnmap, "clEnqueueSVMUnmap");
  bind(table.clGetDeviceAndHostTimer, "clGetDeviceAndHostTimer");
  bind(table.clGetHostTimer, "clGetHostTimer");
  bind(table.clGetKernelSubGroupInfo, "clGetKernelSubGroupInfo");
  bind(table.clGetPipeInfo, "clGetPipeInfo");
  bind(table.clSVMAlloc, "clSVMAlloc");
  bind(table.clSVMFree, "clSVMFree");
  bind(table.clSetContextDestructorCallback, "clSetContextDestructorCallback");
  bind(table.clSetDefaultDeviceCommandQueue, "clSetDefaultDeviceCommandQueue");
  bind(table.clSetKernelArgSVMPointer, "clSetKernelArgSVMPointer");
  bind(table.clSetKernelExecInfo, "clSetKernelExecInfo");
  bind(table.clSetProgramReleaseCallback, "clSetProgramReleaseCallback");
  bind(table.clSetProgramSpecializationConstant, "clSetProgramSpecializationConstant");
}

}  // namespace oclsp::layer
