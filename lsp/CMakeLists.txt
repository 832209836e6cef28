oclsp_sources(engine assist builtins check diagnostics insight language live project record report settings source)
add_library(oclsp_engine STATIC ${engine})
target_link_libraries(oclsp_engine PUBLIC oclsp_driver)

# Commands and features register themselves, so they are linked as objects and not from an archive.
oclsp_sources(program cli features server)
add_executable(oclsp ${program})
target_link_libraries(oclsp PRIVATE oclsp_engine oclsp_protocol CLI11::CLI11)
oclsp_private_runtime(oclsp)
install(TARGETS oclsp RUNTIME DESTINATION bin)

add_subdirectory(builtins)
add_subdirectory(clang)
