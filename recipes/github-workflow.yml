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
      # AMD's and Intel's GPU compilers, which need no GPU.
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends libamd-comgr2 intel-opencl-icd
      - run: |
          CI=false "$RUNNER_TEMP/oclsp/dev" run check --format sarif \
            --device pocl --device amd@gfx1030 --device intel@dg2 > kernels.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: kernels.sarif
