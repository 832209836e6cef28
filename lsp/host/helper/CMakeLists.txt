# oclsp-host is built from the sources of tree-sitter and its grammars, which tools/fetch-grammars unpacks.
# It is left out where they are missing.
include("${PROJECT_SOURCE_DIR}/cmake/DevCache.cmake")
set(OCLSP_GRAMMARS "${OCLSP_DEV_CACHE}/grammars" CACHE PATH "The folder that tools/fetch-grammars has filled")

set(package_list "${PROJECT_SOURCE_DIR}/tools/grammars.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${package_list}")
file(STRINGS "${package_list}" packages REGEX "^tree-sitter")
list(TRANSFORM packages REPLACE " .*" "")
# The build is configured again once they have come.
file(GLOB fetched CONFIGURE_DEPENDS "${OCLSP_GRAMMARS}/*/package.json")
set(grammar_sources "")
foreach(package IN LISTS packages)
  set(folder "${OCLSP_GRAMMARS}/${package}")
  if(NOT EXISTS "${folder}/package.json")
    message(WARNING "${folder} is missing, so oclsp will not read host code. Run tools/fetch-grammars.")
    return()
  endif()
  if(package MATCHES "^tree-sitter@")
    set(runtime "${folder}/vendor/tree-sitter/lib")
  else()
    file(GLOB found "${folder}/src/parser.c" "${folder}/src/scanner.c")
    list(APPEND grammar_sources ${found})
    set_source_files_properties(${found} PROPERTIES INCLUDE_DIRECTORIES "${folder}/src")
  endif()
  string(REGEX REPLACE "@.*" "" name "${package}")
  install(FILES "${folder}/LICENSE" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses" RENAME "${name}")
endforeach()
# tree-sitter holds a few of ICU's headers.
install(FILES "${runtime}/src/unicode/LICENSE" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses" RENAME icu)

add_library(oclsp_tree_sitter STATIC "${runtime}/src/lib.c" ${grammar_sources})
set_source_files_properties("${runtime}/src/lib.c" PROPERTIES INCLUDE_DIRECTORIES "${runtime}/src")
set_target_properties(oclsp_tree_sitter PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF
  COMPILE_OPTIONS "-w;-O1")
if(OCLSP_SANITIZE)
  # The grammars are generated tables, which the sanitizers make slow to compile. The runtime is still watched.
  set_source_files_properties(${grammar_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
target_include_directories(oclsp_tree_sitter SYSTEM PUBLIC "${runtime}/include")

# A library, since the fuzzer links it too.
oclsp_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(oclsp_host_helper STATIC ${sources})
target_link_libraries(oclsp_host_helper PUBLIC oclsp_host PRIVATE oclsp_tree_sitter)

add_executable(oclsp-host main.cpp)
target_link_libraries(oclsp-host PRIVATE oclsp_host_helper oclsp_confinement)
oclsp_private_runtime(oclsp-host)
install(TARGETS oclsp-host RUNTIME DESTINATION bin)
