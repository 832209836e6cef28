// Notes the source and the options of each program that the host builds.
#pragma once

#include <CL/cl_icd.h>

namespace oclsp::layer {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

/// Replaces the entries of `table` that make and build programs.
void noteBuilds(cl_icd_dispatch& table);

}  // namespace oclsp::layer
