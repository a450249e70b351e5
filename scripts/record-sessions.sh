#!/usr/bin/env bash
# Measures the sessions in resources/recorded anew. It takes some minutes, and needs a quiet machine.
# Usage: scripts/record-sessions.sh OPSCOPE-CLI PYTHON
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
cli=$1 python=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# record KEY EXAMPLE NAME FLAG...
record() {
    XDG_CACHE_HOME=$scratch/cache "$cli" run "$root/resources/examples/$2.json" --folder / --db "$scratch/$1.db" \
        --name "Recorded: $3" --tag recorded --python "$python" --timeline-events 0 "${@:4}"
    "$cli" export 1 --db "$scratch/$1.db" --format session -o "$scratch/$1.opscope"
    gzip -9 --no-name <"$scratch/$1.opscope" >"$root/resources/recorded/$1.opscope.gz"
}

record tensorflow-normalize normalize-rows "row normalisation in TensorFlow" \
    --framework tensorflow --sweep n=1,4,16,64,256,1024
record tensorflow-square square "squaring each element in TensorFlow" \
    --framework tensorflow --sweep n=1,4,16,64,256,1024
record pipefunc-sweep three-functions-swept "a 50×50×50 sweep in pipefunc" \
    --framework pipefunc/serial,pipefunc/threads,pipefunc/processes --sweep n=2,8,20,50 --budget 30
