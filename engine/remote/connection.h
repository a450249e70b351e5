#pragma once

#include "engine/errors.h"
#include "engine/platform/child_process.h"
#include "engine/remote/hosts.h"
#include "engine/remote/relay_protocol.h"

#include <deque>
#include <functional>

namespace opscope {

class ConnectionLost : public RunError {
public:
    using RunError::RunError;
};

/// Hears of what takes time, and of what ssh, the launcher and the workers say.
using RemoteListener = std::function<void(const std::string&)>;

/// One run of the user's ssh, with a relay at its other end.
class Connection {
public:
    /// Copies the bundle over if the host lacks it, and waits for as long as the launcher does. Throws an Error.
    Connection(const RemoteHost& host, RemoteListener listener);
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    /// Gives the results. Throws ConnectionLost, Interrupted, or the error that the relay met.
    relay::Fields ask(std::string_view verb, relay::Fields arguments = {});

private:
    relay::Fields receive();
    void passOnRemarks();

    std::string m_name;
    RemoteListener m_listener;
    ChildProcess m_ssh;
    std::deque<std::string> m_lastRemarks;
    bool m_isReady = false;
};

} // namespace opscope
