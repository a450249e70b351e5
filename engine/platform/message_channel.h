#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Whole messages of any size, over a socket that it borrows.
class MessageChannel {
public:
    explicit MessageChannel(int socket) : m_socket(socket) {}

    /// Both wait until the message has passed, and give false if the other end has gone.
    bool send(std::string_view message) const;
    bool receive(std::string& message) const;

    /// The positions of the channels that have a message or have been closed. None if the time passes first.
    static std::vector<std::size_t> waitForAny(std::span<const MessageChannel> channels, int timeoutMs);

private:
    bool receiveBytes(char* to, std::size_t size) const;

    int m_socket;
};

/// In a program that a ChildProcess started: takes its socket off the standard streams. From now on the program ends
/// at once when the parent's process does, however that ends, but no longer with the thread that started it.
MessageChannel connectToParent();

} // namespace opscope
