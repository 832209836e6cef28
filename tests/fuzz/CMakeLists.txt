if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "OCLSP_FUZZ needs Clang, for libFuzzer. tools/fuzz sets up such a build.")
endif()

# The parsers are compiled again, with coverage and without the rest of the program.
set(top "${PROJECT_SOURCE_DIR}")
oclsp_sources(sources . ${top}/driver/log ${top}/lsp/builtins ${top}/lsp/diagnostics ${top}/lsp/settings
  ${top}/lsp/source)
list(APPEND sources "${PROJECT_BINARY_DIR}/lsp/builtins/data_files.cpp")
foreach(name base/encoding base/files base/fmt base/paths base/strings base/text driver/device/device
             lsp/report/snippet protocol/framing)
  list(APPEND sources "${top}/${name}.cpp")
endforeach()

set_source_files_properties(${top}/base/fmt.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(oclsp-fuzz ${sources})
target_include_directories(oclsp-fuzz SYSTEM PRIVATE
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(oclsp-fuzz PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(oclsp-fuzz PRIVATE -fsanitize=fuzzer)
target_link_options(oclsp-fuzz PRIVATE -fsanitize=fuzzer)
