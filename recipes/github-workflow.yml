# Copy this to .github/workflows/kernels.yml, and set the repository variable OCLSP_GIT_URL.
name: Kernels
on: [push, pull_request]
permissions:
  actions: read
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: git clone --depth 1 "$OCLSP_GIT_URL" "$RUNNER_TEMP/oclsp"
        env:
          OCLSP_GIT_URL: ${{ vars.OCLSP_GIT_URL }}
      - run: |
          CI=false "$RUNNER_TEMP/oclsp/dev" run check --format sarif > kernels.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: kernels.sarif
