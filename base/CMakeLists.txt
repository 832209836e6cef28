oclsp_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/confinement\\.cpp$")

# Debian ships fmt only as a shared library, which would bring in the system's libstdc++.
# fmt.cpp compiles it once instead.
get_target_property(fmt_includes fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)

add_library(oclsp_base STATIC ${sources})
target_include_directories(oclsp_base SYSTEM PUBLIC ${fmt_includes})
target_link_libraries(oclsp_base PUBLIC Boost::headers nlohmann_json::nlohmann_json Threads::Threads)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "OCLSP_VERSION=\"${PROJECT_VERSION}\";OCLSP_PRIVATE_DIR=\"${OCLSP_PRIVATE_DIR}\"")
set_source_files_properties(fmt.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A library of its own, so that only the helpers need libseccomp.
add_library(oclsp_confinement STATIC os/confinement.cpp)
target_link_libraries(oclsp_confinement PUBLIC oclsp_base)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET GLOBAL libseccomp)
  target_link_libraries(oclsp_confinement PRIVATE PkgConfig::seccomp)
endif()
