#include "engine/readers/csv/find_header.h"

#include "engine/readers/number_text.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

using enum CellKind;
using Rows = std::span<const SampleRow>;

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

    /// The fullest row of names above the data. Of two equal ones the first counts, unless a blank row parts them.
    const SampleRow* findRowOfNames() const {
        const SampleRow* best = nullptr;
        // Whether a full row with numbers came before, as in "Station;42". Only a blank row sets that apart from data.
        bool followsRecord = false;
        for (const SampleRow& row : m_rows) {
            followsRecord = followsRecord && !row.followsBlankRow;
            if (mayBeNames(row) && !followsRecord) {
                if (best == nullptr || row.filled() + (row.followsBlankRow ? 1 : 0) > best->filled()) {
                    best = &row;
                }
            } else if (!startsWithText(row) || (best != nullptr && m_sample.fits(row))) {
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

    /// As pandas writes for columns without names, and as tables of years have: 0,1,2 above rows of fractions.
    static bool startsWithCount(Rows data) {
        constexpr std::size_t kFewestRows = 4;
        const SampleRow& first = data.front();
        std::int64_t start = 0;
        if (data.size() < kFewestRows || first.extent() < 2 || !parseShortNumber(first.cells[0], '.', start) ||
            (start != 0 && (start < 1900 || start > 2100))) {
            return false;
        }
        for (std::size_t column = 0; column < first.extent(); ++column) {
            const auto hasMark = [&](const SampleRow& row) {
                return row.kind(column) == Number && row.cells[column].find_first_of(".,") != std::string_view::npos;
            };
            if (first.cells[column] != std::to_string(start++) || !std::ranges::all_of(data.subspan(1), hasMark)) {
                return false;
            }
        }
        return true;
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
        if (startsWithCount(start.data)) {
            refuseAt(m_prefix, first,
                     "the row counts upwards, so it may be data or the header; set 'header' to true or false");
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
