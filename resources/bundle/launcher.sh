#!/bin/sh
# Starts opscope-cli with the libraries beside it. They are named to the loader and not in the environment, so the
# programs that it starts, such as cc, keep the system's.
set -eu

launcher=$(readlink -f -- "$0")
top=${launcher%/*/*}
program=$top/libexec/opscope-cli
system_loader=@SYSTEM_LOADER@
user_path=${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

case $top in
*[:\;\$]*)
    echo "opscope-cli: the loader cannot search a folder with ':', ';' or '\$' in its path; move $top" >&2
    exit 2
    ;;
esac

# The system's glibc and libstdc++ come first if they are new enough, as its GPU drivers may need theirs.
if [ -z "${OPSCOPE_RUNTIME:-}" ]; then
    OPSCOPE_RUNTIME=bundled
    if "$system_loader" --library-path "$top/lib$user_path" "$program" --version >/dev/null 2>&1; then
        OPSCOPE_RUNTIME=system
    fi
fi

# To the system the running program is the loader, so workers have to be started through this script.
export OPSCOPE_RUNTIME OPSCOPE_LAUNCHER="$launcher"
case $OPSCOPE_RUNTIME in
system) exec "$system_loader" --library-path "$top/lib$user_path" "$program" "$@" ;;
bundled) exec "$top/lib/runtime/ld.so" --library-path "$top/lib/runtime:$top/lib$user_path" "$program" "$@" ;;
*)
    echo "opscope-cli: OPSCOPE_RUNTIME is '$OPSCOPE_RUNTIME'; set it to system or bundled, or unset it" >&2
    exit 2
    ;;
esac
