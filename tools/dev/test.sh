# shellcheck shell=bash disable=SC2154
# The stages of ./dev test. Sourced by ./dev.

everyday_stages=(unit e2e editors)
long_stages=(corpus address thread fuzz soak)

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
  build_with_tests
  pytest tests/e2e --full -m full
}

# Runs the unit and end-to-end tests in a build folder of their own, under the sanitizers $1.
sanitized() {
  OCLSP_BUILD_DIR+=-${1%%,*}
  configure "$OCLSP_BUILD_DIR" "OCLSP_SANITIZE=$1" CMAKE_BUILD_TYPE=None "CMAKE_CXX_FLAGS=-O1 -g1" OCLSP_TESTS=ON
  stage_unit
  stage_e2e
}

stage_address() {
  sanitized address,undefined
}

stage_thread() {
  sanitized thread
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
