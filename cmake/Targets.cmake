# What every target of the project shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of the time goes to the same templates in each file. So a unity build compiles each target as one file,
# and the names in a target's anonymous namespaces must differ.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Users wait for drivers, and hardly for oclsp's own code. Higher levels would make the build a third longer.
# Tail calls keep a long chain of coroutines from filling the stack.
string(REPLACE "-O3" "-O1 -foptimize-sibling-calls" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The build tree has the layout of an installation, so helpers are found the same way in both.
set(OCLSP_PRIVATE_DIR lib/oclsp)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${OCLSP_PRIVATE_DIR}")

if(OCLSP_HOST_HEADERS)
  # This machine's packages name this folder. CMake leaves out one that it takes for the compiler's own.
  list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)
endif()
include_directories("${PROJECT_SOURCE_DIR}")
if(MSVC)
  add_compile_options(/W3 /utf-8 /bigobj /permissive- /Zc:preprocessor /Zc:__cplusplus)
else()
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${OCLSP_WERROR}>:-Werror>)
endif()
if(WIN32)
  # Windows 10, without the macros and the parts of windows.h that get in the way.
  add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX _CRT_SECURE_NO_WARNINGS)
  # The stack that Linux gives, for which the limits on nesting are made.
  add_link_options($<IF:$<BOOL:${MSVC}>,/STACK:8388608,-Wl$<COMMA>--stack$<COMMA>8388608>)
  set(OCLSP_SYSTEM windows)
else()
  set(OCLSP_SYSTEM posix)
endif()
if(MINGW)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wa,-mbig-obj>)
  add_link_options(-static)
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

# Sets `variable` to the .cpp files in `folder` and below.
function(oclsp_sources variable folder)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS "${folder}/*.cpp")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Makes the library of a layer, such as oclsp_check for lsp/check, from the files in its folder and below. The
# further arguments are the folders of the layers that it uses.
function(oclsp_layer folder)
  oclsp_sources(sources ${folder})
  # These belong to the programs, or to libraries that only the helpers link.
  list(FILTER sources EXCLUDE REGEX
    "/(driver/(worker(/offline)?|record)|(analysis|host)/helper(/languages|/lints)?)/[^/]*$|/(confinement|injected|main)\\.cpp$")
  if(folder STREQUAL "base")
    list(FILTER sources EXCLUDE REGEX "/base/os/([a-z]+/)?[^/]*$")
  endif()
  set(other_systems posix windows)
  list(REMOVE_ITEM other_systems ${OCLSP_SYSTEM})
  list(FILTER sources EXCLUDE REGEX "/base/os/${other_systems}/[^/]*$")
  set(libraries ${folder} ${ARGN})
  list(TRANSFORM libraries REPLACE "^(.*/)?([^/]+)$" "oclsp_\\2")
  list(POP_FRONT libraries name)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${libraries})
  # Every byte of a workspace goes through these two before the first diagnostics.
  if(folder MATCHES "^(base|lsp/syntax)$" AND NOT MSVC)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  endif()
endfunction()

# Links the C++ runtime into `target` and hides it. The Intel CPU runtime brings a newer libstdc++ than
# Debian 12's, and silently fails to load into a process that already has the older one.
function(oclsp_private_runtime target)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT OCLSP_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
  endif()
endfunction()
