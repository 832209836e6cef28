# shellcheck shell=bash disable=SC2154
# Installs only what is missing, and is silent when nothing is. Sourced by ./dev.

build_packages=(
  g++ cmake make ninja-build ccache libboost-dev nlohmann-json3-dev libcli11-dev libfmt-dev catch2
  ocl-icd-opencl-dev opencl-headers pocl-opencl-icd libseccomp-dev libutfcpp-dev
)

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    fail "there is no sudo here. Run this as root, and then try again: $*"
  fi
}

installed_packages() {
  dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'
}

offered() {
  [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

# Installs the named Debian packages. Where the system has no LLVM 19, its default version stands in.
# A package that the system does not offer is named and remembered, so that later runs need no sudo.
install_packages() {
  if ! has apt-get; then
    say "this system has no apt, so nothing is installed for you. docs/install.md lists what is needed."
    return
  fi
  local release present absent name missing=() wanted=()
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  absent=$cache/not-offered-by-$release
  present=$'\n'$(installed_packages; cat "$absent" 2>/dev/null || true)$'\n'
  for name; do
    [[ $present == *$'\n'"$name"$'\n'* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0

  say "installing ${missing[*]}"
  local updated=true not_offered=()
  as_root apt-get update -qq >&2 || updated=false
  for name in "${missing[@]}"; do
    if offered "$name"; then
      wanted+=("$name")
      continue
    fi
    not_offered+=("$name")
    if offered "${name/-19/}"; then
      wanted+=("${name/-19/}")
    else
      say "this system offers no $name. Tests that need it will be skipped."
    fi
  done
  if ((${#wanted[@]})); then
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "${wanted[@]}" </dev/null >&2
  fi
  # Ubuntu keeps the build's packages in "universe", which the user may yet turn on.
  if $updated && ((${#not_offered[@]})) && offered pocl-opencl-icd; then
    mkdir -p "$cache"
    printf '%s\n' "${not_offered[@]}" >>"$absent"
  fi
}

# Prints the packages in the given lists, which hold one a line and may have comments.
listed_in() {
  sed -e 's/#.*//' -e 's/[[:space:]]//g' -e '/^$/d' "$@" | sort -u
}

# Installs what the build needs, and any packages named. Any libclang from 14 on will do.
install_for_build() {
  if on_macos; then
    install_with_homebrew
    install_grammars
    return
  fi
  local libclang=(libclang-19-dev)
  if compgen -G '/usr/lib/llvm-1[4-9]/include/clang-c' >/dev/null ||
    compgen -G '/usr/lib/llvm-[2-9][0-9]/include/clang-c' >/dev/null; then
    libclang=()
  fi
  install_packages "${build_packages[@]}" ${libclang[@]+"${libclang[@]}"} "$@"
  install_grammars
}

# Fetches what oclsp-host is built from. The rest of oclsp builds without it.
install_grammars() {
  local package lacks_one=false
  while read -r package _; do
    [[ $package == '#'* || -f $cache/grammars/$package/package.json ]] || lacks_one=true
  done <"$root/tools/grammars.txt"
  $lacks_one || return 0
  has npm || install_packages npm
  "$root/tools/fetch-grammars" "$cache/grammars" && return
  [[ ${CI:-} != true ]] || fail "could not fetch the grammars of the host languages."
  say "could not fetch the grammars of the host languages, so oclsp will not read host code."
}

# install_prefix NAME PACKAGE[=VERSION]... installs conda-forge packages in a folder of their own. Does
# nothing without micromamba.
install_prefix() {
  local prefix=$cache/$1 package=${2%%=*}
  if compgen -G "$prefix/conda-meta/$package-[0-9]*.json" >/dev/null; then
    return
  elif ! has micromamba; then
    say "there is no micromamba to install $package with. Tests that need it will be skipped."
    return
  fi
  say "installing $package in $prefix"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" \
    </dev/null >&2 && return
  [[ ${CI:-} != true ]] || fail "could not install $package."
  say "could not install $package. Tests that need it will be skipped."
}

# unpack_packages NAME DESCRIPTION PACKAGE... unpacks Debian packages in a folder of their own, for those that
# would change the system if they were installed.
unpack_packages() {
  local folder=$cache/$1 description=$2
  shift 2
  [[ ! -d $folder ]] && has apt-get || return 0
  say "unpacking $description in $folder"
  rm -rf "$folder.part"
  mkdir -p "$folder.part"
  if (cd "$folder.part" && apt-get download -qq -o APT::Sandbox::User=root "$@" </dev/null >&2); then
    find "$folder.part" -maxdepth 1 -name '*.deb' -exec dpkg-deb --extract {} "$folder.part" \; -delete
    mv "$folder.part" "$folder"
  else
    [[ ${CI:-} != true ]] || fail "could not fetch $description."
    say "could not fetch $description. Tests that need it will be skipped."
  fi
}

# Intel's GPU runtime builds without a GPU. Installing it would register it as a driver.
unpack_intel_gpu() {
  unpack_packages intel-gpu "Intel's GPU runtime" \
    intel-opencl-icd libigc1 libigdfcl1 libopencl-clang14 libigdgmm12 libllvmspirvlib14
}

has_recent_node() {
  has node && has npm && (($(node --print 'parseInt(process.versions.node)') >= 20))
}

# The extension's tools need Node.js 20. Debian 12 has 18, so conda-forge's is used there.
install_node_modules() {
  if ! has_recent_node; then
    install_prefix node nodejs
    PATH=$cache/node/bin:$PATH
  fi
  if ! has_recent_node; then
    say "the VS Code extension is left out: it needs Node.js 20 or later, and npm."
    return
  fi
  local extension=$root/editors/vscode
  cmp -s "$extension/package-lock.json" "$extension/node_modules/.installed" && return
  say "installing the VS Code extension's packages"
  (cd "$extension" && npm ci --ignore-scripts --loglevel=error && cp package-lock.json node_modules/.installed) \
    </dev/null >&2
}

install_for_tests() {
  if on_macos; then
    install_for_build
    return
  fi
  local packages
  mapfile -t packages < <(listed_in "$root"/tools/packages/*.txt)
  install_for_build "${packages[@]}"
  if [[ $(uname -m) == x86_64 ]]; then
    install_prefix intel intel-opencl-rt
    unpack_intel_gpu
  fi
  install_prefix pocl7 pocl-cpu
}

install_for_editors() {
  install_for_tests
  install_prefix nvim nvim
  install_prefix helix helix
  install_prefix code-server code-server
  if [[ -d $cache/code-server ]] && ! has chromium; then
    install_packages chromium fonts-dejavu-core
  fi
  install_node_modules
}

install_for_lint() {
  install_for_build python3 git clang-format-19 clang-tidy-19 shellcheck lua-check flake8 mypy \
    g++-mingw-w64-x86-64-posix
  if has micromamba; then install_prefix actionlint actionlint; fi
  PATH=$PATH:$cache/actionlint/bin
  install_node_modules
}

install_for_packaging() {
  install_for_build binutils dpkg-dev file
  install_node_modules
}
