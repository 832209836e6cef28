cmake_minimum_required(VERSION 3.22)
project(oclsp VERSION 0.1.0 DESCRIPTION "A language server for OpenCL C" LANGUAGES C CXX)

option(OCLSP_TESTS "Build the tests (needs Catch2)" OFF)
option(OCLSP_FUZZ "Build the fuzzer (needs Clang)" OFF)
option(OCLSP_WERROR "Treat compiler warnings as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile each library as one file, which is far quicker from cold" ON)
set(OCLSP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)

find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(CLI11 2 REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # From 11 on, `fmt::format` takes nearly the whole library with it, so base/fmt.cpp would save nothing.
  # From 12.2 on, <fmt/core.h> declares it only on request.
  add_compile_definitions(FMT_HEADER_ONLY FMT_DEPRECATED_HEAVY_CORE)
endif()

include(cmake/Layers.cmake)
add_subdirectory(base)
add_subdirectory(driver)
add_subdirectory(lsp)
include(cmake/Packaging.cmake)

if(OCLSP_FUZZ OR OCLSP_TESTS)
  add_subdirectory(tests/fuzz)
endif()
if(OCLSP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
