#pragma once

#include <string>
#include <string_view>
#include <vector>

// The small steps of reading a lesson's text.

namespace opscope::lessons {

/// The trimmed pieces between the separators, without empty ones.
std::vector<std::string> piecesOf(std::string_view text, char separator);
/// Empty ones too.
std::vector<std::string_view> linesOf(std::string_view text);
bool isFence(std::string_view line);
/// Whether the line starts with "- ", "* " or "1. ".
bool startsItem(std::string_view line);

/// So that Markdown shows the text as it is, on one line.
std::string escapedForMarkdown(std::string_view text);
/// Links become their text, and the marks of emphasis, code and escapes go.
std::string plainText(std::string_view markdown);

/// Throws InputError.
[[noreturn]] void failAtLine(int line, std::string_view problem);

} // namespace opscope::lessons
