#include "engine/workload/json_diagnosis.h"

#include "engine/workload/source_text.h"
#include "engine/workload/utf8.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace opscope {
namespace {

std::size_t skipSpace(std::string_view text, std::size_t offset) {
    return std::min(text.find_first_not_of(kJsonSpace, offset), text.size());
}

/// The word or number at the offset, or else the one character there.
std::string_view wordAt(std::string_view text, std::size_t offset) {
    const std::string_view rest = text.substr(offset);
    const auto* end =
        std::ranges::find_if_not(rest, [](char c) { return isNamePart(c) || c == '.' || c == '+' || c == '-'; });
    const auto length = static_cast<std::size_t>(end - rest.begin());
    return rest.substr(0, std::max<std::size_t>({length, characterLength(rest), 1}));
}

std::string describeOpenBracket(const JsonParserState& state) {
    const auto [line, column] = positionAt(state.text, state.openBracket);
    return fmt::format("the '{}' at line {}, column {}", state.text[state.openBracket], line, column);
}

char closingBracket(const JsonParserState& state) {
    return state.text[state.openBracket] == '[' ? ']' : '}';
}

/// Slips that are the same wherever they stand.
std::optional<JsonFault> diagnoseAnywhere(const JsonParserState& state, std::size_t at) {
    const std::string_view rest = state.text.substr(at);
    if (rest.empty() && state.expected == JsonExpectation::Root) {
        return JsonFault{at, "there is nothing to read; expected JSON"};
    }
    if (rest.empty()) {
        return JsonFault{at, fmt::format("the text ends before {} is closed; it may have been cut short, or a '{}' is "
                                         "missing",
                                         describeOpenBracket(state), closingBracket(state))};
    }
    if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#')) {
        return JsonFault{at, R"(JSON has no comments; put the remark under "notes" or a key that starts with "x_")"};
    }
    if (rest.starts_with('\'') || rest.starts_with("\u201C") || rest.starts_with("\u2018")) {
        return JsonFault{at, "JSON needs straight double quotes (\") round keys and text"};
    }
    return std::nullopt;
}

JsonFault diagnoseString(const JsonParserState& state, std::size_t start) {
    const std::size_t at = state.bytesRead - 1;
    const char last = state.text[at];
    if (last == '\n' || last == '\r' || state.text.find('"', start + 1) == std::string_view::npos) {
        return {start, "this text has no closing quote on its line; add one, or write a line break as \\n"};
    }
    for (std::size_t offset = start; offset <= at; offset += characterLength(state.text.substr(offset))) {
        if (characterLength(state.text.substr(offset)) == 0) {
            return {offset, "this is not UTF-8; save the file in that encoding"};
        }
    }
    if (static_cast<unsigned char>(last) < ' ') {
        return {at, fmt::format("a control character cannot stand in text; write it as \\u{:04x}", +last)};
    }
    const std::size_t backslash = state.text.rfind('\\', at);
    return {backslash == std::string_view::npos || backslash < start ? start : backslash,
            "this is not an escape that JSON knows; write a backslash as \\\\"};
}

JsonFault diagnoseValue(const JsonParserState& state, std::size_t at) {
    if (state.text[at] == '"') {
        return diagnoseString(state, at);
    }
    const std::string_view word = wordAt(state.text, at);
    const std::string shown = quoteForMessage(word);
    if (state.expected == JsonExpectation::Root) {
        return {at, fmt::format("this is not JSON: expected '{{', found {}; is it the right file?", shown)};
    }
    if (word == "True" || word == "False" || word == "None") {
        return {at, fmt::format("{} is Python's spelling; JSON has true, false and null", shown)};
    }
    if (word == "NaN" || word.ends_with("Infinity")) {
        return {at, fmt::format("JSON has no {}; compute it in an expression, such as sqrt(-1.0) or 1e999", shown)};
    }
    if (isNameStart(word[0])) {
        return {at, fmt::format("{} needs double quotes round it", shown)};
    }
    if (isDigit(word[0]) || word[0] == '-' || word[0] == '+' || word[0] == '.') {
        return {at, fmt::format("{} is not a number that JSON can hold; write one such as 5, -0.5 or 1e-6, below 1e308",
                                shown)};
    }
    return {at, fmt::format("expected a value, found {}", shown)};
}

JsonFault diagnoseKey(const JsonParserState& state, std::size_t at) {
    if (state.text[at] == '"') {
        return diagnoseString(state, at);
    }
    return {at, fmt::format("expected a key in double quotes, found {}", quoteForMessage(wordAt(state.text, at)))};
}

JsonFault diagnoseMissingComma(const JsonParserState& state, std::size_t at) {
    const char found = state.text[at];
    const std::string shown = quoteForMessage(wordAt(state.text, at));
    if (found == ']' || found == '}' || (found == ':' && closingBracket(state) == ']')) {
        return {at, fmt::format("found {}, but {} is still open; close it with '{}'", shown, describeOpenBracket(state),
                                closingBracket(state))};
    }
    if (found == '"' || found == '{' || found == '[' || at > state.lastTokenEnd) {
        return {at, fmt::format("expected ',' or '{}' before {}; is a comma missing?", closingBracket(state), shown)};
    }
    return {at, fmt::format("expected ',' or '{}', found {}; an expression goes in double quotes, and a quote inside "
                            "text is written \\\"",
                            closingBracket(state), shown)};
}

} // namespace

JsonFault diagnoseJson(const JsonParserState& state) {
    using enum JsonExpectation;
    const std::string_view text = state.text;
    std::size_t at = skipSpace(text, state.lastTokenEnd);
    if (const auto fault = diagnoseAnywhere(state, at)) {
        return *fault;
    }
    if (state.expected == End) {
        return {at, fmt::format("found {} after the end of the JSON; take it out, or look for a '}}' too many above",
                                quoteForMessage(wordAt(text, at)))};
    }
    if (state.expected == ColonThenValue && text[at] != ':') {
        return {at, fmt::format("expected ':' after the key, found {}", quoteForMessage(wordAt(text, at)))};
    }
    const bool needsComma = state.expected == CommaThenItem || state.expected == CommaThenKey;
    if (needsComma && text[at] != ',') {
        return diagnoseMissingComma(state, at);
    }
    if (needsComma || state.expected == ColonThenValue) {
        const std::size_t separator = std::exchange(at, skipSpace(text, at + 1));
        if (const auto fault = diagnoseAnywhere(state, at)) {
            return *fault;
        }
        if (needsComma && text[at] == closingBracket(state)) {
            return {separator, fmt::format("JSON allows no comma before '{}'; take it out", text[at])};
        }
    }
    return state.expected == FirstKey || state.expected == CommaThenKey ? diagnoseKey(state, at)
                                                                        : diagnoseValue(state, at);
}

} // namespace opscope
