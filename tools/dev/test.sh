# shellcheck shell=bash disable=SC2154
# The stages of ./dev test. Sourced by ./dev.

everyday_stages=(unit e2e editors)
long_stages=(windows wine corpus address thread fuzz soak)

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
  pytest tests/e2e --full -m full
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
  configure "$OCLSP_BUILD_DIR" "OCLSP_SANITIZE=$1" CMAKE_BUILD_TYPE=None "CMAKE_CXX_FLAGS=-O0 -g1" OCLSP_TESTS=ON \
    "CMAKE_BUILD_RPATH=$OCLSP_BUILD_DIR/runtime"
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

stage_address() {
  sanitized address,undefined tests/e2e --ignore tests/e2e/editors
}

# Threads scan the workspace, and watch over the helper processes.
stage_thread() {
  sanitized thread tests/e2e/test_{lifecycle,documents,navigation,worker_lifetime}.py
}

stage_fuzz() {
  tools/fuzz 20
}

stage_soak() {
  build_programs
  /usr/bin/python3 tools/soak.py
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
