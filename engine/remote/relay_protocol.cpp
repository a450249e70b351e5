#include "engine/remote/relay_protocol.h"

namespace opscope::relay {
namespace {

/// Each of the first is written as a backslash and its partner in the second.
constexpr std::string_view kSpecial = "\\\t\n";
constexpr std::string_view kSpelt = "\\tn";

} // namespace

std::string joinFields(std::span<const std::string> fields) {
    std::string line;
    for (const std::string& field : fields) {
        if (&field != fields.data()) {
            line += '\t';
        }
        for (const char letter : field) {
            if (letter == '\\' || letter == '\t' || letter == '\n') {
                line += {'\\', kSpelt[kSpecial.find(letter)]};
            } else {
                line += letter;
            }
        }
    }
    return line;
}

Fields splitFields(std::string_view line) {
    Fields fields(1);
    for (std::size_t index = 0; index < line.size(); ++index) {
        const bool isEscape = line[index] == '\\' && index + 1 < line.size();
        if (const std::size_t spelt = isEscape ? kSpelt.find(line[index + 1]) : std::string_view::npos;
            spelt != std::string_view::npos) {
            fields.back() += kSpecial[spelt];
            ++index;
        } else if (line[index] == '\t') {
            fields.emplace_back();
        } else {
            fields.back() += line[index];
        }
    }
    return fields;
}

} // namespace opscope::relay
