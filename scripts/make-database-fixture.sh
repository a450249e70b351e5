#!/usr/bin/env bash
# Writes tests/store/fixtures/versionN.db with the given opscope-cli, where N is the version of its schema.
set -euo pipefail

if [[ $# -ne 1 ]]; then
    echo "usage: $0 PATH-OF-OPSCOPE-CLI" >&2
    exit 2
fi
root=$(cd -- "$(dirname -- "$0")/.." && pwd)
program=$1
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
database=$scratch/sessions.db

cli() {
    "$program" "$@" --db "$database" >/dev/null
}
run() {
    cli run "$root/resources/examples/$1.json" "${@:2}" --rounds 2 --max-rounds 2 --timeline-events 40
}

run normalize-rows --sweep n=1,16 --strategy graph,fused
run flat-map-or-interleave --set readers=2 --set wait=1 --strategy graph
run three-calls --set n=8 --strategy graph

version=$(sqlite3 "$database" 'PRAGMA user_version')
if [[ $version -ge 4 ]]; then
    cli note 1 'A sweep of two sizes.'
    cli tag 1 fixture small
    run square --set n=1 --strategy graph
    cli delete 4
fi

# Nothing may name the machine or its folders.
sqlite3 "$database" "
    UPDATE session SET writer = '', folder = '',
        machine = json_replace(machine, '\$.processor', 'A processor', '\$.os', 'Linux', '\$.devices[0].model', 'A processor');
    VACUUM"
mkdir -p -- "$root/tests/store/fixtures"
cp -- "$database" "$root/tests/store/fixtures/version$version.db"
