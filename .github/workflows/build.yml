# Builds and tests on Linux, Windows and macOS. A tag such as v1.2.3 also drafts a release with the packages.
name: Build
on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    # The tests name Debian 12's drivers, and make namespaces of their own.
    container:
      image: debian:12
      options: --privileged --init
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  windows:
    runs-on: windows-2022
    timeout-minutes: 60
    defaults:
      run:
        shell: msys2 {0}
    steps:
      # The tests' data must keep its line endings.
      - run: git config --global core.autocrlf false
        shell: pwsh
      - uses: actions/checkout@v5
      - uses: msys2/setup-msys2@v2
        with:
          msystem: MINGW64
          pacboy: >-
            gcc:p cmake:p ninja:p boost:p catch:p clang:p
            cli11:p fmt:p nlohmann-json:p opencl-headers:p utf8cpp:p
      - run: cmake -B build -G Ninja -DOCLSP_TESTS=ON && cmake --build build
      - run: ctest --test-dir build --output-on-failure --no-tests=error

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    env:
      # With CI=true, a warning of Apple's compiler would be an error.
      CI: "false"
    steps:
      - uses: actions/checkout@v5
      - run: ./dev test
      - run: ./dev run --version

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev package --all
        env:
          OCLSP_CHECKOUT_URL: ${{ github.server_url }}/${{ github.repository }}/raw/${{ github.sha }}
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
          if-no-files-found: error

  try-deb:
    needs: packages
    strategy:
      matrix:
        runner: [ubuntu-22.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: {name: packages, path: dist}
      - run: sudo apt-get update && sudo apt-get install -y ./dist/oclsp_*_"$(dpkg --print-architecture)".deb
      - run: oclsp check examples/image

  try-zip:
    needs: packages
    runs-on: windows-2022
    timeout-minutes: 20
    steps:
      - uses: actions/download-artifact@v5
        with: {name: packages, path: dist}
      # The runner has no OpenCL driver.
      - run: 7z x dist/oclsp-*-windows-x86_64.zip && cd oclsp-* && bin/oclsp.exe --version
        shell: bash

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [linux, windows, macos, try-deb, try-zip]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: {name: packages, path: dist}
      - name: Check that the tag names the version in the packages
        run: ls "dist/oclsp-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
