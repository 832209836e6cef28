# Embeds the text files in data/. Editing one of them makes CMake run again.
file(GLOB files CONFIGURE_DEPENDS data/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

set(OCLSP_BUILTIN_DATA "")
foreach(file IN LISTS files)
  file(READ "${file}" text)
  string(APPEND OCLSP_BUILTIN_DATA "R\"data(${text})data\",\n")
endforeach()

configure_file(data_files.cpp.in data_files.cpp @ONLY)
target_sources(oclsp_builtins PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/data_files.cpp")
