add_executable(oclsp cli/main.cpp)
target_link_libraries(oclsp_cli PUBLIC CLI11::CLI11)
target_link_libraries(oclsp PRIVATE oclsp_cli)
oclsp_private_runtime(oclsp)
install(TARGETS oclsp RUNTIME DESTINATION bin)

add_subdirectory(builtins)
add_subdirectory(analysis/helper)
add_subdirectory(host/helper)
