# shellcheck shell=bash
# Completion of oclsp for bash. Where this offers nothing, bash offers files.
_oclsp() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} offers=
  # bash ends a word before "@", which leaves that as the start of the word to complete.
  local vendor=
  if [[ ${COMP_LINE:0:COMP_POINT} =~ --device[\ =]([a-z]+)(@[^\ ]*)$ && $COMP_WORDBREAKS == *@* ]]; then
    vendor=${BASH_REMATCH[1]} word=${BASH_REMATCH[2]} previous=--device
  fi
  if ((COMP_CWORD == 1)); then
    offers="check code devices diagnose doctor explain init record --help --version --stdio --no-cache"
  elif [[ $previous == --device ]]; then
    offers="auto all gpu cpu $(oclsp devices --offline 2>/dev/null | awk 'NR > 1 { print $1 }')"
    [[ -z $vendor ]] || offers=${offers//$vendor@/@}
  elif [[ $previous == --format ]]; then
    offers="text json"
    [[ $command == devices || $command == code ]] || offers+=" sarif"
  elif [[ $word == -* ]]; then
    case $command in
      check) offers="--device -I -D --options --no-link --no-cache --strict --resources --jobs --timeout --format" ;;
      code) offers="--kernel --device --variant --ptx -I -D --options --format" ;;
      devices) offers="--verbose --offline --format" ;;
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
