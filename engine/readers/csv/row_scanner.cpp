#include "engine/readers/csv/row_scanner.h"

#include "engine/readers/number_text.h"

#include <algorithm>

namespace opscope {
namespace {

bool isLineBreak(char c) {
    return c == '\n' || c == '\r';
}

/// The length of the mark that starts a comment, or 0. Without the space it may be a cell, such as #N/A or #ff0000.
std::size_t commentMarkLength(std::string_view text) {
    const std::size_t hashes = text.starts_with('#') ? text.find_first_not_of('#') : 0;
    return hashes > 0 && hashes < text.size() && (text[hashes] == ' ' || (hashes == 1 && isLineBreak(text[1]))) ? hashes
                                                                                                                : 0;
}

} // namespace

bool Row::isBlank() const {
    return std::ranges::all_of(cells, [](std::string_view cell) { return trimSpaces(cell).empty(); }) &&
           (!hasQuotes || cells.size() != 1);
}

RowScanner::RowScanner(char separator) : m_separator(separator) {
    for (const char c : {'\n', '\r', separator, separator == ' ' ? '\t' : separator}) {
        m_endsCell[static_cast<unsigned char>(c)] = true;
    }
}

inline const char* RowScanner::endOfCell(const char* at, const char* end) const {
    while (at != end && !m_endsCell[static_cast<unsigned char>(*at)]) {
        ++at;
    }
    return at;
}

inline const char* RowScanner::skipPadding(const char* at, const char* end) const {
    while (at != end && (*at == ' ' || (*at == '\t' && m_separator != '\t'))) {
        ++at;
    }
    return at;
}

Scan RowScanner::scanQuoted(const char*& at, const char* end, bool isLast, Row& row) const {
    const char* close = std::find(at + 1, end, '"');
    while (end - close > 1 && close[1] == '"') {
        close = std::find(close + 2, end, '"');
    }
    if (close == end) {
        return isLast ? Scan::UnclosedQuote : Scan::NeedsMore;
    }
    const std::string_view inside(at + 1, close);
    const std::int64_t breaks = countLineBreaks(inside);
    const char* after = endOfCell(close + 1, end);
    const bool endsAtQuote = skipPadding(close + 1, after) == after;
    // Otherwise a stray quote would swallow the rows up to the next one.
    if (!endsAtQuote && breaks > 0) {
        return Scan::UnclosedQuote;
    }
    row.cells.push_back(endsAtQuote ? inside : std::string_view(at, after));
    row.lines += breaks;
    row.hasQuotes = true;
    at = after;
    return Scan::Done;
}

Scan RowScanner::scan(std::string_view text, bool isLast, Row& row) const {
    const char* const end = text.data() + text.size();
    const std::size_t commentMark = commentMarkLength(text);
    const char* at = text.data() + commentMark;
    row.cells.clear();
    row.lines = 1;
    row.isComment = commentMark > 0;
    row.hasQuotes = false;
    for (;; ++at) {
        at = skipPadding(at, end);
        if (at != end && *at == '"' && !row.isComment) {
            if (const Scan result = scanQuoted(at, end, isLast, row); result != Scan::Done) {
                return result;
            }
        } else {
            const char* const start = at;
            at = endOfCell(at, end);
            if (at != start || m_separator != ' ') {
                row.cells.emplace_back(start, static_cast<std::size_t>(at - start));
            }
        }
        if (at == end || isLineBreak(*at)) {
            break;
        }
    }
    // A CR may be the first half of CRLF.
    if (!isLast && (at == end || (*at == '\r' && at + 1 == end))) {
        return Scan::NeedsMore;
    }
    const std::string_view rest(at, end);
    row.bytes = text.size() - rest.size() + (rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
    return Scan::Done;
}

std::int64_t countLineBreaks(std::string_view text) {
    std::int64_t breaks = 0;
    char previous = '\0';
    for (const char c : text) {
        breaks += c == '\r' || (c == '\n' && previous != '\r') ? 1 : 0;
        previous = c;
    }
    return breaks;
}

} // namespace opscope
