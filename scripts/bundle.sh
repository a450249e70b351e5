#!/usr/bin/env bash
# bundle.sh PROGRAM ARCHIVE packs opscope-cli with all that it needs on another machine. `./dev bundle` calls it.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
program=${1:?the path of opscope-cli} archive=${2:?the path of the archive to write}
most_bytes=50000000
# These leave code in the program, but no library.
built_in_packages=(libcli11-dev nlohmann-json3-dev opencl-c-headers)

fail() {
    echo "bundle: $1" >&2
    exit 1
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
top=$scratch/opscope
mkdir -p "$top"/{examples/devices,peers,docs,licenses/common}

# dpkg knows a file by only one of its paths under /lib and /usr/lib.
package_of() {
    local file
    file=$(readlink -f "$1")
    { dpkg-query --search "$file" 2>/dev/null || dpkg-query --search "${file#/usr}"; } | head -n 1 | cut -d : -f 1
}

add_license() {
    [[ ! -e $top/licenses/$1.txt ]] || return 0
    cp "/usr/share/doc/$1/copyright" "$top/licenses/$1.txt"
    # shellcheck disable=SC2016  # dpkg-query expands these.
    dpkg-query --show --showformat='${Package}: ${source:Package} ${source:Version}\n' \
        "$1" | head -n 1 >>"$top/licenses/SOURCES.txt"
}

# The program knows what it needs, since it also packs itself for `run --host`.
add_libraries() {
    local link file package
    env -u LD_LIBRARY_PATH "$program" link-bundle "$top"
    rm "$top/libexec/opscope-cli"
    while IFS= read -r -d '' link; do
        file=$(readlink -f "$link")
        package=$(package_of "$file") || fail "$file is from no Debian package, so its licence is unknown"
        cp --remove-destination "$file" "$link"
        add_license "$package"
    done < <(find "$top/lib" -type l -print0 | sort -z)
}

command -v dpkg-query >/dev/null || fail "it needs a Debian system, whose packages say what each library's licence is"
echo "The libraries are Debian's, unchanged. Each can be replaced by another build. Their source packages:" \
    >"$top/licenses/SOURCES.txt"
add_libraries
for package in "${built_in_packages[@]}"; do
    add_license "$package"
done
echo "With CUDA support, the program holds NVTX. Copyright NVIDIA Corporation & Affiliates; Apache-2.0 WITH LLVM-exception." \
    >"$top/licenses/nvtx.txt"
cp /usr/share/common-licenses/{Apache-2.0,BSD,GPL-2,GPL-3,LGPL-2.1,LGPL-3} "$top/licenses/common"

strip -o "$top/libexec/opscope-cli" "$program"
cp "$root"/scripts/bundle/{try-device.sh,compare-peers.sh,README.md} "$root/LICENSE" "$top"
cp "$root"/scripts/bundle/peers/*.{py,json} "$top/peers"
cp -r "$root"/resources/examples/* "$top/examples"
grep -o '"[a-z0-9-]*", "Devices"' "$root/engine/workload/examples.cpp" | cut -d '"' -f 2 |
    xargs -I KEY mv "$top/examples/KEY.json" "$top/examples/devices" || fail "no example is listed under Devices"
cp "$root"/docs/*.md "$top/docs"
chmod +x "$top/bin/opscope-cli" "$top"/{try-device.sh,compare-peers.sh}

tar --create --gzip --file "$scratch/archive" --sort=name --owner=0 --group=0 --mode=u+w,go=rX -C "$scratch" opscope
bytes=$(stat --format=%s "$scratch/archive")
((bytes < most_bytes)) || fail "the archive has $bytes bytes, and should have fewer than $most_bytes"
mv "$scratch/archive" "$archive"
echo "$archive ($((bytes / 1000000)) MB)"
