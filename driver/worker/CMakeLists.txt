find_path(OCLSP_OPENCL_HEADERS CL/cl_icd.h REQUIRED)

# These need no driver. They are a library, since the fuzzer links them too.
set(readers "/(bitstream|load_time_code|elf_file|intel_figures|line_table|metadata)\\.cpp$")
oclsp_sources(sources .)
list(FILTER sources INCLUDE REGEX "${readers}")
add_library(oclsp_binary_readers STATIC ${sources})
target_link_libraries(oclsp_binary_readers PUBLIC oclsp_driver)

oclsp_sources(sources .)
list(FILTER sources EXCLUDE REGEX "${readers}")
add_executable(oclsp-driver ${sources})
target_compile_definitions(oclsp-driver PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_SILENCE_DEPRECATION)
target_include_directories(oclsp-driver SYSTEM PRIVATE "${OCLSP_OPENCL_HEADERS}")
target_link_libraries(oclsp-driver PRIVATE oclsp_binary_readers oclsp_confinement)
oclsp_private_runtime(oclsp-driver)
install(TARGETS oclsp-driver RUNTIME DESTINATION bin)
