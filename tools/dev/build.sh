# shellcheck shell=bash disable=SC2154
# Configures and builds, and is silent when there is nothing to do. Sourced by ./dev.

# Tells whether the build folder $1 has the cache entry $2, which is NAME=VALUE.
has_setting() {
  [[ $(sed -n "s/^${2%%=*}:[A-Z]*=//p" "$1/CMakeCache.txt") == "${2#*=}" ]]
}

# configure FOLDER [NAME=VALUE...] keeps whatever else an existing folder was configured with.
configure() {
  local folder=$1 setting options=()
  shift
  if [[ -f $folder/CMakeCache.txt ]] && ! has_setting "$folder" "CMAKE_HOME_DIRECTORY=$root"; then
    say "$folder was configured for a checkout in another place, so it is configured anew."
    rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles" "$folder/build.ninja" "$folder/Makefile"
  fi
  [[ ${CI:-} != true ]] || set -- "$@" OCLSP_WERROR=ON

  if [[ -f $folder/build.ninja || -f $folder/Makefile ]]; then
    for setting; do
      has_setting "$folder" "$setting" || options+=("-D$setting")
    done
    ((${#options[@]})) || return 0
  else
    rm -f "$folder/CMakeCache.txt"
    options=(-DCMAKE_BUILD_TYPE=Release "${@/#/-D}")
    if has ninja; then options+=(-GNinja); fi
    if has ccache; then options+=(-DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache); fi
  fi
  cmake -S "$root" -B "$folder" --log-level=WARNING "${options[@]}"
}

# build FOLDER [TARGET...]. Two of these in one folder take turns, since editors start several servers.
build() {
  local folder=$1 lock=()
  shift
  if has flock; then lock=(flock "$folder"); fi
  CCACHE_BASEDIR=$root ${lock[@]+"${lock[@]}"} cmake --build "$folder" --target "${@:-all}" \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || sysctl -n hw.ncpu)}" |
    { grep --line-buffered -vE '^ninja: no work|Re-checking globbed' || true; }
}

build_programs() {
  configure "$OCLSP_BUILD_DIR"
  if [[ -f $OCLSP_BUILD_DIR/build.ninja ]]; then
    build "$OCLSP_BUILD_DIR" driver/all lsp/all
  else
    build "$OCLSP_BUILD_DIR"
  fi
}

build_with_tests() {
  configure "$OCLSP_BUILD_DIR" OCLSP_TESTS=ON "$@"
  build "$OCLSP_BUILD_DIR"
}
