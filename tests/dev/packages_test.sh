#!/usr/bin/env bash
# Tries the installing of packages on made-up systems, whose PATH holds stand-ins for apt-get, dpkg-query and sudo.
# shellcheck disable=SC2016  # The stand-ins' code is expanded when they run.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"$scratch/bin/$1"
    chmod +x "$scratch/bin/$1"
}

# A Debian that has the packages whose names start with "has", with the given user.
new_system() {
    rm -rf "${scratch:?}/bin"
    mkdir "$scratch/bin"
    for tool in env fold grep sed; do
        ln -s "$(command -v "$tool")" "$scratch/bin"
    done
    stand_in id "echo $1"
    stand_in dpkg-query 'case $3 in has*) echo installed ;; removed*) echo config-files ;; *) exit 1 ;; esac'
    stand_in apt-get 'echo "apt-get $*"'
}

# expect NAME PATTERN PACKAGE... matches all that is printed, and then the exit status, against a glob.
expect() {
    local said code=0
    said=$(PATH=$scratch/bin "$BASH" -ec 'source scripts/packages.sh; install_packages "$@"' - "${@:3}" 2>&1) || code=$?
    # shellcheck disable=SC2053
    if [[ "$said($code)" != $2 ]]; then
        printf '%s: expected %s, found:\n%s(%s)\n' "$1" "$2" "$said" "$code"
        status=1
    fi
}

unset OPSCOPE_NO_INSTALL
new_system 0
expect "nothing is missing" "(0)" has-a has-b
expect "some are missing" "dev: installing*update*--no-install-recommends new removed(0)" has-a new removed
OPSCOPE_NO_INSTALL=1 expect "installing is off" "dev: going on without*    new(0)" has-a new
stand_in apt-get 'exit 100'
expect "apt-get fails" "*apt-get failed*    new(1)" new
rm "$scratch/bin/apt-get"
expect "another system" "*no apt*    has-a new(0)" has-a new

new_system 1000
expect "no way to be root" "*no sudo*    new(1)" new
stand_in sudo 'printf "sudo "; exec "$@"'
expect "through sudo" "*sudo apt-get*update*sudo apt-get*install*new(0)" new

exit "$status"
