# shellcheck shell=bash disable=SC2154
# The roots of other systems, in which tests/e2e/release tries the packages. Sourced by ./dev.

# make_root NAME SUITE OPTION... makes a Debian in the cache, with these options of mmdebstrap.
make_root() {
  local folder=$cache/roots/$1 suite=$2 mirror
  [[ ! -d $folder ]] || return 0
  say "making a root of Debian $suite in $folder"
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  mkdir -p "$cache/roots"
  rm -rf --one-file-system "$folder.part"
  # The mounts that it makes end with this namespace, even if it is killed.
  unshare --mount mmdebstrap --quiet --mode=root "${@:3}" "$suite" "$folder.part" \
    ${mirror:+"$mirror"} </dev/null >&2
  mv "$folder.part" "$folder"
}

make_roots() {
  if ((EUID != 0)); then
    say "only root can make the roots of other systems. Tests that need them will be skipped."
    return
  fi
  install_packages mmdebstrap debian-archive-keyring
  make_root bare bookworm --variant=apt
  make_root trixie trixie --variant=apt --include=pocl-opencl-icd,ocl-icd-libopencl1,libclang1-19
  # Nothing is run to make this one, so it needs no emulator.
  make_root arm64 bookworm --variant=extract --architectures=arm64 \
    --include=pocl-opencl-icd,ocl-icd-libopencl1,libclang1-19,libseccomp2
  # Installing qemu would register it for the whole machine.
  unpack_packages qemu qemu qemu-user-static
}
