# oclsp-clang loads libclang at run time, so it is built from the headers alone, also for another system. It is
# left out where there are none. -DLIBCLANG_ROOT=DIR picks them.
file(GLOB llvm_roots /usr/lib/llvm-* /usr/lib/llvm/* /usr/lib64/llvm* /opt/homebrew/opt/llvm /usr/local/opt/llvm
  "$ENV{ProgramFiles}/LLVM")
list(SORT llvm_roots COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${LIBCLANG_ROOT} ${llvm_roots} PATH_SUFFIXES include
  NO_CMAKE_FIND_ROOT_PATH)
if(NOT LIBCLANG_INCLUDE_DIR)
  message(WARNING "libclang's headers were not found, so oclsp will have no lints or navigation, and "
    "completes only built-ins.")
  return()
endif()

oclsp_sources(sources .)
add_executable(oclsp-clang ${sources})
target_include_directories(oclsp-clang SYSTEM PRIVATE "${LIBCLANG_INCLUDE_DIR}")
target_link_libraries(oclsp-clang PRIVATE oclsp_analysis oclsp_confinement)
# The lints loop over their lanes, which pays for the longer compile.
target_compile_options(oclsp-clang PRIVATE $<$<CONFIG:Release>:-O2>)
oclsp_private_runtime(oclsp-clang)
install(TARGETS oclsp-clang RUNTIME DESTINATION bin)

# Most packages of libclang lack the header that declares the types of OpenCL C, so oclsp brings a copy.
get_filename_component(llvm_root "${LIBCLANG_INCLUDE_DIR}" DIRECTORY)
file(GLOB base_headers "${llvm_root}/lib*/clang/*/include/opencl-c-base.h")
list(SORT base_headers COMPARE NATURAL)
list(POP_BACK base_headers base_header)
string(REGEX REPLACE ".*/clang/([0-9]+).*" "\\1" llvm_version "${base_header}")
find_file(LIBCLANG_LICENSE NAMES copyright LICENSE.TXT LICENSE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  PATHS "/usr/share/doc/libclang-common-${llvm_version}-dev" "${llvm_root}" /usr/share/licenses/clang-libs
    /usr/share/licenses/clang)
if(NOT base_header OR NOT LIBCLANG_LICENSE)
  message(WARNING "opencl-c-base.h or its licence (-DLIBCLANG_LICENSE=FILE) was not found, so oclsp will work "
    "only with a libclang that has its own headers.")
  return()
endif()

set(header_dir "${PROJECT_BINARY_DIR}/${OCLSP_PRIVATE_DIR}/include")
configure_file("${base_header}" "${header_dir}/opencl-c-base.h" COPYONLY)
file(READ "${LIBCLANG_LICENSE}" license)
# Debian's file only refers to the Apache licence, whose text must go with the header.
if(license MATCHES "/usr/share/common-licenses/Apache-2.0")
  file(READ "${CMAKE_MATCH_0}" apache)
  string(APPEND license "\n${apache}")
endif()
file(WRITE "${header_dir}/LICENSE" "${license}")
install(FILES "${header_dir}/opencl-c-base.h" "${header_dir}/LICENSE" DESTINATION "${OCLSP_PRIVATE_DIR}/include")
install(FILES "${header_dir}/LICENSE" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses" RENAME clang)
