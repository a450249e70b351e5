#include "engine/workload/workload.h"

#include "engine/workload/source_text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace opscope {

std::optional<Reference> parseReference(std::string_view text) {
    const std::size_t dot = text.find('.');
    Reference reference{.name = std::string(text.substr(0, dot))};
    if (!isValidName(reference.name)) {
        return std::nullopt;
    }
    if (dot == std::string_view::npos) {
        return reference;
    }
    const std::string_view digits = text.substr(dot + 1);
    if (!std::ranges::all_of(digits, isDigit) ||
        std::from_chars(digits.data(), digits.data() + digits.size(), reference.output).ec != std::errc()) {
        return std::nullopt;
    }
    return reference;
}

bool isValidName(std::string_view text) {
    constexpr std::array<std::string_view, 5> kKeywords{"true", "false", "and", "or", "not"};
    return !text.empty() && isNameStart(text.front()) && std::ranges::all_of(text, isNamePart) &&
           std::ranges::find(kKeywords, text) == kKeywords.end();
}

std::string nodePath(std::string_view graphPath, std::string_view id) {
    return graphPath.empty() ? std::string(id) : std::string(graphPath).append("/").append(id);
}

std::string bodyPath(std::string_view ownerPath, std::string_view role) {
    return role == "body" || role.empty() ? std::string(ownerPath) : nodePath(ownerPath, role);
}

} // namespace opscope
