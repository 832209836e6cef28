# What every target of the project shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The build tree has the layout of an installation, so helpers are found the same way in both.
set(OCLSP_PRIVATE_DIR lib/oclsp)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${OCLSP_PRIVATE_DIR}")

include_directories("${PROJECT_SOURCE_DIR}")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(OCLSP_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 gives these falsely inside std::string and std::optional when it optimises.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_UNITY_BUILD)
  # GCC takes the sources that a unity build includes for headers.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(OCLSP_SANITIZE)
  add_compile_options(-fsanitize=${OCLSP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OCLSP_SANITIZE})
endif()
if(OCLSP_SANITIZE MATCHES "thread")
  # Asio has fences that ThreadSanitizer cannot follow, beside the locks that it can.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()

# Sets `variable` to the .cpp files in the given folders and below. A unity build compiles up to ten files of
# one folder together, so names in the anonymous namespaces of a folder must differ.
function(oclsp_sources variable)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  foreach(file IN LISTS found)
    get_filename_component(folder "${file}" DIRECTORY)
    file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${folder}")
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    list(LENGTH files_in_${folder} count)
    list(APPEND files_in_${folder} "${file}")
    math(EXPR batch "${count} / 10")
    set_source_files_properties("${file}" PROPERTIES UNITY_GROUP ${folder}_${batch})
  endforeach()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Gives each target in `folder` and below the groups of `oclsp_sources`.
function(oclsp_group_sources folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY UNITY_BUILD_MODE GROUP)
  get_directory_property(subfolders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    oclsp_group_sources("${subfolder}")
  endforeach()
endfunction()

# Links the C++ runtime into `target` and hides it. The Intel CPU runtime brings a newer libstdc++ than
# Debian 12's, and silently fails to load into a process that already has the older one.
function(oclsp_private_runtime target)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT OCLSP_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
  endif()
endfunction()
