# shellcheck shell=bash
# An sshd on loopback that lets in one key, and an `ssh` on PATH that knows it as the host `far`. The host `locked` is
# the same without the key. Nothing of the user's own configuration is read or changed.

sshd_process=""

# start_sshd SSHD FOLDER. Logins get their own cache and temporary folder under FOLDER/far, and the caller's
# options for the sanitizers.
start_sshd() {
    local top=$2/far port options="\"ASAN_OPTIONS=${ASAN_OPTIONS:-}\" \"LSAN_OPTIONS=${LSAN_OPTIONS:-}\""
    mkdir -p "$top"/{bin,cache,data,tmp}
    ssh-keygen -q -t ed25519 -N "" -f "$top/host_key"
    ssh-keygen -q -t ed25519 -N "" -f "$top/user_key"
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    cat >"$top/sshd_config" <<END
ListenAddress 127.0.0.1:$port
HostKey $top/host_key
AuthorizedKeysFile $top/user_key.pub
AuthenticationMethods publickey
StrictModes no
UsePAM $( ((EUID == 0)) && echo yes || echo no)
PidFile $top/pid
SetEnv XDG_CACHE_HOME=$top/cache XDG_DATA_HOME=$top/data TMPDIR=$top/tmp $options
ForceCommand printf 'Welcome\nno line break'; eval "\$SSH_ORIGINAL_COMMAND"
END
    echo "[127.0.0.1]:$port $(cat "$top/host_key.pub")" >"$top/known_hosts"
    cat >"$top/ssh_config" <<END
Host far
    IdentityFile $top/user_key
Host locked
    IdentityFile $top/host_key
Host *
    HostName 127.0.0.1
    Port $port
    IdentitiesOnly yes
    BatchMode yes
    UserKnownHostsFile $top/known_hosts
END
    printf '#!/bin/sh\nexec %s -F %s "$@"\n' "$(command -v ssh)" "$top/ssh_config" >"$top/bin/ssh"
    chmod +x "$top/bin/ssh"
    PATH=$top/bin:$PATH
    ((EUID != 0)) || mkdir -p /run/sshd
    "$1" -f "$top/sshd_config" -E "$top/log"
    until [[ -s $top/pid ]]; do
        sleep 0.05
    done
    sshd_process=$(<"$top/pid")
}

# Kills the server's end of each connection, and nothing that it started.
cut_connections() {
    local process
    for process in $(pgrep -P "$sshd_process"); do
        pkill -KILL -P "$process" '^sshd' || true
        kill -KILL "$process" 2>/dev/null || true
    done
}

stop_sshd() {
    [[ -z $sshd_process ]] || kill "$sshd_process"
}
