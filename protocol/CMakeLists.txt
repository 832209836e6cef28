oclsp_sources(sources .)
add_library(oclsp_protocol STATIC ${sources})
target_link_libraries(oclsp_protocol PUBLIC oclsp_base)
