# shellcheck shell=bash disable=SC2034  # The tests that source this file exit with the status.

status=0

# expect PATTERN COMMAND... matches all that is printed, and then the exit status, against a glob.
expect() {
    local said code=0
    said=$("${@:2}" 2>&1) || code=$?
    # shellcheck disable=SC2053
    if [[ "$said -> $code" != $1 ]]; then
        printf '%s: expected %s, found:\n%s -> %s\n' "${*:2}" "$1" "$said" "$code"
        status=1
    fi
}
