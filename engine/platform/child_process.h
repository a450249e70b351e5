#pragma once

#include "engine/platform/line_reader.h"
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
    enum class Manner : std::uint8_t {
        /// Apart from the terminal, but with this process's standard error.
        Quiet,
        /// It may ask the user on the terminal, and its standard error is to be read. What it starts may outlive it.
        Asking,
    };

    /// Throws RunError.
    ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
                 Manner manner = Manner::Quiet);
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    std::int64_t id() const { return m_id; }

    /// Does nothing if the program has ended: readLine() tells of that. May throw Interrupted while it waits.
    void write(std::string_view bytes) const;
    void writeLine(const std::string& line) const { write(line + '\n'); }
    /// Nothing if the time passes or the program ends first. Throws Interrupted.
    std::optional<std::string> readLine(double timeoutNs) { return m_output.read(timeoutNs); }
    /// The same for the standard error of an asking program.
    std::optional<std::string> readErrorLine(double timeoutNs) { return m_errors.read(timeoutNs); }
    /// The program reads the end of its input.
    void closeInput() const;
    /// A paused program gets no processor time.
    void setPaused(bool isPaused) const;
    /// For a program that talks in messages instead of lines.
    MessageChannel channel() const { return MessageChannel(m_socket); }
    bool hasEnded() const { return m_output.hasEnded(); }

    /// Kills it if it still runs, and says how it ended: "exited with status 1", "was ended by signal 9 (Killed)".
    std::string stop();
    /// After stop(): the signal that ended it, or 0.
    int endingSignal() const;

private:
    void kill() noexcept;

    int m_id = 0;
    int m_socket = -1;
    int m_errorPipe = -1;
    LineReader m_output;
    LineReader m_errors;
    std::optional<int> m_waitStatus;
};

} // namespace opscope
