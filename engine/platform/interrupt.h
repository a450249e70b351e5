#pragma once

#include <exception>

namespace opscope {

/// The user asked this process to stop.
class Interrupted : public std::exception {
public:
    explicit Interrupted(int signal) : m_signal(signal) {}

    const char* what() const noexcept override { return "interrupted"; }
    /// What a shell reports for a program that this signal ended.
    int exitStatus() const { return 128 + m_signal; }

private:
    int m_signal;
};

/// From now on the first Ctrl-C or SIGTERM does not end the process, but makes the waits below throw Interrupted.
void catchInterrupts();

/// After catchInterrupts(): the other end closing the standard input counts as a SIGTERM, whatever this process is
/// doing.
void interruptWhenInputCloses();

/// Waits until the descriptor can be read, and gives false if the time passes first.
bool waitForInput(int descriptor, double timeoutNs);

/// Waits until the descriptor can be written to, or its other end has closed.
void waitForRoom(int descriptor);

} // namespace opscope
