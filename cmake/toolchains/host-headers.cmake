# For toolchain files. All the libraries that oclsp needs at build time are headers alone, so a build for another
# system takes this machine's. They share /usr/include with its C library, which the compiler must not see, so
# it gets a folder of links instead.
set(OCLSP_HOST_HEADERS "${CMAKE_BINARY_DIR}/host-headers")
foreach(name boost catch2 CL CLI fmt nlohmann utf8 utf8.h utf8cpp seccomp.h seccomp-syscalls.h linux/landlock.h)
  if(EXISTS "/usr/include/${name}")
    get_filename_component(folder "${OCLSP_HOST_HEADERS}/${name}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    file(CREATE_LINK "/usr/include/${name}" "${OCLSP_HOST_HEADERS}/${name}" SYMBOLIC)
  endif()
endforeach()
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES "${OCLSP_HOST_HEADERS}")

file(GLOB host_packages /usr/lib/*-linux-gnu/cmake)
list(APPEND CMAKE_PREFIX_PATH /usr ${host_packages})
