#!/usr/bin/env bash
# man-page.sh PROGRAM PAGE writes the compressed manual page of opscope or opscope-cli, made from its --help.
set -euo pipefail

program=${1:?the path of the program} page=${2:?the path of the page to write}
name=$(basename "$program")

as_roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\&&/"
}

# The lists of flags become tagged paragraphs, and a heading a line in bold.
help_as_roff() {
    "$program" "$@" --help | sed "s|^Usage: [^ ]*|Usage: $name|" | as_roff | awk '
        /^$/ { is_tagged = 0; print ".PP"; next }
        /^  [^ ]/ {
            line = substr($0, 3)
            gap = match(line, /  +/)
            print ".TP"
            print "\\fB" (gap ? substr(line, 1, gap - 1) : line) "\\fR"
            if (gap && gap + RLENGTH <= length(line)) print "\\&" substr(line, gap + RLENGTH)
            is_tagged = 1
            next
        }
        is_tagged && /^   / { sub(/^ +/, ""); print "\\&" $0; next }
        { print; print ".br" }'
}

if [[ $name == opscope ]]; then
    summary="draw a workload, run it several ways, and plot overhead against size" other=opscope-cli
else
    summary="measure the overhead of maps, loops and pipelines" other=opscope
fi

print_page() {
    printf '.TH %s 1 "" "%s"\n.SH NAME\n' "${name^^}" "$("$program" --version | sed -n 1p)"
    echo "$name - $summary" | as_roff
    echo ".SH DESCRIPTION"
    help_as_roff
    for command in $("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p'); do
        echo ".SS \"$name $command\""
        help_as_roff "$command"
    done
    echo ".SH FILES"
    printf '.TP\n.I %s\n%s\n' \
        "\$XDG_DATA_HOME/opscope" "The database of sessions, and the hosts that you have named." \
        "\$XDG_CACHE_HOME/opscope" "Compiled kernels. The folder can be deleted at any time." \
        share/doc/opscope "The manual, under the prefix that Opscope is installed in."
    printf '.SH "SEE ALSO"\n.BR %s (1)\n' "$(as_roff <<<"$other")"
}

print_page | gzip -9n >"$page"
