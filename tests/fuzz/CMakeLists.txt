# The targets, which the fuzzer and the unit tests each compile for themselves.
add_library(oclsp_fuzz_targets INTERFACE)
target_sources(oclsp_fuzz_targets INTERFACE code_targets.cpp run_targets.cpp targets.cpp)
target_link_libraries(oclsp_fuzz_targets INTERFACE oclsp_binary_readers)
if(TARGET oclsp_host_helper)
  target_sources(oclsp_fuzz_targets INTERFACE host_targets.cpp)
  target_link_libraries(oclsp_fuzz_targets INTERFACE oclsp_host_helper)
  target_compile_definitions(oclsp_fuzz_targets INTERFACE OCLSP_HAS_GRAMMARS)
endif()

if(NOT OCLSP_FUZZ)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "OCLSP_FUZZ needs Clang, for libFuzzer. tools/fuzz sets up such a build.")
endif()

# The layers that hold the parsers get libFuzzer's coverage, so use such a build for nothing else.
set(layers base os protocol driver binary_readers syntax builtins host host_helper preprocess diagnostics
  workspace)
list(TRANSFORM layers PREPEND oclsp_)
foreach(layer IN LISTS layers)
  target_compile_definitions(${layer} PUBLIC _GLIBCXX_ASSERTIONS)
  target_compile_options(${layer} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

# The higher layers take minutes to compile, and only these files of them are fuzzed.
set(sources check/limits/argument_sizes cli/report/columns cli/report/snippet record/diagnose/alignment
  record/diagnose/finding_words record/diagnose/oclgrind_log record/journal record/template)
list(TRANSFORM sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/lsp/\\0.cpp")

add_executable(oclsp-fuzz entry.cpp ${sources})
target_link_libraries(oclsp-fuzz PRIVATE oclsp_fuzz_targets ${layers})
target_compile_options(oclsp-fuzz PRIVATE -fsanitize=fuzzer)
target_link_options(oclsp-fuzz PRIVATE -fsanitize=fuzzer)
