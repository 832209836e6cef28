# Debian ships fmt only as a shared library, which would bring in the system's libstdc++.
# fmt.cpp compiles it once instead.
get_target_property(fmt_includes fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)

# Only some systems' packages of utfcpp have a CMake file, and its target's name differs between versions.
find_path(OCLSP_UTFCPP_HEADERS utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

target_include_directories(oclsp_base SYSTEM PUBLIC ${fmt_includes} PRIVATE "${OCLSP_UTFCPP_HEADERS}")
target_link_libraries(oclsp_base PUBLIC Boost::headers nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(oclsp_os PRIVATE ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(oclsp_base PUBLIC ws2_32)
  target_link_libraries(oclsp_os PRIVATE setupapi cfgmgr32)
  # Asio has to include the headers of Windows in its own order.
  set_source_files_properties(event_loop.cpp os/windows/child_process.cpp TARGET_DIRECTORY oclsp_base
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
set_source_files_properties(os/installation.cpp TARGET_DIRECTORY oclsp_os PROPERTIES COMPILE_DEFINITIONS
  "OCLSP_VERSION=\"${PROJECT_VERSION}\";OCLSP_PRIVATE_DIR=\"${OCLSP_PRIVATE_DIR}\"")
set_source_files_properties(fmt.cpp TARGET_DIRECTORY oclsp_base PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A library of its own, since only the helpers use it.
add_library(oclsp_confinement STATIC os/confinement.cpp)
target_link_libraries(oclsp_confinement PUBLIC oclsp_os)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_path(OCLSP_SECCOMP_HEADERS seccomp.h PATH_SUFFIXES libseccomp REQUIRED)
  target_include_directories(oclsp_confinement SYSTEM PRIVATE "${OCLSP_SECCOMP_HEADERS}")
endif()
