#!/usr/bin/env bash
# Checks an accelerator, measures the device examples on it, and compares Opscope with PyTorch and JAX there.
set -uo pipefail

top=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
cli=$top/bin/opscope-cli
device="" only="" results="" peer_flags=()

usage() {
    cat <<'END'
Usage: try-device.sh [--device NAME] [--only A,B] [--out FOLDER] [--python PATH] [--rows A,B] [-- FLAGS]

  --device NAME   the accelerator (default: the first)
  --only A,B      only these ops and examples; `peers` is the comparison with PyTorch and JAX
  --out FOLDER    a new folder for the logs and sessions.db (default: opscope-results-DATE-TIME)
  --python PATH   the Python that has PyTorch and JAX, or its environment (default: the active one)
  --rows A,B      the comparison's sizes for bandwidth, in rows of 16 (default: 1048576,8388608)
  -- FLAGS        further flags for each `opscope-cli run`, such as --budget 0.1. The comparison takes only
                  those that `compare-peers.sh --help` lists
END
}

while (($# > 0)); do
    case $1:${2:+given} in
    --device:given) device=$2 ;;
    --only:given) only=$2 ;;
    --out:given) results=$2 ;;
    --python:given | --rows:given) peer_flags+=("$1" "$2") ;;
    --:*) shift && break ;;
    -h:* | --help:*) usage && exit 0 ;;
    *) usage >&2 && exit 2 ;;
    esac
    shift 2
done
results=${results:-opscope-results-$(date +%Y%m%d-%H%M%S)}
mkdir -- "$results" || exit 2

failed=""
# step NAME COMMAND... shows the command's output and keeps it in NAME.txt.
step() {
    printf '\n== %s\n' "$1"
    "${@:2}" 2>&1 | tee -- "$results/$1.txt"
    local status=${PIPESTATUS[0]}
    ((status != 130)) || exit 130
    ((status == 0)) || failed+=" $1"
    return "$status"
}

first_accelerator() {
    local name
    while read -r name _; do
        [[ ! $name =~ ^[a-z]+:[0-9]+$ ]] || { echo "$name" && return; }
    done <"$results/devices.txt"
}

is_wanted() {
    [[ -z $only || ,$only, == *,$1,* ]]
}

find_sanitizer() {
    PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:/usr/local/cuda/bin command -v compute-sanitizer
}

step devices "$cli" devices || exit 1
device=${device:-$(first_accelerator)}
if [[ -z $device ]]; then
    echo "try-device.sh: this machine has no accelerator; the reasons are above" >&2
    exit 1
fi
# The self-test does not know the name `peers`.
tested=$(tr , '\n' <<<"$only" | grep -vx peers | paste -sd , -)
selftest=()
if [[ $only != peers ]]; then
    selftest=("$cli" selftest --device "$device" ${tested:+--only "$tested"})
    step selftest "${selftest[@]}" || (($? != 2)) || exit 2
fi

for example in "$top"/examples/devices/*.json; do
    name=$(basename "$example" .json)
    if is_wanted "$name"; then
        step "$name" "$cli" run "$example" --device "cpu,$device" --name "$name" --db "$results/sessions.db" "$@"
    fi
done

if is_wanted peers; then
    # Old releases of bash take an empty array for an unset one.
    step peers "$top/compare-peers.sh" --device "$device" --db "$results/sessions.db" \
        ${peer_flags[@]+"${peer_flags[@]}"} -- "$@"
fi

if [[ $device == cuda:* && $only != peers ]]; then
    if sanitizer=$(find_sanitizer); then
        for tool in memcheck racecheck synccheck; do
            step "$tool" "$sanitizer" --tool "$tool" --target-processes all --error-exitcode 1 "${selftest[@]}"
        done
    else
        printf '\nThere is no compute-sanitizer on PATH or in the toolkit, so the kernels did not run under it.\n'
    fi
fi

printf '\nThe logs and sessions.db are in %s\n' "$results"
[[ -z $failed ]] || { echo "try-device.sh: these steps failed:$failed" >&2 && exit 1; }
