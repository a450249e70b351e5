#include "engine/workload/text_pieces.h"

#include <algorithm>

namespace opscope {
namespace {

/// The first of the two bytes of U+0080 to U+00BF.
constexpr char kLatinLead = '\xC2';

} // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kSpaces = " \t\r\n";
    const std::size_t first = text.find_first_not_of(kSpaces);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpaces) + 1 - first);
}

std::vector<std::string_view> splitAt(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        pieces.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return pieces;
}

bool startsWithControl(std::string_view text) {
    const auto byteAt = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    if (text.size() > 1 && text.front() == kLatinLead) {
        return byteAt(1) >= 0x80 && byteAt(1) < 0xA0;
    }
    return !text.empty() && (byteAt(0) < ' ' || byteAt(0) == 0x7F);
}

std::string withoutControls(std::string_view text, std::string_view standIn, std::string_view kept) {
    std::string safe;
    while (!text.empty()) {
        const bool isReplaced = startsWithControl(text) && kept.find(text.front()) == std::string_view::npos;
        safe += isReplaced ? standIn : text.substr(0, 1);
        text.remove_prefix(isReplaced && text.front() == kLatinLead ? 2 : 1);
    }
    return safe;
}

} // namespace opscope
