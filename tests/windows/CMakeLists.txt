# What lets the Windows build use this machine's drivers under Wine, whose own OpenCL.dll cannot compile or link.
find_program(OCLSP_WINEGXX wineg++)
if(NOT OCLSP_WINEGXX)
  return()
endif()

# The bridge is Linux code that Wine takes for a DLL.
file(CONFIGURE OUTPUT bridge.spec CONTENT "@ stdcall callLinux(str ptr)\n")
add_custom_command(OUTPUT bridge.dll DEPENDS linux/bridge.cpp
  COMMAND "${OCLSP_WINEGXX}" -m64 -shared -o bridge.dll "${CMAKE_CURRENT_SOURCE_DIR}/linux/bridge.cpp"
    bridge.spec -ldl
  COMMAND "${CMAKE_COMMAND}" -E rename bridge.dll.so bridge.dll)
add_custom_target(oclsp-bridge ALL DEPENDS bridge.dll)

add_library(bridged-driver MODULE driver.cpp)
add_executable(bridged-host host.cpp)
# For the test of the host's lines.
target_compile_options(bridged-host PRIVATE -g -O0)
foreach(target bridged-driver bridged-host)
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_SILENCE_DEPRECATION)
  set_target_properties(${target} PROPERTIES PREFIX "" UNITY_BUILD OFF
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
