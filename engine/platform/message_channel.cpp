#include "engine/platform/message_channel.h"

#include "engine/errors.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

namespace opscope {
namespace {

using Header = std::array<char, sizeof(std::size_t)>;

[[noreturn]] void endWhenClosed(int socket) {
    pollfd parent{socket, POLLRDHUP, 0};
    while (poll(&parent, 1, -1) < 0 && errno == EINTR) {
    }
    kill(-getpid(), SIGKILL); // Its group may hold a compiler.
    _exit(1);
}

} // namespace

bool MessageChannel::send(std::string_view message) const {
    auto header = std::bit_cast<Header>(message.size());
    std::array<iovec, 2> parts{{{header.data(), header.size()}, {const_cast<char*>(message.data()), message.size()}}};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        const msghdr whole{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
        const ssize_t sent = sendmsg(m_socket, &whole, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        auto left = static_cast<std::size_t>(std::max<ssize_t>(sent, 0));
        for (iovec& part : parts) {
            const std::size_t done = std::min(left, part.iov_len);
            part = {static_cast<char*>(part.iov_base) + done, part.iov_len - done};
            left -= done;
        }
    }
    return true;
}

bool MessageChannel::receive(std::string& message) const {
    Header header{};
    if (!receiveBytes(header.data(), header.size())) {
        return false;
    }
    message.resize(std::bit_cast<std::size_t>(header));
    return receiveBytes(message.data(), message.size());
}

bool MessageChannel::receiveBytes(char* to, std::size_t size) const {
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = recv(m_socket, to + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }
    return true;
}

std::vector<std::size_t> MessageChannel::waitForAny(std::span<const MessageChannel> channels, int timeoutMs) {
    std::vector<pollfd> sources;
    sources.reserve(channels.size());
    for (const MessageChannel& channel : channels) {
        sources.push_back({channel.m_socket, POLLIN, 0});
    }
    if (poll(sources.data(), sources.size(), timeoutMs) < 0 && errno != EINTR) {
        throw RunError("cannot wait for a process: " + std::generic_category().message(errno));
    }
    std::vector<std::size_t> ready;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        if (sources[index].revents != 0) {
            ready.push_back(index);
        }
    }
    return ready;
}

MessageChannel connectToParent() {
    const int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    // Stray output must not pass for a message, nor a program that this one starts keep the socket open.
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (socket < 0 || nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(nothing, STDOUT_FILENO) < 0) {
        throw RunError("cannot reach the parent process: " + std::generic_category().message(errno));
    }
    close(nothing);
    std::thread(endWhenClosed, socket).detach();
    prctl(PR_SET_PDEATHSIG, 0);
    return MessageChannel(socket);
}

} // namespace opscope
