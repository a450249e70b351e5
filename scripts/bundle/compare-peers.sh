#!/usr/bin/env bash
# Compares Opscope with PyTorch and JAX on one device. This only finds a Python for peers/compare_peers.py.
set -uo pipefail

top=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")

chosen="" previous=""
for word; do
    [[ $previous != --python ]] || chosen=$word
    [[ $word != --python=* ]] || chosen=${word#*=}
    previous=$word
done

# Any of them will do here: opscope-cli chooses the one that runs the frameworks.
for python in "$chosen" "${chosen:+$chosen/bin/python}" "${VIRTUAL_ENV:+$VIRTUAL_ENV/bin/python}" \
    "${CONDA_PREFIX:+$CONDA_PREFIX/bin/python}" python3 python; do
    if [[ $("$python" -c 'import sys; print(sys.version_info >= (3, 9))' 2>/dev/null </dev/null) == True ]]; then
        exec "$python" -u "$top/peers/compare_peers.py" "$@"
    fi
done
echo "Launch cost, graph replay and fused bandwidth: not measured, because there is no Python 3.9 or later;" \
    "name one with --python"
