# An OpenCL layer that makes a real driver misbehave. The end-to-end tests that need it say so if it is missing.
find_path(OCLSP_LAYER_HEADERS CL/cl_layer.h)
if(NOT OCLSP_LAYER_HEADERS)
  return()
endif()

add_library(oclsp-faults MODULE layer.cpp)
target_include_directories(oclsp-faults SYSTEM PRIVATE "${OCLSP_LAYER_HEADERS}")
target_compile_definitions(oclsp-faults PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(oclsp-faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
oclsp_private_runtime(oclsp-faults)
