#include "engine/lessons/words.h"

#include "engine/errors.h"
#include "engine/workload/source_text.h"
#include "engine/workload/text_pieces.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::lessons {
namespace {

constexpr std::string_view kMarkdownSigns = "\\`*_[]<>|#!&~";

} // namespace

std::vector<std::string> piecesOf(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    for (const std::string_view piece : splitAt(text, separator)) {
        if (!trimmed(piece).empty()) {
            pieces.emplace_back(trimmed(piece));
        }
    }
    return pieces;
}

std::vector<std::string_view> linesOf(std::string_view text) {
    return splitAt(text, '\n');
}

bool isFence(std::string_view line) {
    return trimmed(line).starts_with("```");
}

bool startsItem(std::string_view line) {
    const std::size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
    return digits > 0 ? line.substr(digits).starts_with(". ") : line.starts_with("- ") || line.starts_with("* ");
}

std::string escapedForMarkdown(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (kMarkdownSigns.find(letter) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return escaped;
}

std::string plainText(std::string_view markdown) {
    std::string plain;
    bool isCode = false;
    for (std::size_t at = 0; at < markdown.size(); ++at) {
        const char letter = markdown[at];
        const std::string_view rest = markdown.substr(at);
        if (letter == '`') {
            isCode = !isCode;
            continue;
        }
        if (isCode) {
            plain += letter;
            continue;
        }
        if (letter == '\\' && rest.size() > 1 && !isNamePart(rest[1] == '_' ? '-' : rest[1])) {
            plain += markdown[++at];
        } else if (rest.starts_with("](") && rest.find(')') != std::string_view::npos) {
            at += rest.find(')');
        } else if (rest.starts_with("**")) {
            ++at;
        } else if (letter != '[' || !rest.substr(std::min(rest.find(']'), rest.size())).starts_with("](")) {
            plain += letter;
        }
    }
    return plain;
}

void failAtLine(int line, std::string_view problem) {
    throw InputError(fmt::format("line {}: {}", line, problem));
}

} // namespace opscope::lessons
