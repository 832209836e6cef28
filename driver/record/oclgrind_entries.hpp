// Lets a host on Oclgrind use the calls that came after OpenCL 1.2.
#pragma once

#include <CL/cl_icd.h>

namespace oclsp::layer {

/// Oclgrind 21.10 exports those under their public names. In a host that links the loader, its own table then
/// leads back to the loader, and the call never ends. This points `table` straight at its functions.
void callOclgrindDirectly(cl_icd_dispatch& table, const char* library);

}  // namespace oclsp::layer
