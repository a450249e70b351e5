#!/usr/bin/env bash
# Packs the given opscope-cli, unpacks it somewhere else and uses it there.
# shellcheck disable=SC2016  # The stand-in compiler's code is expanded when it runs.
set -euo pipefail

command -v dpkg-query >/dev/null || { echo "skipped: a bundle is made on Debian" && exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch/cache XDG_DATA_HOME=$scratch/data
# shellcheck source=tests/expect.sh
source tests/expect.sh

scripts/bundle.sh "$1" "$scratch/bundle.tar.gz"
cd "$scratch"
tar --extract --file bundle.tar.gz
top="$scratch/moved here"
mv opscope "$top"
ln -s "$top/bin/opscope-cli" link

expect " -> 0" find "$top" -name 'libQt*' -o -name 'libcu*' -o -name 'libnv*' -o -name 'libOpenCL*'
expect "*GNU* -> 0" cat "$top/LICENSE" "$top"/licenses/{libc6,libstdc++6,libtbb12,libcli11-dev}.txt

# Every library, of the workers too, is the bundle's.
quick=(run "$top/examples/square.json" --set n=4 --rounds 1 --max-rounds 1 --budget 0.01 --db bundled.db)
expect "*graph* -> 0" env OPSCOPE_RUNTIME=bundled LD_DEBUG=files LD_DEBUG_OUTPUT=loaded ./link "${quick[@]}" --strategy graph
expect "[2-9] -> 0" bash -c 'grep -l "calling init: $0/lib/libtbb" loaded.* | wc -l' "$top"
expect " -> 1" bash -c 'for log in loaded.*; do sed -n "\|calling init: $0/lib/runtime/ld.so|,\$p" "$log"; done |
    grep "calling init:" | grep -v "calling init: $0/lib/"' "$top"

# The compiler keeps the system's libraries, and its kernels find vector maths.
printf '#!/bin/sh\necho "[$LD_LIBRARY_PATH$LD_PRELOAD]" >seen\nexec cc "$@"\n' >watched-cc
chmod +x watched-cc
expect "*10 agree with the host, 0 differ, 0 skipped -> 0" \
    env -u LD_LIBRARY_PATH OPSCOPE_RUNTIME=bundled CC=./watched-cc ./link selftest --device cpu --only tanh
expect '\[\] -> 0' cat seen

expect "*set it to system or bundled* -> 2" env OPSCOPE_RUNTIME=other ./link devices
expect "Usage:* -> 2" "$top/try-device.sh" --device
expect "*there is no device 'opencl:99'* -> 2" "$top/try-device.sh" --device opencl:99 --out none

# The comparison says what it lacks, whatever this machine has.
brief=(--rounds 1 --max-rounds 1 --threads 1)
mkdir no-python
ln -s "$(type -P bash)" "$(type -P dirname)" "$(type -P readlink)" no-python
expect "*not measured, because there is no Python* -> 0" \
    env -u VIRTUAL_ENV -u CONDA_PREFIX PATH="$scratch/no-python" "$top/compare-peers.sh"
expect "*there is no device 'opencl:99'* -> 2" "$top/compare-peers.sh" --device opencl:99
expect "*no list of positive numbers* -> 2" "$top/compare-peers.sh" --rows 0
python3 -m venv --without-pip bare
expect "*over its 200 ops, 1 thread*Opscope graph *, 200 kernels*PyTorch eager *not measured, because PyTorch is not \
installed*JAX eager *not measured, because JAX is not installed*a plain copy *not measured, because* -> 0" \
    env -u PYTHONPATH "$top/compare-peers.sh" --device cpu --python bare --rows 4 --db host.db -- "${brief[@]}"

if [[ $(./link devices) == *opencl:0* ]]; then
    example=$(basename "$(find "$top/examples/devices" -name '*.json' | sort | head -n 1)" .json)
    expect "*== devices*== selftest*0 differ*== $example*opencl:0* -> 0" \
        "$top/try-device.sh" --device opencl:0 --only "neg,$example" --out results \
        -- --rounds 1 --max-rounds 1 --set n=4 --strategy graph
    expect "*$example* -> 0" ./link sessions --db results/sessions.db

    expect "*== peers*leaves out these flags: --strategy graph*Device: opencl:0* -> 0" \
        "$top/try-device.sh" --device opencl:0 --only peers --rows 4,64 --out compared -- "${brief[@]}" --strategy graph
    expect "compared/devices.txt*compared/peers.txt -> 0" echo compared/*.txt
    expect "*peers-normalize*peers-affine*peers-chain* -> 0" ./link sessions --db compared/sessions.db
    expect "2 -> 0" grep -cE '^  Opscope (eager|graph) .* us an op .*, 200 launches$' compared/peers.txt
    expect "4 -> 0" grep -cE '^  Opscope fused .* GB/s .*, 1 launch$' compared/peers.txt
    expect "2 -> 0" grep -cF '[64, 16] float32, 8,192 bytes' compared/peers.txt
    expect "1 -> 0" grep -c '^  Opscope replay *not measured, because' compared/peers.txt
    expect " -> 1" bash -c 'grep -E "^  (PyTorch|JAX|a plain copy|speed of)" compared/peers.txt | grep -v "not measured"'
else
    echo "skipped try-device.sh: there is no OpenCL device"
fi
exit "$status"
