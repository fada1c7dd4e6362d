# shellcheck shell=bash
# Completion for weft and the drivers. The words come from the programs' own help and errors.

# Runs the program as it was typed, which may start with a tilde.
_weft_ask() {
  local program=${1/#\~\//"$HOME"/}
  command -v -- "$program" >/dev/null && "$program" "${@:2}"
}

_weft_subcommands() {
  _weft_ask "$@" --help | sed -nE '/^Subcommands:/,/^$/s/^  ([a-z]+) .*/\1/p'
}

_weft() {
  local current=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} word path=() words=''
  COMPREPLY=()
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == -- ]]; then
      [[ $before != -- || $current == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$current")
      return
    fi
    _weft_subcommands "$1" "${path[@]}" | grep -xF -- "$word" >/dev/null && path+=("$word")
  done
  if [[ $current == -* ]]; then
    words=$(_weft_ask "$1" "${path[@]}" --help | grep -oE -- '^ +(-[a-z],)?--[a-z-]+' | grep -oE -- '--.*')
  elif [[ $before != -* && $before != = ]]; then
    words=$(_weft_subcommands "$1" "${path[@]}")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

_weftcc() {
  local current=${COMP_WORDS[COMP_CWORD]} flag='' words=''
  # Bash makes a word of each `=`.
  if [[ $current == = ]]; then
    flag=${COMP_WORDS[COMP_CWORD - 1]} current=''
  elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == = ]]; then
    flag=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if [[ $flag == --weft-* ]]; then
    words=$(_weft_ask "$1" "$flag=" 2>&1 | sed -nE "s/.*valid values are //; T; s/, | and /\n/g; s/'//g; p")
  elif [[ $flag == -* ]]; then
    words=$(_weft_ask "$1" --autocomplete="$flag=,$current" | cut -f 1)
  elif [[ $current == -* ]]; then
    words=$(_weft_ask "$1" --help | grep -oE -- '^  --weft-[a-z]+' &&
      _weft_ask "$1" --autocomplete="$current" | cut -f 1)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _weft weft
complete -o default -F _weftcc weftcc weftc++ weft-clang weft-clang++
