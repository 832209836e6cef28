# shellcheck shell=bash disable=SC2154
# Makes the builds that ./dev package packs. Sourced by ./dev.

portable_processors=(x86_64 aarch64)

# has_portable_compilers [PROCESSOR...] tells whether they are installed, or can be.
has_portable_compilers() {
  local processor
  (($#)) || set -- "${portable_processors[@]}"
  ! on_macos || return 1
  for processor; do
    [[ " ${portable_processors[*]} " == *" $processor "* ]] || return 1
    has micromamba || [[ -d $cache/gcc-$processor ]] || return 1
  done
}

# build_portable PROCESSOR builds for an old glibc in $OCLSP_BUILD_DIR-linux-PROCESSOR.
build_portable() {
  local folder=$OCLSP_BUILD_DIR-linux-$1 platform=linux-${1/x86_64/64} glibc
  glibc=$(sed -n 's/^set(OCLSP_GLIBC \(.*\))$/\1/p' "$root/cmake/toolchains/portable-linux.cmake")
  install_prefix "gcc-$1" "gxx_impl_$platform=14" "sysroot_$platform=$glibc"
  [[ -x $cache/gcc-$1/bin/$1-conda-linux-gnu-g++ ]] || fail "could not install the compiler for $1."
  configure "$folder" "CMAKE_TOOLCHAIN_FILE=$root/cmake/toolchains/linux-$1.cmake"
  build "$folder"
}

# Takes the arguments of tools/package.
package_for_this_machine() {
  local processor
  processor=$(uname -m)
  install_for_packaging
  if has_portable_compilers "$processor"; then
    build_portable "$processor"
    OCLSP_BUILD_DIR+=-linux-$processor
  else
    build_programs
  fi
  "$root/tools/package" "$@"
}

# package_all FOLDER makes the packages of a release, and SHA256SUMS for just those.
package_all() {
  local dist=$1 processor made=
  needs_linux "package --all"
  has_portable_compilers || fail "package --all needs micromamba on PATH, to install its compilers."
  install_for_packaging
  has_recent_node || fail "package --all needs Node.js 20 or later, and npm."
  install_for_windows_build
  for processor in "${portable_processors[@]}"; do
    build_portable "$processor"
    made+=$(OCLSP_BUILD_DIR+=-linux-$processor "$root/tools/package" "$dist" tarball deb vsix)$'\n'
  done
  build_for_windows "$OCLSP_BUILD_DIR-windows"
  made+=$(OCLSP_BUILD_DIR+=-windows "$root/tools/package" "$dist" zip vsix)
  echo "$made"
  (cd "$dist" && xargs -d '\n' basename -a <<<"$made" | xargs sha256sum >SHA256SUMS && echo "$PWD/SHA256SUMS")
}
