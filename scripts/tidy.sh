#!/usr/bin/env bash
# Runs clang-tidy on the given sources and the headers that they include. Call it from the project's root.
#
# A pass is remembered under a hash of all that it depended on: the tool, its settings, the flags, and the contents
# of the source and of every header. The checkout's own path is left out, so that clones share their passes.
set -euo pipefail

tidy=(clang-tidy-22 --quiet -p build/release --extra-arg=-w)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/opscope-lint
database=build/release/compile_commands.json
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$cache"

jq --arg root "$PWD/" 'map(select(.file | ltrimstr($root) | IN($ARGS.positional[]))) | unique_by(.file)' \
    "$database" --args "$@" >"$scratch/commands.json"
unbuilt=$(jq -r --arg root "$PWD/" '$ARGS.positional - map(.file | ltrimstr($root)) | .[]' \
    "$scratch/commands.json" --args "$@")
if [[ -n $unbuilt ]]; then
    printf 'clang-tidy: no target builds these sources:\n%s\n' "$unbuilt" >&2
    exit 1
fi

# A source that cannot be scanned is left without a list of headers. It is checked, but never remembered.
clang-scan-deps-22 -compilation-database "$scratch/commands.json" -format experimental-full \
    -resource-dir-recipe modify-compiler-path >"$scratch/scan.json" || true
jq -j --arg root "$PWD" --slurpfile scan "$scratch/scan.json" '
    ([$scan[]["translation-units"][].commands[0] | {key: .["input-file"], value: .["file-deps"]}] | from_entries) as $read
    | .[]
    | (.file | ltrimstr($root + "/")),
      (.command | split($root) | join(".")),
      ($read[.file] // [] | map(ltrimstr($root + "/")) | unique | join("\n"))
    | . + "\u0000"' "$scratch/commands.json" >"$scratch/sources"

settings=$(
    echo "${tidy[*]}"
    "${tidy[0]}" --version | grep version
    find . -name build -prune -o -name .clang-tidy -print | sort | xargs -d '\n' sha256sum
)
# clang-tidy checks these once with each target's flags, and a precompiled header fits only one.
built_twice=$(jq -r --arg root "$PWD/" 'group_by(.file)[] | select(length > 1)[0].file | ltrimstr($root)' "$database")
pending=()
declare -A sources_with
while IFS= read -r -d '' source && IFS= read -r -d '' command && IFS= read -r -d '' files; do
    stamp=/dev/null
    if [[ -n $files ]]; then
        key=$({ echo "$settings $command" && xargs -d '\n' sha256sum <<<"$files"; } | sha256sum)
        stamp=$cache/${key%% *}
    fi
    if [[ -f $stamp ]]; then
        touch "$stamp"
    else
        flags=${command#* }
        flags=${flags%% -o *}
        ! grep -qxF "$source" <<<"$built_twice" || flags=$source
        pending+=("$source" "$stamp" "$scratch/$(sha256sum <<<"$flags" | cut -c1-16).pch")
        sources_with[${pending[-1]}]+=" $source"
    fi
done <"$scratch/sources"
find "$cache" -type f -mtime +30 -delete

echo "clang-tidy: checking $((${#pending[@]} / 3)) of $# sources; the others passed before"
[[ ${#pending[@]} -gt 0 ]] || exit 0

# Parsing the libraries' headers is most of the work, so sources with the same flags share that.
for header in "${!sources_with[@]}"; do
    read -r -a sources <<<"${sources_with[$header]}"
    [[ ${#sources[@]} -ge 6 ]] || continue
    jq -r --arg file "$PWD/${sources[0]}" '.[] | select(.file == $file).command | sub("^[^ ]* "; "") | sub(" -o .*"; "")' \
        "$scratch/commands.json" |
        xargs clang++-22 -w -x c++-header -fpch-instantiate-templates scripts/tidy_libraries.h -o "$header"
done

# check_source COMMAND... SOURCE STAMP HEADER. Findings are printed in one piece, since several checks run at once.
check_source() {
    local findings source=${*:$#-2:1} stamp=${*:$#-1:1} header=${!#} options=()
    [[ ! -f $header ]] || options=(--extra-arg=-include-pch "--extra-arg=$header")
    if ! findings=$("${@:1:$#-3}" "${options[@]}" "$source" 2>&1); then
        printf '%s\n' "$findings"
        return 1
    fi
    : >"$stamp"
}
export -f check_source
printf '%s\0' "${pending[@]}" |
    xargs -0 -n 3 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" bash -c 'check_source "$@"' check "${tidy[@]}"
