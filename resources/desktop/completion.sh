# shellcheck shell=bash
# Bash completion for opscope and opscope-cli. It reads their --help, so it cannot fall behind them.

_opscope_commands() {
    "$1" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p'
}

_opscope() {
    local program=$1 word=$2 previous=$3 choices="" command=() commands="" typed
    if [[ $program == *opscope-cli ]]; then
        commands=$(_opscope_commands "$program")
        for typed in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
            if grep -qxF -e "$typed" <<<"$commands"; then
                command=("$typed") commands=""
                break
            fi
        done
    fi
    case $previous in
    --strategy) choices=$("$program" run --help 2>/dev/null | sed -n '/^Strategies:/,/^$/s/^  \([a-z]*\).*/\1/p') ;;
    --data) choices="resident host" ;;
    --theme) choices="light dark" ;;
    --db) ;;
    *) choices=$commands ;;
    esac
    if [[ $word == -* ]]; then
        choices=$("$program" "${command[@]}" --help 2>/dev/null | grep -E '^  -' | sed 's/^  //; s/  .*//' | grep -oE -e '--[a-z-]+')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# With nothing of its own to offer, it offers files.
complete -o default -F _opscope opscope opscope-cli
