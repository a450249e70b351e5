#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace opscope {

/// The separator of a file that has one column.
inline constexpr char kNoSeparator = '\n';

struct Row {
    /// Without the quotes round them. Doubled quotes stay doubled.
    std::vector<std::string_view> cells;
    /// With the line break at its end.
    std::size_t bytes = 0;
    std::int64_t lines = 0;
    /// It starts with "# ", which the cells leave out.
    bool isComment = false;
    bool hasQuotes = false;

    /// Whether it has only spaces and separators. A lone "" is how writers spell an empty cell in a single column.
    bool isBlank() const;
};

enum class Scan : std::uint8_t { Done, NeedsMore, UnclosedQuote };

/// Splits text into rows and cells.
class RowScanner {
public:
    explicit RowScanner(char separator);

    /// Reads the row at the start of `text`. `isLast` says that nothing follows the text.
    Scan scan(std::string_view text, bool isLast, Row& row) const;

private:
    const char* endOfCell(const char* at, const char* end) const;
    const char* skipPadding(const char* at, const char* end) const;
    Scan scanQuoted(const char*& at, const char* end, bool isLast, Row& row) const;

    char m_separator;
    std::array<bool, 256> m_endsCell{};
};

/// LF, CRLF and a lone CR count once each.
std::int64_t countLineBreaks(std::string_view text);

} // namespace opscope
