#include "engine/workload/source_text.h"

#include "engine/workload/text_pieces.h"
#include "engine/workload/utf8.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {

TextPosition positionAt(std::string_view text, std::size_t offset) {
    TextPosition position;
    for (const char c : text.substr(0, offset)) {
        if (c == '\n') {
            position = {.line = position.line + 1, .column = 1};
        } else if (!isContinuation(c)) {
            ++position.column;
        }
    }
    return position;
}

std::string decodeText(std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) {
        return std::string(bytes.substr(3));
    }
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        return fromUtf16(bytes.substr(2), bytes[0] == '\xFE');
    }
    // Without a mark, UTF-16 shows in the zero byte of its first character, which in JSON is ASCII.
    if (bytes.size() >= 2 && bytes.size() % 2 == 0 && (bytes[0] == '\0') != (bytes[1] == '\0')) {
        return fromUtf16(bytes, bytes[0] == '\0');
    }
    return std::string(bytes);
}

std::string quoteForMessage(std::string_view text) {
    constexpr std::size_t kMaxShownBytes = 60;
    std::string shown = "'";
    while (!text.empty() && shown.size() <= kMaxShownBytes) {
        const std::size_t length = startsWithControl(text) ? 0 : characterLength(text);
        if (length == 0) {
            shown += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[0]));
        } else {
            shown += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return shown + (text.empty() ? "'" : "...'");
}

} // namespace opscope
