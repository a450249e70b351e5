#!/usr/bin/env bash
# Measures with the given opscope-cli through an sshd of its own on loopback.
# shellcheck disable=SC2016,SC2317  # Some text shows that nothing expands it, and `expect` calls the functions.
set -euo pipefail

cli=$1
sshd=$(PATH=$PATH:/usr/sbin command -v sshd) || { echo "skipped: install openssh-server" && exit 77; }
# shellcheck source=tests/expect.sh
source tests/expect.sh
# shellcheck source=tests/remote/loopback.sh
source tests/remote/loopback.sh
scratch=$(mktemp -d)
trap 'stop_sshd; rm -rf "$scratch"' EXIT
cp -r resources/examples "$scratch/my data"
cd "$scratch"
start_sshd "$sshd" "$scratch"
export XDG_CACHE_HOME=$scratch/cache XDG_DATA_HOME=$scratch/data

sql() {
    python3 -c 'import sqlite3, sys
for row in sqlite3.connect("data/opscope/sessions.db").execute(sys.argv[1]): print(*row)' "$1"
}

# await COMMAND... succeeds once the command does, or fails after a minute.
await() {
    for _ in {1..600}; do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.1
    done
    return 1
}

remote_processes() {
    pgrep -f -- "$scratch/far/cache/opscope/bundles/.*opscope-cli $1"
}

is_quiet() {
    ! remote_processes "" && [[ -z $(ls -A far/tmp) ]]
}

# The first use copies the bundle, and the second finds it. The login script's words are no answer.
expect "*copying Opscope to far*cpu*eager* -> 0" "$cli" devices --host far
expect '{"devices":*"name": "cpu"* -> 0' "$cli" devices --host far --json
expect "1 -> 0" bash -c 'ls far/cache/opscope/bundles | wc -l'

all="(select * from points join point_details using (point_id))"
brief=(--rounds 2 --max-rounds 2 --strategy "graph,fused" --sweep "width=4,64")
expect "*fused* -> 0" "$cli" run "my data/normalize-width.json" "${brief[@]}"
expect "*fused* -> 0" "$cli" run "my data/normalize-width.json" "${brief[@]}" --host far
expect "4 4 4 -> 0" sql "select count(*), sum(a.status = 'ok' and b.status = 'ok'), sum(a.kernels = b.kernels and a.rounds = b.rounds)
    from $all a join $all b using (params, strategy, device, threads) where a.session_id = 1 and b.session_id = 2"
expect '*"machine": {"host": "far", "processor":* -> 0' "$cli" show 2 --json
expect "*host*far* -> 0" "$cli" compare 1 2
expect "?* -> 0" ls far/cache/opscope/kernels
expect " -> 0" await is_quiet

# Data files go along, by path and by pattern, and the results are checked there.
mapfile -t readers < <(grep -lE '"(path|pattern)"' "my data"/*.json)
expect " -> 0" test "${#readers[@]}" -ge 2
for workload in "${readers[@]}"; do
    expect "* -> 0" "$cli" run "$workload" --host far --rounds 1 --max-rounds 1 --strategy graph --db files.db
done
mkdir "it's \$(here)" && printf '1\n2\n' >"it's \$(here)/b.csv" && printf '0\n' >"it's \$(here)/a.csv"
cat >order.json <<'END'
{"format": 1, "outputs": ["y"], "nodes": [
    {"id": "files", "op": "data.files", "pattern": "it's*/*.csv"},
    {"id": "rows", "op": "data.flat_map", "inputs": ["files"], "body": {"args": ["file"], "outputs": ["lines"],
        "nodes": [{"id": "lines", "op": "data.csv", "inputs": ["file"], "dtype": "int32"}]}},
    {"id": "all", "op": "data.collect", "inputs": ["rows"]},
    {"id": "y", "op": "expr", "text": "1 // (all[2][0] - 2)"}]}
END
expect "*integer division by zero* -> 1" "$cli" run order.json --host far --strategy graph --db files.db
printf 'def setup(n):\n    return (n,)\ndef run(n):\n    return n\n' >mine.py
expect "*python/mine* -> 0" "$cli" run "my data/square.json" --host far --set n=1 --strategy graph --rounds 1 --function mine.py --db files.db

# A launcher gets its words as they are, once for the whole session.
printf '#!/bin/sh\nprintf "[%%s]" "$1" "$2" >>%s/launched\necho queued >&2\nshift 2\nexec "$@"\n' "$scratch" >launch
chmod +x launch
expect "*far: queued*fused* -> 0" "$cli" run "my data/normalize-width.json" "${brief[@]}" --host far --launcher "$scratch/launch 'a \$(b);' \"'\""
expect "\[a \$(b);\]\['\] -> 0" cat launched
expect '*{"event": "remark", "text": "far: queued"}* -> 0' "$cli" rerun 3 --rounds 1 --events
expect "*fused* -> 0" "$cli" rerun 3 --rounds 1 --here
expect '*"machine": {"processor":* -> 0' "$cli" show 5 --json

# The host keeps its launcher, which is not started for a mistake that can be seen from here.
rm launched
expect "*nonsense* -> 2" "$cli" run "my data/square.json" --host far --strategy nonsense
expect "*it is finished* -> 2" "$cli" resume 3 --host far
expect " -> 1" test -e launched
expect "*using far, through *launch*far: queued* -> 0" "$cli" devices --host far
expect "* -> 0" "$cli" run "my data/square.json" --set n=1 --strategy graph --rounds 1 --host far --launcher '' --db files.db
expect '*"launcher": ""* -> 0' cat data/opscope/hosts.json
expect "*cannot start Opscope on far:*no such partition* -> 1" "$cli" devices --host far --launcher 'echo no such partition'

expect "*cannot start Opscope on far:*no-such-launcher*not found -> 1" "$cli" devices --host far --launcher no-such-launcher
expect "*cannot start Opscope on far:*farewell; the cause -> 1" \
    "$cli" devices --host far --launcher "sh -c 'echo the cause >&2; sleep 1; echo farewell'"
expect "*cannot start Opscope on locked:*Permission denied* -> 1" "$cli" devices --host locked
expect "*on far: there is no device 'cuda:9'* -> 2" "$cli" run "my data/square.json" --host far --device cuda:9
expect "*'-oProxyCommand=x' is no host* -> 2" "$cli" devices --host=-oProxyCommand=x
expect "*--launcher needs --host -> 2" "$cli" devices --launcher srun

# A cut loses no round that was reported.
cat >slow.json <<'END'
{"format": 1, "params": {"n": 1}, "sweep": {"n": [1, 2, 3]}, "outputs": ["y"], "nodes": [
    {"id": "x", "op": "uniform", "shape": ["n"]}, {"id": "y", "op": "sleep", "inputs": ["x"], "us": 100000}]}
END
"$cli" run slow.json --host far --strategy graph --rounds 3 --max-rounds 3 --events >events 2>errors &
await bash -c '(($(grep -c progress events) >= 4))'
cut_connections
code=0 && wait $! || code=$?
expect "*resume 6*the connection to far was lost* -> 0" cat errors
expect "1 interrupted $(grep -c progress events) -> 0" \
    sql "select $code, s.status, sum(rounds) from $all join sessions s using (session_id) where session_id = 6"
expect " -> 0" await is_quiet
expect "*it needs --host far* -> 2" "$cli" resume 6 --here
expect "* -> 0" "$cli" resume 6
expect "finished 9 -> 0" sql "select s.status, sum(rounds) from $all join sessions s using (session_id) where session_id = 6"

# Stopping ends a worker in the middle of a call, however the command line ends.
sed 's/100000/50000000/' slow.json >hanging.json
for signal in TERM KILL; do
    "$cli" run hanging.json --host far --strategy graph --budget 1000 --db files.db 2>/dev/null &
    await remote_processes worker
    kill -s "$signal" $!
    { wait $! || true; } 2>/dev/null
    SECONDS=0
    expect " -> 0" await is_quiet
    expect " -> 0" test "$SECONDS" -lt 40
done

exit "$status"
