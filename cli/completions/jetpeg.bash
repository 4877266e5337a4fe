# shellcheck shell=bash
# Completion for bash. With no match, it falls back on the names of files.
_jetpeg() {
  local word
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    if [[ $word == "$2"* ]]; then COMPREPLY+=("$word"); fi
  done < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _jetpeg jetpeg
