# The server's side, which links no OpenCL.
oclsp_sources(sources client device log wire)
add_library(oclsp_driver STATIC ${sources})
target_link_libraries(oclsp_driver PUBLIC oclsp_base)

add_subdirectory(worker)
add_subdirectory(record)
