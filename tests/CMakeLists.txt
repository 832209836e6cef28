find_package(Catch2 REQUIRED)

oclsp_sources(sources unit)
add_executable(oclsp-unit-tests ${sources})
target_link_libraries(oclsp-unit-tests PRIVATE oclsp_cli oclsp_fuzz_targets Catch2::Catch2)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_link_libraries(oclsp-unit-tests PRIVATE Catch2::Catch2WithMain)
endif()
set_source_files_properties(unit/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Optimising Catch2's macros takes far longer than running them.
target_compile_options(oclsp-unit-tests PRIVATE $<$<CONFIG:Release>:-O0>)
set_target_properties(oclsp-unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# Tests name their data relative to the top of the checkout.
add_test(NAME unit COMMAND oclsp-unit-tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

if(WIN32)
  add_subdirectory(windows)
else()
  add_subdirectory(faults)
endif()
