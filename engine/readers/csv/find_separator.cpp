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
bool spacesExplain(const Sample& spaces, char rival) {
    const SampleRow& row = spaces.rows.back();
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (row.kinds[column] == CellKind::Text && row.cells[column].find(rival) != std::string_view::npos) {
            return false;
        }
    }
    return rival != '\t';
}

bool isBetter(const Sample& sample, const Sample& rival, const CsvOptions& options) {
    const bool hasNames = findNamedHeader(sample, options) != nullptr;
    if (hasNames != (findNamedHeader(rival, options) != nullptr)) {
        return hasNames;
    }
    const std::size_t end = std::min(sample.rows.back().end, rival.rows.back().end);
    const std::size_t rivalBytes = bytesInNumbers(rival, end);
    return bytesInNumbers(sample, end) > rivalBytes &&
           (sample.separator != ' ' || rivalBytes == 0 || spacesExplain(sample, rival.separator));
}

/// As in 1,05 and -0,5: nobody writes whole numbers that way.
bool looksCutApart(const SampleRow& row) {
    return row.cells.size() > 1 && (row.cells[0] == "-0" || (row.cells[1].size() > 1 && row.cells[1][0] == '0' &&
                                                             std::ranges::all_of(row.cells[1], isDigit)));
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
        if (sample.width > 1 && (!best || isBetter(sample, *best, prefix.options))) {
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
