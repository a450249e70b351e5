#pragma once

#include "engine/platform/message_channel.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// The file that this process runs. Ask again for each use: the answer changes if the file is replaced.
std::filesystem::path thisProgram();

/// A program that talks in lines on its standard input and output. It never outlives this object, nor the thread
/// that started it, and whatever it started ends with this object too.
class ChildProcess {
public:
    /// Throws RunError.
    ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments);
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    std::int64_t id() const { return m_id; }

    /// Does nothing if the program has ended: readLine() tells of that.
    void writeLine(std::string line) const;
    /// Nothing if the time passes or the program ends first. Throws Interrupted.
    std::optional<std::string> readLine(double timeoutNs);
    /// The program reads the end of its input.
    void closeInput() const;
    /// A paused program gets no processor time.
    void setPaused(bool isPaused) const;
    /// For a program that talks in messages instead of lines.
    MessageChannel channel() const { return MessageChannel(m_socket); }
    bool hasEnded() const { return m_hasEnded; }

    /// Kills it if it still runs, and says how it ended: "exited with status 1", "was ended by signal 9 (Killed)".
    std::string stop();
    /// After stop(): the signal that ended it, or 0.
    int endingSignal() const;

private:
    void kill() noexcept;

    int m_id = 0;
    int m_socket = -1;
    std::string m_received;
    bool m_hasEnded = false;
    std::optional<int> m_waitStatus;
};

} // namespace opscope
