// Which calls are watched for failures, and what explains each.
#pragma once

#include <CL/cl_icd.h>

namespace oclsp::layer {

/// Wraps the entries of `table`.
void watchCalls(cl_icd_dispatch& table);

}  // namespace oclsp::layer
