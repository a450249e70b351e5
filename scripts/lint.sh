#!/usr/bin/env bash
# Runs every static check on the files under the given paths, or on all. `./dev lint` prepares and calls it.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

paths=()
for path in "${@:-$root}"; do
    resolved=$(realpath -e --relative-base="$root" -- "$path") || exit 2
    [[ $resolved != /* ]] || { echo "lint: '$path' is outside the project" >&2 && exit 2; }
    paths+=("./$resolved")
done
cd "$root"

sources=() cpp_files=() shell_files=() python_files=()
while IFS= read -r -d '' file; do
    file=${file#./}
    file=${file#./}
    case $file in
    *.cpp) sources+=("$file") cpp_files+=("$file") ;;
    *.h) cpp_files+=("$file") ;;
    *.sh | dev | .ci/run) shell_files+=("$file") ;;
    *.py) python_files+=("$file") ;;
    esac
done < <(find "${paths[@]}" \( -name build -o -name '.?*' ! -name .ci \) -prune -o -type f -print0 | sort -zu)

# forbid_includes FOLDERS PATTERN REASON
forbid_includes() {
    ! grep -HnE "^\s*#\s*include\s*$2" "${cpp_files[@]}" | grep -E "^($1)/" | sed "s|\$|: $3|" | grep .
}

check_layers() {
    local status=0 one_way="includes point one way: app, views, engine, kernels"
    forbid_includes 'kernels' '["<](engine|views|app|tests)/' "$one_way" || status=1
    forbid_includes 'engine' '["<](views|app|tests)/' "$one_way" || status=1
    forbid_includes 'views' '["<](app|tests)/' "$one_way" || status=1
    forbid_includes 'app' '["<]tests/' "$one_way" || status=1
    forbid_includes 'kernels|engine|app/cli' '["<](Q[A-Zt]|q[a-z]+\.h)' "this layer has no Qt" || status=1
    forbid_includes '[a-z]+' '["<][^">]*\.\./' "write the path from the project's root" || status=1
    return "$status"
}

check_python() {
    # Debian 12 has no ruff, so both tools come from PyPI.
    local tools=(ruff==0.14.0 mypy==1.18.2) venv=$root/build/python-lint
    install_packages python3-venv
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv" || return
    "$venv/bin/pip" install --quiet --disable-pip-version-check "${tools[@]}" &&
        "$venv/bin/ruff" check --no-cache --line-length 120 "$@" &&
        "$venv/bin/ruff" format --no-cache --line-length 120 --check "$@" &&
        "$venv/bin/mypy" --strict --ignore-missing-imports --cache-dir "$venv/cache" "$@"
}

failed=()
# note_failure NAME: every check runs, so that one pass shows all that there is to mend.
note_failure() {
    failed+=("$1")
}

if [[ ${#cpp_files[@]} -gt 0 ]]; then
    clang-format-19 --dry-run --Werror "${cpp_files[@]}" || note_failure "clang-format (mend with clang-format-19 -i)"
    check_layers || note_failure "layering"
fi
[[ ${#shell_files[@]} -eq 0 ]] || shellcheck --external-sources "${shell_files[@]}" || note_failure "shellcheck"
[[ ${#python_files[@]} -eq 0 ]] || check_python "${python_files[@]}" || note_failure "ruff or mypy"
[[ ${#sources[@]} -eq 0 ]] || scripts/tidy.sh "${sources[@]}" || note_failure "clang-tidy"

if [[ ${#failed[@]} -gt 0 ]]; then
    printf 'lint: failed: %s\n' "${failed[@]}" >&2
    exit 1
fi
echo "lint: passed on ${#cpp_files[@]} C++, ${#shell_files[@]} shell and ${#python_files[@]} Python files"
