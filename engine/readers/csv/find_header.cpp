#include "engine/readers/csv/find_header.h"

#include "engine/readers/number_text.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

using enum CellKind;
using Rows = std::span<const SampleRow>;

std::optional<std::int64_t> wholeNumberAt(const SampleRow& row, std::size_t column) {
    std::int64_t number = 0;
    return row.kind(column) == Number && parseShortNumber(row.cells[column], '.', number) ? std::optional(number)
                                                                                          : std::nullopt;
}

/// As pandas writes for columns without names: 0,1,2 above fractions, or ,0,1,2 above an index.
bool startsWithPositions(Rows data) {
    constexpr std::size_t kFewestRows = 4;
    const SampleRow& first = data.front();
    const Rows rest = data.subspan(1);
    const std::size_t start = first.kind(0) == Empty ? 1 : 0;
    std::size_t unlikeColumns = 0;
    for (std::size_t column = start; column < first.extent(); ++column) {
        if (first.cells[column] != std::to_string(column - start)) {
            return false;
        }
        const auto isWhole = [&](const SampleRow& row) { return wholeNumberAt(row, column).has_value(); };
        unlikeColumns += std::ranges::none_of(rest, isWhole) ? 1 : 0;
    }
    if (start > 0) {
        return !rest.empty() && std::ranges::none_of(rest, [](const SampleRow& row) { return row.kind(0) == Empty; });
    }
    // Many a function has the value 1 at 0, so two columns need more proof.
    return data.size() >= kFewestRows && unlikeColumns >= (first.extent() > 2 ? 1 : 2);
}

/// As in city,2020,2021: the row's numbers are evenly spaced years, and the row below does not have years there.
bool startsWithYears(Rows data) {
    const auto isYear = [](std::optional<std::int64_t> number) { return number && *number >= 1900 && *number <= 2100; };
    const SampleRow& first = data.front();
    std::vector<std::int64_t> years;
    bool hasOtherBelow = false;
    for (std::size_t column = 0; column < first.extent() && data.size() > 1; ++column) {
        if (const std::optional<std::int64_t> number = wholeNumberAt(first, column); isYear(number)) {
            years.push_back(*number);
            hasOtherBelow = hasOtherBelow || !isYear(wholeNumberAt(data[1], column));
        }
    }
    const auto hasStep = [&](std::int64_t step) {
        return std::ranges::adjacent_find(years, [&](auto left, auto right) { return right - left != step; }) ==
               years.end();
    };
    return years.size() > 1 && years.size() == first.count(Number) && hasOtherBelow &&
           std::ranges::any_of(std::array{1, -1, 5, 10}, hasStep);
}

class HeaderFinder {
public:
    HeaderFinder(const Prefix& prefix, const Sample& sample)
        : m_prefix(prefix), m_options(prefix.options), m_sample(sample), m_rows(sample.rows),
          m_holdsNumbers(sample.width) {
        for (std::size_t column = 0; column < sample.width; ++column) {
            m_holdsNumbers[column] = std::ranges::any_of(m_rows, [&](const SampleRow& row) {
                return sample.fits(row) && (row.kind(column) == Number || row.kind(column) == Gap);
            });
        }
    }

    TableStart find() const {
        if (const SampleRow* named = findNamedHeader(m_sample, m_options)) {
            return below(*named);
        }
        if (m_options.hasHeader != false) {
            if (const SampleRow* names = findRowOfNames()) {
                return checked(below(*names));
            }
        }
        const auto first = std::ranges::find_if_not(m_rows, [&](const SampleRow& row) { return isTitle(row); });
        const Rows rest(first == m_rows.end() ? m_rows.begin() : first, m_rows.end());
        // What stands directly above the data and has several cells is a header that does not fit, not a title.
        if (m_options.hasHeader != false && rest.data() != m_rows.data() && first[-1].filled() > 1 &&
            !first->followsBlankRow) {
            return below(first[-1]);
        }
        return m_options.hasHeader == true ? below(rest.front()) : checked({nullptr, rest});
    }

private:
    TableStart below(const SampleRow& header) const {
        return {&header, Rows(std::ranges::upper_bound(m_rows, header.line, {}, &SampleRow::line), m_rows.end())};
    }

    /// The first column that has text in this row and numbers in others.
    std::optional<std::size_t> textAboveNumbers(const SampleRow& row) const {
        for (std::size_t column = 0; column < m_holdsNumbers.size(); ++column) {
            if (m_holdsNumbers[column] && row.kind(column) == Text) {
                return column;
            }
        }
        return std::nullopt;
    }

    static bool startsWithText(const SampleRow& row) {
        const auto first = std::ranges::find_if(row.kinds, [](CellKind kind) { return kind != Empty; });
        return first != row.kinds.end() && *first == Text;
    }

    bool mayBeNames(const SampleRow& row) const {
        const bool hasNumberColumn = std::ranges::find(m_holdsNumbers, true) != m_holdsNumbers.end();
        return m_sample.fits(row) && !row.has(Number) && (!hasNumberColumn || textAboveNumbers(row)) &&
               (row.filled() > 1 || m_sample.extent == 1 || row.kind(0) == Empty);
    }

    /// In a file without a row of names. A spreadsheet pads its titles with separators.
    bool isTitle(const SampleRow& row) const {
        if (!startsWithText(row)) {
            return false;
        }
        if (m_sample.fits(row)) {
            return m_sample.extent > 1 && row.filled() == 1 && textAboveNumbers(row);
        }
        const bool isShortRecord = row.has(Number) && !textAboveNumbers(row);
        return !isShortRecord;
    }

    /// A title may be a bare number, such as a year.
    bool isLoneCell(const SampleRow& row) const {
        return row.filled() == 1 && (!m_sample.fits(row) || m_sample.extent > 2);
    }

    /// Text below the last numbers is no header, or all records would be taken for titles.
    Rows withoutFooter() const {
        const auto last = std::ranges::find_if(m_rows.rbegin(), m_rows.rend(),
                                               [](const SampleRow& row) { return row.has(Number) || row.has(Gap); });
        return last == m_rows.rend() ? m_rows : Rows(m_rows.begin(), last.base());
    }

    /// The fullest row of names above the data. Of two equal ones the first counts, unless a blank row parts them.
    const SampleRow* findRowOfNames() const {
        const SampleRow* best = nullptr;
        // Whether a full row with numbers came before, as in "Station;42". Only a blank row sets that apart from data.
        bool followsRecord = false;
        for (const SampleRow& row : withoutFooter()) {
            followsRecord = followsRecord && !row.followsBlankRow;
            if (mayBeNames(row) && !followsRecord) {
                if (best == nullptr || row.filled() + (row.followsBlankRow ? 1 : 0) > best->filled()) {
                    best = &row;
                }
            } else if (!(startsWithText(row) || isLoneCell(row)) || (best != nullptr && m_sample.fits(row))) {
                break;
            } else if (row.has(Number) && m_sample.fits(row) && row.filled() >= m_sample.extent) {
                followsRecord = true;
            }
        }
        return best;
    }

    bool isChosen(std::size_t column) const {
        return m_options.columns.empty() ||
               std::ranges::find(m_options.columns, ColumnChoice(column)) != m_options.columns.end();
    }

    /// A row of names below rows that have too little to be records, such as "Station;42".
    const SampleRow* findNamesAmongData(Rows data) const {
        const auto fillsNumberColumnsWith = [&](const SampleRow& row, CellKind kind) {
            for (std::size_t column = 0; column < m_holdsNumbers.size(); ++column) {
                if (m_holdsNumbers[column] && row.kind(column) != kind) {
                    return false;
                }
            }
            return true;
        };
        const auto records =
            std::ranges::find_if(data, [&](const SampleRow& row) { return fillsNumberColumnsWith(row, Number); });
        const auto names = std::find_if(data.begin(), records,
                                        [&](const SampleRow& row) { return fillsNumberColumnsWith(row, Text); });
        return names != records && records != data.end() ? &*names : nullptr;
    }

    /// Refuses a first row of data that may be a header, wherever no error about a cell would show the mistake.
    TableStart checked(const TableStart& start) const {
        if (m_options.hasHeader || m_options.choosesByName() || start.data.empty()) {
            return start;
        }
        const SampleRow& first = start.data.front();
        const bool isTextHidden = !m_options.missing.empty();
        if (start.header != nullptr) {
            if (isTextHidden && mayBeNames(first) && first.count(Text) >= start.header->filled()) {
                refuseAt(m_prefix, first,
                         fmt::format("this row of text may be data or the header; set 'header' to true if line {} is "
                                     "the header, or 'skip' to {} if this one is",
                                     start.header->line, first.line - 1));
            }
            return start;
        }
        const std::optional<std::size_t> column = textAboveNumbers(first);
        const auto hasText = [&](const SampleRow& row) { return row.kind(*column) == Text; };
        if (column && (isTextHidden || !isChosen(*column)) && std::ranges::none_of(start.data.subspan(1), hasText)) {
            refuseAt(m_prefix, first,
                     fmt::format("the row has numbers, but also {} in column {}, so it may be data or the header; set "
                                 "'header' to true or false",
                                 quoteForMessage(first.cells[*column]), *column + 1));
        }
        if (startsWithPositions(start.data) || startsWithYears(start.data)) {
            refuseAt(m_prefix, first,
                     "the row counts columns or years, so it may be data or the header; set 'header' to true or false");
        }
        if (const SampleRow* names = isTextHidden ? findNamesAmongData(start.data) : nullptr) {
            refuseAt(m_prefix, *names,
                     fmt::format("this row of text may be data or the header; set 'header' to false if it is data, or "
                                 "'skip' to {} if it is the header",
                                 names->line - 1));
        }
        return start;
    }

    const Prefix& m_prefix;
    const CsvOptions& m_options;
    const Sample& m_sample;
    Rows m_rows;
    std::vector<bool> m_holdsNumbers;
};

} // namespace

TableStart findHeader(const Prefix& prefix, const Sample& sample) {
    return HeaderFinder(prefix, sample).find();
}

} // namespace opscope
