# find_package(oclsp) reads this file.
#
#   oclsp_check_kernels(<target> <file or folder>... [DEVICES <selector>...] [ARGS <argument of oclsp check>...])
#
# Checks the kernels before <target> is built, and fails the build on an error. The check runs in every
# build, since only oclsp knows which headers and settings a kernel depends on. DEVICES takes offline targets
# too, such as amd@gfx1030 and intel@dg2, which need no GPU.

find_program(OCLSP_PROGRAM oclsp HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin")
if(NOT OCLSP_PROGRAM)
  set(oclsp_FOUND FALSE)
  set(oclsp_NOT_FOUND_MESSAGE "The oclsp program is missing. Name it with -DOCLSP_PROGRAM=PATH.")
endif()

function(oclsp_check_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "DEVICES;ARGS")
  if(NOT given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "oclsp_check_kernels(${target}) needs at least one kernel file or folder.")
  endif()
  string(SHA1 call "${CMAKE_CURRENT_BINARY_DIR};${ARGN}")
  string(SUBSTRING "${call}" 0 8 call)
  list(TRANSFORM given_DEVICES PREPEND "--device=")
  add_custom_target(${target}-kernels-${call}
    COMMAND "${OCLSP_PROGRAM}" check ${given_DEVICES} ${given_ARGS} -- ${given_UNPARSED_ARGUMENTS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Checking the OpenCL kernels of ${target}"
    VERBATIM)
  add_dependencies(${target} ${target}-kernels-${call})
endfunction()
