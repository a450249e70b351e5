#pragma once

#include <optional>
#include <string>

namespace opscope {

/// The lines of a pipe or a socket that it borrows.
class LineReader {
public:
    static constexpr int kStandardInput = 0;

    explicit LineReader(int descriptor = -1) : m_descriptor(descriptor) {}

    /// Nothing if the time passes or the input ends first. Throws Interrupted.
    std::optional<std::string> read(double timeoutNs);
    bool hasEnded() const { return m_hasEnded; }
    /// The lines that have arrived can still be read.
    void end() { m_hasEnded = true; }

private:
    int m_descriptor;
    std::string m_received;
    bool m_hasEnded = false;
};

} // namespace opscope
