# shellcheck shell=bash
# Completion of oclsp for bash. Where this offers nothing, bash offers files.
_oclsp() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} offers=
  if ((COMP_CWORD == 1)); then
    offers="check devices diagnose doctor explain init record --help --version --stdio"
  elif [[ $previous == --device ]]; then
    offers="auto all gpu cpu"
  elif [[ $previous == --format ]]; then
    offers="text json"
    [[ $command == devices ]] || offers+=" sarif"
  elif [[ $word == -* ]]; then
    case $command in
      check) offers="--device -I -D --options --no-link --strict --resources --jobs --timeout --format" ;;
      devices) offers="--verbose --format" ;;
      diagnose) offers="--sanitize --format --output" ;;
      explain) offers="--source -I -D --format" ;;
      init) offers="--device" ;;
      record) offers="--root --replace" ;;
    esac
    offers+=" --help"
  fi
  # shellcheck disable=SC2207  # macOS has a bash without mapfile.
  COMPREPLY=($(compgen -W "$offers" -- "$word"))
}
complete -o default -F _oclsp oclsp
