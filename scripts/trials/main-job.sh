#!/usr/bin/env bash
# What an ordinary user does with the Opscope that is installed under the given prefix.
set -euo pipefail
trap 'echo "trial: failed: $BASH_COMMAND" >&2' ERR

share=$1/share
mkdir "$HOME/any folder"
cd "$HOME/any folder"

opscope --version
opscope-cli run "$share/opscope/examples/normalize-rows.json" --sweep n=4,1024 --rounds 2 --name rows --json >rows.json
# Five strategies at two sizes, so fused found a compiler.
[[ $(grep -o '"status": "ok"' rows.json | wc -l) -eq 10 ]]
echo '{"format": 1, "outputs": ["y"], "nodes": [
    {"id": "x", "op": "uniform", "shape": [99]}, {"id": "y", "op": "expr", "text": "tanh(x) * 2.0"}]}' >maths.json
opscope-cli eval maths.json --strategy fused --head 1
opscope --session rows --export plot.png
opscope-cli export rows -o report.html
[[ $(stat --format=%s plot.png) -gt 10000 ]]
grep -q '<svg\|data:image' report.html

status=0
QT_QPA_PLATFORM=offscreen timeout 3 opscope --session rows || status=$?
((status == 124))

for program in opscope opscope-cli; do
    [[ $(zcat "$share/man/man1/$program.1.gz") == *'\-\-version'* ]]
done
[[ -f $share/applications/opscope.desktop && -f $share/mime/packages/opscope.xml ]]
[[ -f $share/icons/hicolor/scalable/apps/opscope.svg ]]

# shellcheck source=resources/desktop/completion.sh
source "$share/bash-completion/completions/opscope-cli"
COMP_WORDS=(opscope-cli run --lau) COMP_CWORD=2
_opscope opscope-cli --lau run
[[ ${COMPREPLY[*]} == --launcher ]]
