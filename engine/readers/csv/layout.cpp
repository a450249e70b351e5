#include "engine/readers/csv/layout.h"

#include "engine/errors.h"
#include "engine/readers/csv/column_names.h"
#include "engine/readers/csv/find_header.h"
#include "engine/readers/csv/find_separator.h"
#include "engine/readers/csv/row_scanner.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::size_t kPrefixBytes = 64 << 10;

void skipLine(ReadBuffer& buffer) {
    while (buffer.fill(1)) {
        const std::size_t length = buffer.bytes().find_first_of("\r\n");
        buffer.consume(std::min(length, buffer.bytes().size()));
        if (length != std::string_view::npos) {
            buffer.consume(buffer.fill(2) && buffer.bytes().starts_with("\r\n") ? 2 : 1);
            return;
        }
    }
}

/// Excel's first line "sep=;".
std::optional<char> announcedSeparator(ReadBuffer& buffer) {
    constexpr std::string_view kKey = "sep=";
    buffer.fill(kKey.size() + 2);
    const std::string_view text = buffer.bytes().substr(buffer.bytes().starts_with('"') ? 1 : 0);
    const bool isAnnounced = text.size() > kKey.size() && !isNamePart(text[kKey.size()]) &&
                             std::ranges::equal(text.substr(0, kKey.size()), kKey, {}, lowerCase);
    return isAnnounced ? std::optional(text[kKey.size()]) : std::nullopt;
}

/// Reads enough for some rows, however wide they are and however many comments come first.
void fillPrefix(ReadBuffer& buffer, const Prefix& prefix) {
    constexpr std::size_t kFewestRows = 16;
    for (std::size_t size = kPrefixBytes; buffer.fill(size) && size < kMaxRowBytes; size *= 4) {
        const RowScanner scanner(prefix.options.separator.value_or(kNoSeparator));
        Row row;
        std::size_t rows = 0;
        for (std::string_view text = buffer.bytes(); scanner.scan(text, false, row) == Scan::Done;
             text.remove_prefix(row.bytes)) {
            if (!row.isComment && !row.isBlank() && ++rows == kFewestRows) {
                return;
            }
        }
    }
}

void requireText(const Prefix& prefix) {
    constexpr std::size_t kBytesLookedAt = 512;
    if (prefix.text.substr(0, kBytesLookedAt).find('\0') != std::string_view::npos) {
        throw InputError(fmt::format("'{}' is not text in UTF-8, UTF-16 or Latin-1{}", prefix.path,
                                     prefix.text.starts_with("PK") ? "; unzip it, or export the sheet as CSV" : ""));
    }
}

std::string listNames(const std::vector<std::string>& names) {
    constexpr std::size_t kMostShown = 12;
    std::vector<std::string> shown;
    for (const std::string& name : std::span(names).first(std::min(names.size(), kMostShown))) {
        shown.push_back(quoteForMessage(name));
    }
    return fmt::format("{}{}", fmt::join(shown, ", "), names.size() > kMostShown ? ", ..." : "");
}

std::size_t positionOf(const ColumnChoice& choice, const CsvLayout& layout, const std::string& path) {
    if (const auto* position = std::get_if<std::size_t>(&choice)) {
        if (*position >= layout.width) {
            throw InputError(fmt::format("'columns' holds the position {}, but '{}' has {} column(s), counted from 0",
                                         *position, path, layout.width));
        }
        return *position;
    }
    const auto& name = std::get<std::string>(choice);
    if (layout.names.empty()) {
        throw InputError(fmt::format("'{}' has no header with the column {}; give positions in 'columns'", path,
                                     quoteForMessage(name)));
    }
    const std::vector<std::size_t> found = findColumn(layout.names, name);
    if (found.empty()) {
        throw InputError(fmt::format("'{}' has no column {} (line {} has {}){}", path, quoteForMessage(name),
                                     layout.topLine, listNames(layout.names),
                                     didYouMean(name, {layout.names.begin(), layout.names.end()})));
    }
    if (found.size() > 1) {
        throw InputError(fmt::format("'{}' has several columns named {}; put one of the positions {} in 'columns'",
                                     path, quoteForMessage(name), fmt::join(found, ", ")));
    }
    return found.front();
}

void measureColumns(CsvLayout& layout, const Sample& sample, const TableStart& start) {
    if (start.header == nullptr) {
        // The first row sets the width, so that an error names the row that departs from it.
        const SampleRow& first = start.data.front();
        layout.width = sample.fits(first) ? sample.extent : std::max<std::size_t>(first.extent(), 1);
        return;
    }
    const SampleRow& header = *start.header;
    layout.width = std::max(header.extent(), std::min(sample.extent, header.cells.size()));
    layout.names = toColumnNames(std::span(header.cells).first(layout.width));
    const auto isEmpty = [&](const SampleRow& row) { return row.kind(layout.margin) == CellKind::Empty; };
    while (layout.margin + 1 < layout.width && isEmpty(header) && std::ranges::all_of(start.data, isEmpty)) {
        ++layout.margin;
    }
}

/// The chosen columns have the first say. Then each of their cells is tried, so that a doubt shows before the run.
void learnNotation(CsvLayout& layout, const Prefix& prefix, std::span<const SampleRow> data) {
    const auto forEachChosen = [&](const auto& visit) {
        for (const SampleRow& row : data) {
            for (const std::size_t column : layout.columns) {
                if (row.kind(column) == CellKind::Number) {
                    visit(row, column);
                }
            }
        }
    };
    forEachChosen([&](const SampleRow& row, std::size_t column) { layout.notation.learn(row.cells[column]); });
    Notation ofAll = layout.notation;
    for (const SampleRow& row : data) {
        for (std::size_t column = 0; column < row.cells.size() && !ofAll.isKnown(); ++column) {
            ofAll.learn(row.cells[column]);
        }
    }
    forEachChosen([&](const SampleRow& row, std::size_t column) {
        if (layout.notation.isKnown() || row.cells[column].find_first_of(".,") == std::string_view::npos) {
            return;
        }
        try {
            layout.notation = ofAll;
            layout.notation.read(row.cells[column]);
        } catch (const RunError& doubt) {
            throw InputError(fmt::format("'{}', line {}, {}: {}", prefix.path, row.line, layout.describeColumn(column),
                                         doubt.what()));
        }
    });
}

/// Also gives the number of bytes in front of the data.
std::pair<CsvLayout, std::size_t> layoutOf(const Prefix& prefix, std::optional<char> separator) {
    const CsvOptions& options = prefix.options;
    requireText(prefix);
    const Sample sample = separator ? takeSample(prefix, *separator) : findSeparator(prefix);
    CsvLayout layout{sample.separator, Notation(options.decimalMark, sample.separator)};
    if (sample.rows.empty()) {
        if (sample.isBroken || !prefix.isWholeFile) {
            throw RunError(fmt::format("'{}', from line {}: the first row has no end; a quote may not be closed",
                                       prefix.path, prefix.firstLine));
        }
        return {layout, prefix.text.size()};
    }
    const TableStart start = findHeader(prefix, sample);
    const SampleRow& top = start.header != nullptr ? *start.header : start.data.front();
    layout.topLine = top.line;
    layout.dataLine = start.header != nullptr ? top.nextLine : top.line;
    measureColumns(layout, sample, start);
    for (const ColumnChoice& choice : options.columns) {
        layout.columns.push_back(positionOf(choice, layout, prefix.path));
    }
    for (std::size_t column = layout.margin; options.columns.empty() && column < layout.width; ++column) {
        layout.columns.push_back(column);
    }
    layout.margin = options.columns.empty() ? layout.margin : 0;
    layout.startsWithLabels = std::ranges::any_of(
        start.data, [&](const SampleRow& row) { return sample.fits(row) && row.kind(0) == CellKind::Text; });
    learnNotation(layout, prefix, start.data);
    return {std::move(layout), start.header != nullptr ? top.end : top.begin};
}

} // namespace

std::string CsvLayout::describeColumn(std::size_t position) const {
    const bool hasName = position < names.size() && !names[position].empty();
    return fmt::format("column {}{}", position + 1, hasName ? " (" + quoteForMessage(names[position]) + ")" : "");
}

CsvLayout detectLayout(ReadBuffer& buffer, const std::string& path, const CsvOptions& options) {
    const std::optional<char> announced = announcedSeparator(buffer);
    Prefix prefix{path, options};
    for (; prefix.firstLine <= std::max<std::int64_t>(options.skippedLines, announced ? 1 : 0) && buffer.fill(1);
         ++prefix.firstLine) {
        skipLine(buffer);
    }
    std::exception_ptr damage;
    try {
        fillPrefix(buffer, prefix);
    } catch (const RunError&) {
        // The rows in front of the damage are still good, and a stream may stop before it.
        damage = std::current_exception();
    }
    prefix.text = buffer.bytes();
    prefix.isWholeFile = buffer.hasEnded();
    try {
        auto [layout, skippedBytes] = layoutOf(prefix, options.separator ? options.separator : announced);
        buffer.consume(skippedBytes);
        return std::move(layout);
    } catch (const Error&) {
        std::rethrow_exception(damage ? damage : std::current_exception());
    }
}

} // namespace opscope
