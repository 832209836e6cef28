if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "OCLSP_FUZZ needs Clang, for libFuzzer. tools/fuzz sets up such a build.")
endif()

# The layers that hold the parsers get libFuzzer's coverage, so use such a build for nothing else.
set(layers base os protocol driver syntax builtins host preprocess diagnostics workspace)
list(TRANSFORM layers PREPEND oclsp_)
foreach(layer IN LISTS layers)
  target_compile_definitions(${layer} PUBLIC _GLIBCXX_ASSERTIONS)
  target_compile_options(${layer} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

add_executable(oclsp-fuzz entry.cpp targets.cpp "${PROJECT_SOURCE_DIR}/lsp/cli/report/snippet.cpp")
target_link_libraries(oclsp-fuzz PRIVATE ${layers})
target_compile_options(oclsp-fuzz PRIVATE -fsanitize=fuzzer)
target_link_options(oclsp-fuzz PRIVATE -fsanitize=fuzzer)
