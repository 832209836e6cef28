find_path(OCLSP_OPENCL_HEADERS CL/cl_icd.h REQUIRED)

oclsp_sources(sources .)
add_executable(oclsp-driver ${sources})
target_compile_definitions(oclsp-driver PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_SILENCE_DEPRECATION)
target_include_directories(oclsp-driver SYSTEM PRIVATE "${OCLSP_OPENCL_HEADERS}")
target_link_libraries(oclsp-driver PRIVATE oclsp_driver oclsp_confinement)
oclsp_private_runtime(oclsp-driver)
install(TARGETS oclsp-driver RUNTIME DESTINATION bin)
