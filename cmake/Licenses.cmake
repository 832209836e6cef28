# Installs the licences of the libraries that are compiled into the programs, from the packages that supplied
# them.
# A cross build makes packages for others, so there a missing licence is an error.

set(license_dir "${CMAKE_INSTALL_DOCDIR}/licenses")

# Sets `variable` to the first file that one of the globs after it matches, or to nothing.
function(oclsp_find_license variable name)
  set(${variable} "" PARENT_SCOPE)
  foreach(pattern IN LISTS ARGN)
    file(GLOB found "${pattern}")
    if(found)
      list(GET found 0 found)
      file(REAL_PATH "${found}" found)
      set(${variable} "${found}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  if(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "The licence of ${name} was not found. It was looked for in: ${ARGN}")
  endif()
  message(STATUS "The licence of ${name} was not found, so the packages will lack it")
endfunction()

# Installs a library's licence as `name`, which is also its package in Homebrew. `debian` is its package in
# Debian.
function(oclsp_license name debian)
  oclsp_find_license(file ${name} "/usr/share/doc/${debian}/copyright" "/usr/share/licenses/${name}/*"
    "/opt/homebrew/opt/${name}/LICENSE*" "/usr/local/opt/${name}/LICENSE*")
  if(NOT file)
    return()
  endif()
  install(FILES "${file}" DESTINATION "${license_dir}" RENAME ${name})
  # Debian's files only refer to the long licences.
  file(READ "${file}" text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" references "${text}")
  list(REMOVE_DUPLICATES references)
  foreach(reference IN LISTS references)
    get_filename_component(common "${reference}" NAME)
    file(REAL_PATH "${reference}" reference)
    install(FILES "${reference}" DESTINATION "${license_dir}/common-licenses" RENAME ${common} OPTIONAL)
  endforeach()
endfunction()

oclsp_license(cli11 libcli11-dev)
oclsp_license(fmt libfmt-dev)
oclsp_license(nlohmann-json nlohmann-json3-dev)
oclsp_license(opencl-headers opencl-c-headers)
oclsp_license(utf8cpp libutfcpp-dev)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  oclsp_license(libseccomp libseccomp-dev)
  # Only its start-up code is linked in.
  oclsp_license(glibc libc6)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # libstdc++ and libgcc.
  oclsp_license(gcc "gcc-[0-9]*-base")
endif()
if(MINGW)
  oclsp_license(mingw-w64 mingw-w64-common)
endif()

# Debian's file for Boost lists each of its sources in 2 MB. The licence stands once, near the end.
oclsp_find_license(boost_file boost "/usr/share/doc/libboost1.*[0-9]-dev/copyright"
  "/usr/share/licenses/boost*/*")
if(boost_file)
  file(READ "${boost_file}" text)
  string(FIND "${text}" "Boost Software License - Version 1.0" start)
  string(SUBSTRING "${text}" ${start} 2000 text)
  string(REGEX REPLACE "(IN THE SOFTWARE\\.).*" "\\1\n" text "${text}")
  string(REGEX REPLACE "\n \\.?" "\n" text "${text}")
  file(WRITE "${PROJECT_BINARY_DIR}/licenses/boost" "${text}")
  install(FILES "${PROJECT_BINARY_DIR}/licenses/boost" DESTINATION "${license_dir}")
endif()
