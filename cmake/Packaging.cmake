# What is installed beside the programs, and how CPack makes the .deb and the archives.

install(FILES packaging/oclsp.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES packaging/completions/oclsp.bash DESTINATION share/bash-completion/completions RENAME oclsp)
install(FILES packaging/completions/oclsp.fish DESTINATION share/fish/vendor_completions.d)
install(FILES packaging/completions/_oclsp DESTINATION share/zsh/vendor-completions)
install(FILES packaging/oclspConfig.cmake DESTINATION share/cmake/oclsp)
install(FILES schema/oclsp.schema.json editors/emacs/oclsp.el editors/helix/languages.toml
  DESTINATION share/oclsp)
install(PROGRAMS recipes/pre-commit DESTINATION share/oclsp)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
install(FILES README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
# Neovim loads plugins from here by itself when the prefix is /usr, /usr/local or ~/.local.
install(DIRECTORY editors/nvim/ DESTINATION share/nvim/site/pack/oclsp/start/oclsp)
include("${CMAKE_CURRENT_LIST_DIR}/Licenses.cmake")

# Systems, Debian and VS Code each have their own names for a processor.
string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
set(vscode_processor "${processor}")
if(processor MATCHES "^(x86_64|amd64)$")
  set(processor x86_64)
  set(vscode_processor x64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
elseif(processor MATCHES "^(aarch64|arm64)$")
  set(vscode_processor arm64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
string(REPLACE windows win32 vscode_system "${system}")

# tools/package reads these two from CPackConfig.cmake.
set(CPACK_OCLSP_TARGET "${vscode_system}-${vscode_processor}")
set(CPACK_OCLSP_GLIBC "${OCLSP_GLIBC}")

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The oclsp authors")
set(CPACK_PACKAGE_DESCRIPTION
  "Builds each edit of a kernel on the real OpenCL device, and shows the\ncompiler's errors in the editor or on the command line.")
set(CPACK_PACKAGE_FILE_NAME "oclsp-${PROJECT_VERSION}-${system}-${processor}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")

# The helpers load these at run time, so dpkg-shlibdeps cannot see them. apt takes the first libclang that it
# is offered. One that is too old for lints will do, but a newer one is then recommended.
set(libclang_with_lints
  "libclang1-19 | libclang1-23 | libclang1-22 | libclang1-21 | libclang1-20 | libclang1-18 | libclang1-17")
set(any_libclang "${libclang_with_lints} | libclang1-16 | libclang1-15 | libclang1-14")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1, libseccomp2, ${any_libclang}")
if(OCLSP_GLIBC)
  string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${OCLSP_GLIBC}), ")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, ${libclang_with_lints}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-format, binutils, oclgrind")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
include(CPack)
