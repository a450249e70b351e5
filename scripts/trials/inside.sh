#!/usr/bin/env bash
# The part of a trial that runs as root in the new system.
set -euo pipefail

export DEBIAN_FRONTEND=noninteractive

install_packages() {
    apt-get -qq install --no-install-recommends "$@" >/dev/null
}

# as_user PREFIX
as_user() {
    useradd --create-home someone
    runuser -u someone -- env -i HOME=/home/someone LANG=C.UTF-8 PATH="$1/bin:/usr/bin" /trial/main-job.sh "$1"
}

try_package() {
    install_packages /trial/opscope.deb
    as_user /usr
    apt-get -qq purge opscope >/dev/null
    [[ ! -e /usr/bin/opscope && -f /home/someone/.local/share/opscope/sessions.db ]]
}

try_clone() {
    install_packages git
    git clone --quiet --bare /trial/opscope.git /srv/opscope.git
    git -c advice.detachedHead=false clone --quiet file:///srv/opscope.git /root/opscope
    cd /root/opscope
    export CCACHE_DIR=/trial/ccache CCACHE_MAXSIZE=0

    # The README's two commands. The window stays open until it is ended.
    QT_QPA_PLATFORM=offscreen ./dev run >/tmp/run.log 2>&1 &
    until [[ $(readlink /proc/$!/exe) == */bin/opscope ]]; do
        kill -0 $! || { cat /tmp/run.log && return 1; }
        sleep 1
    done
    sleep 3
    kill $!
    ./dev test

    cmake --install build/release --prefix "/opt/my tools" >/dev/null
    cd /
    rm -rf /root/opscope
    as_user "/opt/my tools"
}

apt-get -qq update
"try_$1"
