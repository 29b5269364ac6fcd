# shellcheck shell=bash
# Completion for iolat. Commands, options and choices come from --help, so none can be stale.

_iolat_words() {
    local program=$1 current=$2 previous=$3 command=()
    if ((COMP_CWORD > 1)) && _iolat_commands "$program" | grep -qxF -- "${COMP_WORDS[1]}"; then
        command=("${COMP_WORDS[1]}")
        [[ ${COMP_WORDS[1]} == bench && $COMP_CWORD -gt 2 ]] && command+=("${COMP_WORDS[2]}")
    fi
    if [[ $current == -* ]]; then
        "$program" "${command[@]}" --help | sed -nE 's/^  (-.,|   ) (--[a-z-]+).*/\2/p'
    elif [[ $previous == --?* ]]; then
        "$program" "${command[@]}" --help |
            sed -nE "s/^  (-.,|   ) ${previous//[^a-z-]/} ([^ ]*\|[^ ]*).*/\2/p" | tr '|' ' '
    elif ((COMP_CWORD == 1)); then
        _iolat_commands "$program"
    elif [[ $previous == bench ]]; then
        echo buckets overhead
    fi
}

_iolat_commands() {
    "$1" --help | sed -nE '/^Commands/,/^$/s/^  ([a-z]+(, [a-z]+)*).*/\1/p' | tr -s ', ' '\n'
}

_iolat() {
    local program=${1/#\~/$HOME} current=$2 previous=$3
    # Bash splits --cache=warm into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    mapfile -t COMPREPLY < <(compgen -W "$(_iolat_words "$program" "$current" "$previous" 2>/dev/null)" -- "$current")
}

complete -o default -F _iolat iolat
