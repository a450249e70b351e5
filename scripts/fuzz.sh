#!/usr/bin/env bash
# fuzz.sh SECONDS [PARSER...] fuzzes each parser for so long, one on each core. `./dev fuzz` prepares and calls it.
set -euo pipefail

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
seconds=$1
folder=build/fuzz
program=$folder/opscope-fuzz

[[ -f $folder/build.ninja ]] ||
    cmake -S tests/fuzz/instrumented -B "$folder" -G Ninja -DCMAKE_CXX_COMPILER=clang++-22 -DRELEASE="$PWD/build/release" >&2
cmake --build "$folder" >&2

mapfile -t known < <("$program")
parsers=("${@:2}")
for parser in "${parsers[@]}"; do
    [[ " ${known[*]} " == *" $parser "* ]] || { echo "fuzz: there is no parser '$parser'; there are ${known[*]}" >&2 && exit 2; }
done
[[ ${#parsers[@]} -gt 0 ]] || parsers=("${known[@]}")

# The corpus stays, so that the next run goes on from it.
fuzz_one() {
    local corpus=$folder/corpus/$1 log=$folder/$1.log
    mkdir -p "$corpus"
    if OPSCOPE_FUZZ_PARSER=$1 OPSCOPE_FUZZ_CORPUS=$corpus "$program" "$corpus" -max_total_time="$seconds" -timeout=10 \
        -max_len=4096 -artifact_prefix="$folder/$1-" >"$log" 2>&1; then
        echo "$1: no fault. $(grep '^Done' "$log")"
    else
        echo "$1: FAULT; see $log, and repeat it with OPSCOPE_FUZZ_PARSER=$1 $program $(grep -o "$folder/$1-[a-z]*-.*" "$log" | tail -n 1)"
        return 1
    fi
}
export -f fuzz_one
export folder program seconds
# shellcheck disable=SC2016  # The inner shell expands it.
printf '%s\n' "${parsers[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz_one "$1"' fuzz || exit 1
