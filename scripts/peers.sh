#!/usr/bin/env bash
# Makes FOLDER a Python environment with the five frameworks for the processor, unless it is one already.
set -euo pipefail

folder=$1
# NumPy's version is the newest that this TensorFlow takes.
packages=(tensorflow-cpu==2.19.1 jax==0.6.2 jaxlib==0.6.2 pipefunc==0.93.1 numpy==2.1.3)
torch_version=2.9.1

wanted="${packages[*]} torch==$torch_version"
[[ $(cat "$folder/opscope-peers" 2>/dev/null) != "$wanted" ]] || exit 0
echo "dev: installing $wanted into $folder" >&2
rm -rf -- "$folder"

if conda=$(type -P micromamba || type -P mamba || type -P conda); then
    "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
        python=3.12 pip numpy=2.1.3 "pytorch-cpu=$torch_version=cpu_generic*" >&2
else
    echo "dev: there is no micromamba, mamba or conda, so PyTorch comes from PyPI, with gigabytes of CUDA" >&2
    python3 -m venv "$folder"
    packages+=("torch==$torch_version")
fi
"$folder/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action ignore "${packages[@]}" >&2
echo "$wanted" >"$folder/opscope-peers"
