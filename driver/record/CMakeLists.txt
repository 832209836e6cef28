# The layer that `oclsp record` and `oclsp diagnose` have the OpenCL loader put into a host program. It needs
# only the headers.
find_path(OCLSP_LAYER_HEADERS CL/cl_layer.h)
if(NOT OCLSP_LAYER_HEADERS)
  message(STATUS "CL/cl_layer.h was not found, so `oclsp record` and `oclsp diagnose` will not work")
  return()
endif()

oclsp_sources(sources .)
add_library(oclsp-record MODULE ${sources} "${PROJECT_SOURCE_DIR}/base/os/injected.cpp"
  "${PROJECT_SOURCE_DIR}/base/os/${OCLSP_SYSTEM}/injected.cpp")
set_target_properties(oclsp-record PROPERTIES PREFIX lib)
if(WIN32)
  target_sources(oclsp-record PRIVATE exports.def)
endif()
target_link_libraries(oclsp-record PRIVATE fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(oclsp-record SYSTEM PRIVATE "${OCLSP_LAYER_HEADERS}")
target_compile_definitions(oclsp-record PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_SILENCE_DEPRECATION)

# Hosts are not built with our sanitizers, and could not load a library that is.
set(OCLSP_SANITIZE "")
if(NOT MSVC)
  target_compile_options(oclsp-record PRIVATE -fno-sanitize=all)
  target_link_options(oclsp-record PRIVATE -fno-sanitize=all)
endif()
oclsp_private_runtime(oclsp-record)

install(TARGETS oclsp-record LIBRARY DESTINATION "${OCLSP_PRIVATE_DIR}")
