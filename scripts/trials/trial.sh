#!/usr/bin/env bash
# trial.sh package DEB | clone: tries Opscope in a new Debian 12 root. `./dev trial` calls it as root.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
checkout=$(dirname "$(dirname "$here")")
base=$checkout/build/trials/base.tar
kind=$1

if [[ ! -f $base ]]; then
    mkdir -p "$(dirname "$base")"
    rm -rf --one-file-system "$base.new"
    debootstrap --variant=minbase bookworm "$base.new" ${OPSCOPE_MIRROR:+"$OPSCOPE_MIRROR"} >&2
    tar --create --file "$base.part" --directory "$base.new" .
    mv "$base.part" "$base"
    rm -rf --one-file-system "$base.new"
fi

top=$(mktemp -d "$checkout/build/trials/root.XXXXXX")
trap 'rm -rf --one-file-system "$top"' EXIT
tar --extract --file "$base" --directory "$top"
cp --dereference /etc/resolv.conf /etc/hosts "$top/etc"
printf '#!/bin/sh\nexit 101\n' >"$top/usr/sbin/policy-rc.d"
chmod 755 "$top" "$top/usr/sbin/policy-rc.d"
# The root is thrown away, so nothing in it needs to reach the disk.
echo force-unsafe-io >"$top/etc/dpkg/dpkg.cfg.d/trial"
install -D -m 755 -t "$top/trial" "$here/inside.sh" "$here/main-job.sh"
mkdir "$top/trial/ccache"
case $kind in
package) cp "$2" "$top/trial/opscope.deb" ;;
clone) git -C "$checkout" bundle create --quiet "$top/trial/opscope.git" HEAD ;;
esac

# The mounts and all processes end with the namespaces. ccache goes by the contents of the compiler's inputs, so sharing
# its folder saves time and hides no missing package.
# shellcheck disable=SC2016  # The inner shell expands these.
unshare --mount --pid --fork bash -ec '
    mount -t proc proc "$1/proc"
    mount --rbind /dev "$1/dev"
    mount --rbind /sys "$1/sys"
    [[ ! -d $3 ]] || mount --bind "$3" "$1/trial/ccache"
    exec chroot "$1" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin /trial/inside.sh "$2"' \
    trial "$top" "$kind" "$(ccache --get-config cache_dir 2>/dev/null || true)"
echo "trial: $kind passed"
