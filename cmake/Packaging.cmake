# What is installed beside the programs, and how CPack makes the .deb and the tarball.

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

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The oclsp authors")
set(CPACK_PACKAGE_DESCRIPTION
  "Builds each edit of a kernel on the real OpenCL device, and shows the\ncompiler's errors in the editor or on the command line.")
string(TOLOWER "oclsp-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-format, binutils, oclgrind")
include(CPack)
