# bash completion for runfs
_runfs() {
    local words lines line typed rest
    # Readline splits at = : and @, which paths have. So split again, with a _ that keeps the last word if it is empty.
    mapfile -t words < <(exec 2>/dev/null; eval "words=(${COMP_LINE:0:COMP_POINT}_)" && printf '%s\n' "${words[@]}")
    ((${#words[@]} > 1)) || return 0
    words[-1]=${words[-1]%_}
    typed=${words[-1]#-*=}
    mapfile -t lines < <("${words[0]}" __completeNoDesc "${words[@]:1}" 2>/dev/null)
    for line in "${lines[@]}"; do
        if [[ $line =~ ^:[0-9]+$ ]]; then # cobra's directive
            ((${line#:} & 2)) && compopt -o nospace
            ((${line#:} & 4)) && compopt +o default
        elif [[ $line == "$typed"* ]]; then
            rest=${line#"$typed"}
            [[ $rest ]] && printf -v rest %q "$rest"
            COMPREPLY+=("$2${rest//\\,/,}")
        fi
    done
    return 0
}
complete -o default -F _runfs runfs
