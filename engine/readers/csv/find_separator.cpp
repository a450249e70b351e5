#include "engine/readers/csv/find_separator.h"

#include "engine/readers/csv/row_scanner.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// Those least likely to be part of a cell come first, and win a tie.
constexpr std::string_view kSeparators = "\t;|, ";

bool hasNumber(const SampleRow& row) {
    return row.has(CellKind::Number);
}

/// A wrong separator cuts numbers apart or leaves them stuck to their neighbours, so it finds less of them.
std::size_t bytesInNumbers(const Sample& sample, std::size_t end) {
    std::size_t bytes = 0;
    for (const SampleRow& row : sample.rows) {
        for (std::size_t column = 0; column < row.cells.size() && row.end <= end; ++column) {
            bytes += row.kinds[column] == CellKind::Number ? row.cells[column].size() : 0;
        }
    }
    return bytes;
}

/// Spaces are common in text, so they beat another separator only where they explain it as a part of numbers.
bool spacesExplain(const Sample& spaces, const Sample& rival) {
    if (rival.separator == '\t') {
        // Tabs may be just more padding, which shows in a full row of numbers that has none.
        return std::ranges::any_of(spaces.rows, [&](const SampleRow& row) {
            const auto same = std::ranges::find(rival.rows, row.line, &SampleRow::line);
            return row.count(CellKind::Number) == spaces.width && same != rival.rows.end() && same->cells.size() == 1;
        });
    }
    const SampleRow& row = spaces.rows.back();
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (row.kinds[column] == CellKind::Text && row.cells[column].find(rival.separator) != std::string_view::npos) {
            return false;
        }
    }
    return true;
}

/// The rows from the first one that has a number.
std::span<const SampleRow> numberRows(const Sample& sample) {
    return {std::ranges::find_if(sample.rows, hasNumber), sample.rows.end()};
}

/// Whether those rows all have the same number of cells.
bool isEven(const Sample& sample) {
    const std::span<const SampleRow> rows = numberRows(sample);
    return !rows.empty() &&
           std::ranges::all_of(rows, [&](const SampleRow& row) { return row.cells.size() == sample.width; });
}

/// Whether the row above the numbers has a cell for each of their columns.
bool splitsHeader(const Prefix& prefix, const Sample& sample) {
    const std::size_t above = sample.rows.size() - numberRows(sample).size();
    if (above == 0 || above == sample.rows.size()) {
        return false;
    }
    const SampleRow& row = sample.rows[above - 1];
    // The comma in a title is followed by a space, which the rows of numbers then lack.
    const auto hasSpaceAfterSeparator = [&](const SampleRow& any) {
        return any.cells.size() > 1 &&
               prefix.text[static_cast<std::size_t>(any.cells[1].data() - prefix.text.data()) - 1] == ' ';
    };
    const bool isProse =
        sample.separator != ' ' && hasSpaceAfterSeparator(row) && !hasSpaceAfterSeparator(sample.rows[above]);
    return sample.fits(row) && row.cells.size() > 1 && !isProse;
}

std::string spell(char separator) {
    return separator == '\t' ? R"("tab")" : fmt::format(R"("{}")", separator);
}

/// Whether the numbers that `sample` finds beyond those of `rival` may be inside one of the rival's text cells: a list
/// as in 1;10,20,30;5, or the end of a label as in Room 101,5.
bool mayCutText(const Sample& sample, const Sample& rival) {
    if (!isEven(rival) || numberRows(rival).size() < numberRows(sample).size()) {
        return false;
    }
    const SampleRow& row = numberRows(sample).front();
    if (sample.separator == ' ') {
        return row.has(CellKind::Text);
    }
    return std::ranges::any_of(
        row.cells, [&](std::string_view cell) { return cell.find(rival.separator) != std::string_view::npos; });
}

/// Whether the first row of numbers has a cell that is not text at each position in `columns`.
bool fitsChoice(const Sample& sample, const CsvOptions& options) {
    const SampleRow& row = numberRows(sample).front();
    return std::ranges::all_of(options.columns, [&](const ColumnChoice& choice) {
        const auto* position = std::get_if<std::size_t>(&choice);
        return position == nullptr || (*position < row.cells.size() && row.kind(*position) != CellKind::Text);
    });
}

/// The rival's separator comes earlier in kSeparators.
bool isBetter(const Prefix& prefix, const Sample& sample, const Sample& rival) {
    const bool hasNames = findNamedHeader(sample, prefix.options) != nullptr;
    if (hasNames != (findNamedHeader(rival, prefix.options) != nullptr)) {
        return hasNames;
    }
    // A list inside a cell may have more digits than all other cells, but the header has no names for it.
    const bool mayHaveHeader = prefix.options.hasHeader != false;
    const bool hasHeader = mayHaveHeader && splitsHeader(prefix, sample) &&
                           (sample.separator != ' ' || numberRows(sample).size() >= numberRows(rival).size());
    const bool rivalHasHeader = mayHaveHeader && splitsHeader(prefix, rival);
    // Spaces gain nothing from that, since they split any title.
    if (hasHeader != rivalHasHeader && (rivalHasHeader || sample.separator != ' ')) {
        return hasHeader;
    }
    const std::size_t end = std::min(sample.rows.back().end, rival.rows.back().end);
    const std::size_t rivalBytes = bytesInNumbers(rival, end);
    const bool findsMore = bytesInNumbers(sample, end) > rivalBytes &&
                           (sample.separator != ' ' || rivalBytes == 0 || spacesExplain(sample, rival));
    if (findsMore && hasHeader == rivalHasHeader && mayCutText(sample, rival)) {
        if (const bool fits = fitsChoice(sample, prefix.options); fits != fitsChoice(rival, prefix.options)) {
            return fits;
        }
        refuseAt(prefix, numberRows(sample).front(),
                 fmt::format("the cells may be separated by {} or by {}; set 'separator' to one of them",
                             spell(rival.separator), spell(sample.separator)));
    }
    return findsMore;
}

/// As in 1,05 and -0,5 and 1 234,5: nobody writes two numbers that way.
bool looksCutApart(const SampleRow& row) {
    if (row.cells.size() < 2) {
        return false;
    }
    const auto hasInFirst = [&](std::string_view mark) { return row.cells[0].find(mark) != std::string_view::npos; };
    return row.cells[0] == "-0" || std::ranges::any_of(std::array{" ", "'", "\xA0", "\u202F"}, hasInFirst) ||
           (row.cells[1].size() > 1 && row.cells[1][0] == '0' && std::ranges::all_of(row.cells[1], isDigit));
}

/// Whether lines such as 1,5 or 12 345, which `split` cuts in two, are single numbers.
bool isOneColumn(const Prefix& prefix, const Sample& split, const Sample& whole) {
    const auto first = std::ranges::find_if(whole.rows, hasNumber);
    const auto firstSplit = std::ranges::find_if(split.rows, hasNumber);
    const std::span numbers(first, whole.rows.end());
    const std::span pieces(firstSplit, split.rows.end());
    const auto isCut = [](const SampleRow& row) { return row.cells.size() > 1; };
    if (numbers.empty() || numbers.size() != pieces.size() || std::ranges::none_of(pieces, isCut) ||
        std::ranges::any_of(numbers, [](const SampleRow& row) { return row.has(CellKind::Text); })) {
        return false;
    }
    const CsvOptions& options = prefix.options;
    if (findNamedHeader(split, options) != nullptr && split.width > 1) {
        return false;
    }
    if ((split.separator == ',' && options.decimalMark) || findNamedHeader(whole, options) != nullptr) {
        return options.decimalMark != '.' || split.separator != ',';
    }
    const bool hasRowAbove = firstSplit != split.rows.begin();
    if (hasRowAbove && isCut(firstSplit[-1])) {
        return false;
    }
    const bool mayHaveName = hasRowAbove && options.hasHeader != false;
    if (mayHaveName && (options.hasHeader == true || !std::ranges::all_of(pieces, isCut))) {
        return true;
    }
    if (mayHaveName || std::ranges::any_of(pieces, looksCutApart)) {
        refuseAt(prefix, *first,
                 fmt::format(R"({} may be two cells or one number; set 'separator' to "{}" for two columns, or to ";" )"
                             "for one",
                             quoteForMessage(first->cells[0]), split.separator));
    }
    return false;
}

} // namespace

Sample findSeparator(const Prefix& prefix) {
    std::optional<Sample> best;
    for (const char separator : kSeparators) {
        if (prefix.text.find(separator) == std::string_view::npos) {
            continue;
        }
        Sample sample = takeSample(prefix, separator);
        if (sample.width > 1 && (!best || isBetter(prefix, sample, *best))) {
            best = std::move(sample);
        }
    }
    if (!best) {
        best = takeSample(prefix, ',');
    }
    if (best->separator == ',' || best->separator == ' ') {
        Sample whole = takeSample(prefix, kNoSeparator);
        // The name of a single column may hold a comma or a space.
        const bool isNamedWhole =
            findNamedHeader(whole, prefix.options) != nullptr && findNamedHeader(*best, prefix.options) == nullptr;
        const bool hasDecimalCommas = best->width == 1 && prefix.options.decimalMark == ',';
        if (isNamedWhole || hasDecimalCommas || isOneColumn(prefix, *best, whole)) {
            return whole;
        }
    }
    return std::move(*best);
}

} // namespace opscope
