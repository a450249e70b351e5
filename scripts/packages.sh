# shellcheck shell=bash disable=SC2034  # The scripts that source this file use the lists.
# What Opscope needs from the system, by the names of Debian 12.

# gcc is also the `cc` that the fused strategy calls at run time.
build_packages=(
    g++ gcc cmake ninja-build pkg-config ccache mold
    libfmt-dev nlohmann-json3-dev libcli11-dev libsqlite3-dev libhwy-dev libtbb-dev libopenblas-dev opencl-c-headers
    zlib1g-dev qt6-base-dev qt6-svg-dev libgl-dev libqcustomplot-dev
)
# PoCL is an OpenCL device that runs on the processor, so that every machine has an accelerator to try.
device_packages=(ocl-icd-libopencl1 pocl-opencl-icd)
display_packages=(qt6-qpa-plugins fonts-inter fonts-dejavu-core)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev python3 openssh-client locales)
# Installing this starts a server, so only .ci/run does. Without it the tests of `run --host` are skipped.
ssh_server_packages=(openssh-server)
packaging_packages=(dpkg-dev file)
fuzz_packages=(clang-22 libclang-rt-22-dev llvm-22)
lint_packages=(clang-format-19 clang-tidy-22 clang-tools-22 jq shellcheck)

is_debian_12() {
    grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release
}

is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null
}

# list_packages HEADING PACKAGE...
list_packages() {
    printf 'dev: %s\n' "$1" >&2
    printf '%s\n' "${*:2}" | fold -s -w 100 | sed 's/^/    /' >&2
}

# Installs those of the given packages that are missing. Where there is no apt, it lists them and goes on.
install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        list_packages "this system has no apt. Install its equivalents of these Debian packages, if you have not:" "$@"
        return
    fi

    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0
    if [[ -n ${OPSCOPE_NO_INSTALL:-} ]]; then
        list_packages "going on without these packages, since OPSCOPE_NO_INSTALL is set:" "${missing[@]}"
        return
    fi

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
    if [[ $(id -u) -ne 0 ]]; then
        if ! command -v sudo >/dev/null; then
            list_packages "you are not root and there is no sudo. Have root run 'apt-get install' for:" "${missing[@]}"
            exit 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    list_packages "installing missing packages with apt-get:" "${missing[@]}"
    # One broken source in the user's list fails the update, but seldom the install.
    "${apt[@]}" update >&2 || true
    if ! "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2; then
        list_packages "apt-get failed. Install these or their equivalents, then set OPSCOPE_NO_INSTALL=1:" "${missing[@]}"
        exit 1
    fi
}
