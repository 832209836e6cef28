# shellcheck shell=bash disable=SC2154
# Installs what the build needs on macOS, which brings its own OpenCL driver. Sourced by ./dev.

# llvm supplies libclang's headers, which Xcode lacks. Apple's own compiler does the building.
build_formulae=(cmake ninja ccache boost nlohmann-json cli11 fmt catch2 opencl-headers utf8cpp llvm)

install_with_homebrew() {
  xcode-select --print-path >/dev/null 2>&1 ||
    fail "Apple's compiler is missing. Install it with: xcode-select --install"
  if ! has brew; then
    say "there is no Homebrew here, so nothing is installed for you. docs/install.md lists what is needed."
    return
  fi
  local prefix name missing=()
  prefix=$(brew --prefix)
  for name in "${build_formulae[@]}"; do
    [[ -d $prefix/opt/$name ]] || missing+=("$name")
  done
  # It fetches the grammars.
  has npm || missing+=(node)
  if ((${#missing[@]})); then
    say "installing ${missing[*]}"
    brew install --quiet "${missing[@]}" </dev/null >&2
  fi
  # Homebrew does not link opencl-headers into its prefix, since macOS has headers of the same names.
  export CMAKE_PREFIX_PATH=$prefix/opt/opencl-headers:$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}
