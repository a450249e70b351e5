#include "engine/platform/process_identity.h"

#include <unistd.h>

#include <charconv>
#include <fstream>
#include <sstream>

namespace opscope {
namespace {

std::string firstLine(const std::string& path) {
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    return line;
}

/// "ID/START/BOOT", or nothing if no such process runs.
std::string identityOf(pid_t process) {
    const std::string status = firstLine("/proc/" + std::to_string(process) + "/stat");
    // The second field is the program's name in parentheses, and may itself hold spaces and parentheses.
    const std::size_t nameEnd = status.rfind(')');
    if (nameEnd == std::string::npos) {
        return {};
    }
    std::istringstream fields(status.substr(nameEnd + 1));
    std::string field;
    fields >> field;
    if (field == "Z" || field == "X") {
        return {};
    }
    constexpr int kStateField = 3;
    constexpr int kStartTimeField = 22;
    for (int i = kStateField; i < kStartTimeField; ++i) {
        fields >> field;
    }
    return std::to_string(process) + "/" + field + "/" + firstLine("/proc/sys/kernel/random/boot_id");
}

} // namespace

std::string processIdentity() {
    return identityOf(getpid());
}

bool isProcessAlive(std::string_view identity) {
    pid_t process = 0;
    std::from_chars(identity.data(), identity.data() + identity.size(), process);
    return process > 0 && identityOf(process) == identity;
}

} // namespace opscope
