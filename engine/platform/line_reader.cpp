#include "engine/platform/line_reader.h"

#include "engine/platform/interrupt.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>

namespace opscope {

std::optional<std::string> LineReader::read(double timeoutNs) {
    const auto start = std::chrono::steady_clock::now();
    std::size_t end = m_received.find('\n');
    while (end == std::string::npos) {
        const std::chrono::duration<double, std::nano> waited = std::chrono::steady_clock::now() - start;
        if (m_hasEnded || !waitForInput(m_descriptor, timeoutNs - waited.count())) {
            return std::nullopt;
        }
        std::array<char, 16384> buffer{};
        const ssize_t size = ::read(m_descriptor, buffer.data(), buffer.size());
        if (size > 0) {
            const std::size_t searched = m_received.size();
            m_received.append(buffer.data(), static_cast<std::size_t>(size));
            end = m_received.find('\n', searched);
        } else {
            m_hasEnded = size == 0 || errno != EINTR;
        }
    }
    std::string line = m_received.substr(0, end);
    m_received.erase(0, end + 1);
    return line;
}

} // namespace opscope
