#pragma once

#include <QTreeWidget>

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace opscope::views {

class Picture;

struct TableColumn {
    const char* title;
    const char* meaning;
    bool isNumber = false;
};

struct TableCell {
    QString text;
    /// What a column of numbers is sorted by. Cells without one go last.
    std::optional<double> number;
    /// By default the text.
    QString toolTip;
    /// From 0 to 1, for a bar under the text.
    double bar = 0;
    /// Of the text, if it has one of its own.
    QColor colour;
};

using TableRow = std::vector<TableCell>;

/// A table that a click on a heading sorts, and that can be drawn into an export. Rows are known by their place in
/// what setRows() was given, however they are sorted.
class DataTable : public QTreeWidget {
    Q_OBJECT

public:
    static constexpr int kUnsorted = -1;

    /// `wideColumn` takes the room that the others leave. The columns must outlive the table.
    DataTable(const QString& name, const QString& purpose, std::span<const TableColumn> columns, int wideColumn);

    void setWideColumn(int column);
    /// It keeps its order and its scroll position. Mark the rows afterwards.
    void setRows(std::vector<TableRow> rows);
    /// Highlights rows, and scrolls to one of them if the highlight has changed.
    void markRows(const std::function<bool(std::size_t)>& isMarked);
    /// From top to bottom.
    const std::vector<std::size_t>& order() const { return m_order; }

    int sortedColumn() const { return m_sortedColumn; }
    /// Numbers start with the largest, and text with A.
    void sortBy(int column, bool isReversed = false);

    /// The table must outlive the picture.
    void addTo(Picture& picture) const;

signals:
    /// By mouse or by keyboard.
    void rowChosen(std::size_t row);
    void sorted();

protected:
    const TableRow& rowAt(std::size_t row) const { return m_rows.at(row); }

private:
    void rebuild();
    void applyMarks();
    void reportChoice();
    std::vector<double> paintedWidths() const;

    std::span<const TableColumn> m_columns;
    int m_wideColumn;
    std::vector<TableRow> m_rows;
    std::vector<std::size_t> m_order;
    std::vector<bool> m_isMarked;
    int m_sortedColumn = kUnsorted;
    bool m_isReversed = false;
    bool m_isUpdating = false;
};

} // namespace opscope::views
