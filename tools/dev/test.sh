# shellcheck shell=bash disable=SC2154
# The stages of ./dev test. Sourced by ./dev.

everyday_stages=(unit e2e editors)
long_stages=(windows wine corpus address thread fuzz soak libcxx release)
# The end-to-end tests choose drivers through .icd files and watch processes in /proc. macOS has neither.
if on_macos; then everyday_stages=(unit); fi

# Debian's Python is named in full, since only it sees the python3-* packages.
pytest() {
  /usr/bin/python3 -m pytest -n 2 -q -rsfE "$@"
}

stage_unit() {
  build_with_tests
  ctest --test-dir "$OCLSP_BUILD_DIR" --output-on-failure --no-tests=error
}

stage_e2e() {
  build_with_tests
  pytest tests/e2e --ignore tests/e2e/editors
}

stage_editors() {
  install_for_editors
  build_programs
  # A file's tests share its package.
  pytest tests/e2e/editors --dist loadfile
}

stage_corpus() {
  install_for_editors
  install_prefix libclang libclang13
  build_with_tests
  pytest tests/e2e --full -m full --ignore tests/e2e/release
}

# sanitized SANITIZERS TEST... runs the unit tests and these end-to-end tests in a build folder of their own.
# Reports go to files, since a helper process has no standard error that a test would see.
sanitized() {
  local reports status=0
  OCLSP_BUILD_DIR+=-${1%%,*}
  reports=$OCLSP_BUILD_DIR/reports
  rm -rf "$reports"
  mkdir -p "$reports" "$OCLSP_BUILD_DIR/runtime"
  # Sanitizers need a shared libstdc++, and the Intel runtime loads only beside its own, newer one.
  if [[ -d $cache/intel ]]; then ln -sf "$cache/intel/lib/libstdc++.so.6" "$OCLSP_BUILD_DIR/runtime"; fi
  # Each start of a position-independent oclsp would relocate 100 MB of the sanitizers' tables.
  configure "$OCLSP_BUILD_DIR" "OCLSP_SANITIZE=$1" CMAKE_BUILD_TYPE=None "CMAKE_CXX_FLAGS=-O0 -g1" OCLSP_TESTS=ON \
    CMAKE_EXE_LINKER_FLAGS=-no-pie "CMAKE_BUILD_RPATH=$OCLSP_BUILD_DIR/runtime"
  shift
  # A driver's own crash has to stay the signal that it is, and one test preloads a library for its host.
  export ASAN_OPTIONS=log_path=$reports/address:handle_segv=0:verify_asan_link_order=0
  # A driver that calls exit would have its own leaks reported.
  echo detect_leaks=0 >"$OCLSP_BUILD_DIR/runtime/oclsp-driver.options"
  ASAN_OPTIONS+=:include_if_exists=$OCLSP_BUILD_DIR/runtime/%b.options
  export OCLSP_WRITABLE=$reports
  export UBSAN_OPTIONS=log_path=$reports/undefined
  export TSAN_OPTIONS=log_path=$reports/thread:handle_segv=0:ignore_noninstrumented_modules=1
  stage_unit || status=1
  pytest "$@" || status=1
  if compgen -G "$reports/*" >/dev/null; then
    head -n 40 "$reports"/*
    status=1
  fi
  return $status
}

# The drivers are not sanitized, so a test need not be repeated on each of them.
stage_address() {
  sanitized address,undefined tests/e2e --ignore tests/e2e/editors --one-driver
}

# Threads scan the workspace, read and write the cache, and watch over the helper processes.
stage_thread() {
  sanitized thread tests/e2e/test_{lifecycle,documents,navigation,worker_lifetime,cache}.py
}

stage_fuzz() {
  tools/fuzz 20
}

stage_soak() {
  build_programs
  /usr/bin/python3 tools/soak.py
}

# Builds as a Mac would, as far as Linux can. Debian lets only one libc++ be installed, so it is unpacked.
stage_libcxx() {
  unpack_packages libcxx libc++ libc++-19-dev libc++abi-19-dev
  [[ -d $cache/libcxx ]] || fail "the stage libcxx needs Debian's libc++-19-dev."
  if has micromamba; then install_prefix newest-headers libboost-headers cli11 fmt nlohmann_json utfcpp; fi
  OCLSP_BUILD_DIR+=-libcxx
  configure "$OCLSP_BUILD_DIR" "CMAKE_TOOLCHAIN_FILE=$root/cmake/toolchains/libcxx.cmake" \
    CMAKE_BUILD_TYPE=None OCLSP_TESTS=ON
  stage_unit
  pytest tests/e2e/test_{examples,lifecycle,documents,navigation,lints_editing,host_editing,check_report}.py
}

# Makes every package, and tries those for Linux in roots of other systems.
stage_release() {
  if ! has_portable_compilers; then
    say "the stage release is skipped: its compilers come from micromamba, which is not on PATH."
    return
  fi
  rm -rf "$OCLSP_BUILD_DIR/release"
  package_all "$OCLSP_BUILD_DIR/release"
  make_roots
  pytest tests/e2e/release --full
}

# Runs every stage asked for, also after one has failed, and ends by naming those that did.
run_tests() {
  local stage status stages=() failed=()
  for stage; do
    if [[ $stage == --full ]]; then
      stages+=("${everyday_stages[@]}" "${long_stages[@]}")
    elif declare -F "stage_$stage" >/dev/null; then
      stages+=("$stage")
    else
      fail "there is no test stage '$stage'. The stages are: ${everyday_stages[*]} ${long_stages[*]}."
    fi
  done
  (($#)) || stages=("${everyday_stages[@]}")
  for stage in "${stages[@]}"; do
    [[ $stage == unit ]] || needs_linux "the stage $stage"
  done

  cd "$root" || exit
  install_for_tests
  for stage in "${stages[@]}"; do
    say "== $stage"
    # As the condition of an `if`, the stage would go on past a failed command.
    set +e
    (set -e; "stage_$stage")
    status=$?
    set -e
    ((status == 0)) || failed+=("$stage")
  done
  if ((${#failed[@]})); then
    say "failed: ${failed[*]}"
    exit 1
  fi
  say "passed: ${stages[*]}"
}
