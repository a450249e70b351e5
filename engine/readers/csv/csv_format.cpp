#include "engine/readers/csv/csv_format.h"

#include "engine/errors.h"
#include "engine/readers/csv/layout.h"
#include "engine/readers/csv/row_scanner.h"
#include "engine/readers/element.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace opscope {
namespace {

bool isEmptyCell(std::string_view cell) {
    return trimSpaces(cell).empty();
}

/// The rows of data in one file, each with the right number of cells.
class DataRows {
public:
    DataRows(const std::string& path, const CsvOptions& options)
        : m_path(path), m_buffer(openText(path)), m_layout(detectLayout(m_buffer, path, options)),
          m_scanner(m_layout.separator), m_line(m_layout.dataLine) {}

    CsvLayout& layout() { return m_layout; }
    std::string_view cell(std::size_t position) const { return m_row.cells[position]; }

    bool next() {
        while (scanRow()) {
            const std::vector<std::string_view>& cells = m_row.cells;
            const bool startsAsNumber = !cells.empty() && !cells[0].empty() && isDigit(cells[0].back());
            if (m_row.isComment) {
                checkComment();
                continue;
            }
            if (!startsAsNumber && m_row.isBlank()) {
                continue;
            }
            if ((cells.size() == m_layout.width && m_layout.margin == 0) || checkCells()) {
                return true;
            }
        }
        return false;
    }

    [[noreturn]] void refuseCell(std::size_t position, const std::string& problem) const {
        throw RunError(
            fmt::format("'{}', line {}, {}: {}", m_path, m_line, m_layout.describeColumn(position), problem));
    }

    /// What to try if the fault lies in the first row, which may have been taken for the wrong thing.
    std::string_view adviceOnTop() const {
        if (m_line != m_layout.dataLine) {
            return "";
        }
        return m_layout.names.empty() ? "; if this row is a header or a title, set 'header' or 'skip'"
                                      : "; if the row above is a title, set 'skip'";
    }

private:
    bool scanRow() {
        m_buffer.consume(m_row.bytes);
        m_line += m_row.lines;
        m_row.bytes = 0;
        m_row.lines = 0;
        while (m_buffer.fill(1)) {
            const std::size_t size = m_buffer.bytes().size();
            const Scan result = m_scanner.scan(m_buffer.bytes(), m_buffer.hasEnded(), m_row);
            if (result == Scan::Done) {
                return true;
            }
            if (result == Scan::UnclosedQuote) {
                refuseRow("a quote opens a cell and is not closed at its end");
            }
            if (size >= kMaxRowBytes) {
                refuseRow(fmt::format("the row is longer than {} MiB; a quote may not be closed", kMaxRowBytes >> 20U));
            }
            m_buffer.fill(size + 1);
        }
        return false;
    }

    /// Below the label "users", the label "# of visits" is as likely as a row that was commented out.
    void checkComment() const {
        const auto isNumber = [&](std::size_t position) {
            const std::string_view text = trimSpaces(cell(position));
            return position > 0 && (toPlainNumber(text, '.') || toPlainNumber(text, ','));
        };
        if (m_layout.startsWithLabels && m_layout.separator != ' ' && m_row.cells.size() >= m_layout.width &&
            std::ranges::any_of(m_layout.columns, isNumber)) {
            refuseRow("the row starts with '#' but has numbers in its columns, so it may be data or a comment; put its "
                      "first cell in quotes if it is data, or else remove it");
        }
    }

    /// False for a comment that has no space after its mark.
    bool checkCells() const {
        const std::span<const std::string_view> cells = m_row.cells;
        if (cells.size() < m_layout.width && cells.size() == 1 && cells[0].starts_with('#')) {
            return false;
        }
        if (cells.size() < m_layout.width || !std::ranges::all_of(cells.subspan(m_layout.width), isEmptyCell)) {
            const bool mayHaveDecimalCommas = m_layout.separator == ',' && m_layout.notation.mark() != '.';
            refuseRow(fmt::format("the row has {} cell(s), but line {} has {}; mend it, or set 'separator'{}{}",
                                  cells.size(), m_layout.topLine, m_layout.width,
                                  mayHaveDecimalCommas ? " or 'decimal'" : "", adviceOnTop()));
        }
        if (!std::ranges::all_of(cells.first(m_layout.margin), isEmptyCell)) {
            refuseRow("a column that has no name and was empty so far has a value; choose with 'columns'");
        }
        return true;
    }

    [[noreturn]] void refuseRow(const std::string& problem) const {
        throw RunError(fmt::format("'{}', line {}: {}", m_path, m_line, problem));
    }

    std::string m_path;
    ReadBuffer m_buffer;
    CsvLayout m_layout;
    RowScanner m_scanner;
    Row m_row;
    std::int64_t m_line;
};

template <class T>
class CsvReader : public RecordReader {
public:
    CsvReader(const std::string& path, const CsvOptions& options)
        : m_rows(path, options), m_layout(m_rows.layout()), m_dtype(options.dtype), m_elements(m_layout.columns.size()),
          m_part{m_elements.data(), std::ssize(m_elements)} {
        if (!options.missing.empty()) {
            std::memcpy(&m_missing.emplace(), options.missing.data(), sizeof(T));
        }
    }

    std::span<const RecordPart> next() override {
        if (!m_rows.next()) {
            return {};
        }
        T* element = m_elements.data();
        for (const std::size_t position : m_layout.columns) {
            const std::string_view cell = m_rows.cell(position);
            if (!parseShortNumber(cell, m_layout.notation.mark(), *element) && !parseLongNumber(cell, *element)) {
                *element = readUnusual(position);
            }
            ++element;
        }
        return {&m_part, 1};
    }

private:
    /// Exponents and many digits, as programs write them.
    bool parseLongNumber(std::string_view cell, T& element) const {
        if constexpr (sizeof(T) > 1) {
            const char* end = cell.data() + cell.size();
            const auto [stop, error] = std::from_chars(cell.data(), end, element);
            return error == std::errc() && stop == end && isDigit(cell.back()) &&
                   (m_layout.notation.mark() == '.' || cell.find('.') == std::string_view::npos);
        } else {
            return false;
        }
    }

    T readUnusual(std::size_t position) {
        const std::string_view cell = trimSpaces(m_rows.cell(position));
        T element{};
        if (parseShortNumber(cell, m_layout.notation.mark(), element)) {
            return element;
        }
        std::optional<std::string> plain;
        try {
            plain = m_layout.notation.read(cell);
        } catch (const RunError& doubt) {
            m_rows.refuseCell(position, doubt.problem());
        }
        if constexpr (std::is_floating_point_v<T>) {
            if (!plain) {
                return readWord(position, cell);
            }
            if (parsePlain(*plain, element)) {
                return element;
            }
        } else {
            if (!plain || std::ranges::none_of(*plain, isDigit)) {
                return readWord(position, cell);
            }
            if (std::int64_t whole = 0; parsePlain(*plain, whole) && convertNumber(whole, element)) {
                return element;
            }
        }
        m_rows.refuseCell(position, fmt::format("{} does not fit {}; choose another 'dtype'", quoteForMessage(cell),
                                                dtypeName(m_dtype)));
    }

    T readWord(std::size_t position, std::string_view cell) const {
        const auto spells = [&](std::string_view word) { return std::ranges::equal(cell, word, {}, lowerCase); };
        if (m_dtype == DType::Bool && (spells("true") || spells("false"))) {
            return static_cast<T>(spells("true"));
        }
        if (!cell.empty() && !m_layout.names.empty() && cell == m_layout.names[position]) {
            m_rows.refuseCell(position, "the header comes again, as in files that were joined; remove this line");
        }
        if (!m_missing) {
            m_rows.refuseCell(
                position, fmt::format("{}; give its value with 'missing', or leave the column out with 'columns'{}",
                                      cell.empty() ? "the cell is empty" : quoteForMessage(cell) + " is not a number",
                                      m_rows.adviceOnTop()));
        }
        return *m_missing;
    }

    DataRows m_rows;
    CsvLayout& m_layout;
    DType m_dtype;
    std::optional<T> m_missing;
    std::vector<T> m_elements;
    RecordPart m_part;
};

class CsvFormat : public RecordFormat {
public:
    explicit CsvFormat(CsvOptions options) : m_options(std::move(options)) {}

    const CsvOptions& options() const { return m_options; }

    std::vector<TensorType> partTypes(const std::string& path) const override {
        const Dim found = path.empty() ? Dim::unknown() : columnsIn(path);
        return {
            {m_options.dtype, Shape().append(m_options.columns.empty() ? found : Dim{std::ssize(m_options.columns)})}};
    }

    std::unique_ptr<RecordReader> open(const std::string& path) const override {
        return visitDType(m_options.dtype, [&]<class T>(T) -> std::unique_ptr<RecordReader> {
            return std::make_unique<CsvReader<T>>(path, m_options);
        });
    }

private:
    Dim columnsIn(const std::string& path) const {
        try {
            const std::int64_t count = std::ssize(DataRows(path, m_options).layout().columns);
            // An empty file says nothing about the other files of its pattern.
            return count > 0 ? Dim{count} : Dim::unknown();
        } catch (const RunError&) {
            // A damaged file fails the run that reads it.
            return Dim::unknown();
        }
    }

    CsvOptions m_options;
};

} // namespace

std::shared_ptr<const RecordFormat> makeCsvFormat(CsvOptions options) {
    return std::make_shared<const CsvFormat>(std::move(options));
}

const CsvOptions& optionsOfCsvFormat(const RecordFormat& format) {
    return dynamic_cast<const CsvFormat&>(format).options();
}

FileTensor readCsv(const std::string& path, const CsvOptions& options, std::int64_t maxBytes) {
    const CsvFormat format(options);
    const Dim columns = format.partTypes(path).front().shape[0];
    std::vector<std::byte> bytes;
    std::int64_t rows = 0;
    try {
        const std::unique_ptr<RecordReader> reader = format.open(path);
        for (auto parts = reader->next(); !parts.empty(); parts = reader->next(), ++rows) {
            const std::span row(static_cast<const std::byte*>(parts[0].data),
                                static_cast<std::size_t>(parts[0].elements * elementBytes(options.dtype)));
            // While the vector grows, it holds its elements twice.
            if (2 * (std::ssize(bytes) + std::ssize(row)) > maxBytes) {
                throw RunError(
                    fmt::format("'{}' needs more than the {} bytes of memory that a file may take; stream it "
                                "with data.csv",
                                path, maxBytes));
            }
            if (parts[0].elements != columns.size) {
                throw RunError(fmt::format("'{}' changed while it was being read", path));
            }
            bytes.insert(bytes.end(), row.begin(), row.end());
        }
    } catch (const RunError& error) {
        return {{options.dtype, Shape().append(Dim::unknown()).append(columns)}, {}, error.problem()};
    }
    return {{options.dtype, {rows, columns.isKnown() ? columns.size : 0}}, std::move(bytes)};
}

} // namespace opscope
