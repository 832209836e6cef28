# shellcheck shell=bash disable=SC2154
# Builds for Windows with mingw-w64, and tests that build under Wine. Sourced by ./dev.

install_for_windows_build() {
  install_for_build g++-mingw-w64-x86-64-posix
}

# build_for_windows FOLDER [NAME=VALUE...]
build_for_windows() {
  configure "$1" "CMAKE_TOOLCHAIN_FILE=$root/cmake/toolchains/windows.cmake" "${@:2}"
  build "$1"
}

# Builds, and starts a Wine of the tests' own, which stays until the stage ends.
start_wine() {
  if [[ $(uname -sm) != "Linux x86_64" ]]; then
    say "the Windows build is not tested here: that needs Linux on x86-64."
    exit 0
  fi
  install_for_windows_build
  install_packages wine wine64 wine64-tools libwine-dev
  export OCLSP_BUILD_DIR=$OCLSP_BUILD_DIR-windows WINEPREFIX=$cache/wine
  export WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=" LC_ALL=C.UTF-8
  unset DISPLAY TMPDIR
  build_for_windows "$OCLSP_BUILD_DIR" OCLSP_TESTS=ON
  mkdir -p "$WINEPREFIX"
  # Its services must not hold the streams of whichever test would start them.
  wineserver --persistent </dev/null &>/dev/null || true
  trap 'wineserver --kill' EXIT
  wine winecfg -v win10 </dev/null &>/dev/null
}

stage_windows() {
  start_wine
  wine "$OCLSP_BUILD_DIR/tests/oclsp-unit-tests.exe" | cat
  # One at a time, since they share the registry and look for processes that are left.
  pytest -n 0 tests/e2e/windows
}

# The tests that are not particular to Windows, on that build.
stage_wine() {
  start_wine
  pytest tests/e2e/test_{check_report,documents,host_strings,includes,linking,programs,source_forms}.py
}
