# The server's side, which links no OpenCL.
oclsp_sources(sources client device log wire)
add_library(oclsp_driver STATIC ${sources})
target_link_libraries(oclsp_driver PUBLIC oclsp_base)

foreach(part worker record)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt")
    add_subdirectory(${part})
  endif()
endforeach()
