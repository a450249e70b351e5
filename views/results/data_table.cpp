#include "views/results/data_table.h"

#include "views/results/picture.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include <algorithm>
#include <numeric>

namespace opscope::views {
namespace {

constexpr int kBarRole = Qt::UserRole + 1;
constexpr int kLeastColumnWidth = 56;
/// Columns are sized by this many rows, as a table is rebuilt for each point that a run stores.
constexpr int kMeasuredRows = 64;
constexpr int kPaintedRowHeight = 24;
constexpr int kPaintedPadding = 9;
constexpr double kLeastWideShare = 0.2;
/// A taller picture is of no use, and a PNG has its limits.
constexpr std::size_t kMostPaintedRows = 200;

void paintBar(QPainter& painter, const QRectF& cell, double share, const QColor& colour) {
    const double width = std::clamp(share, 0.0, 1.0) * (cell.width() - kPaintedPadding);
    painter.fillRect(QRectF(cell.right() - kPaintedPadding - width, cell.bottom() - 5, width, 3),
                     colour.isValid() ? colour : colours().accent);
}

class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        paintBar(*painter, option.rect, index.data(kBarRole).toDouble(),
                 index.data(Qt::ForegroundRole).value<QColor>());
    }
};

Qt::Alignment sideOf(const TableColumn& column) {
    return Qt::AlignVCenter | (column.isNumber ? Qt::AlignRight : Qt::AlignLeft);
}

bool comesBefore(const TableCell& a, const TableCell& b, bool isNumber, bool isReversed) {
    if (!isNumber) {
        const int order = a.text.compare(b.text, Qt::CaseInsensitive);
        return isReversed ? order > 0 : order < 0;
    }
    if (!a.number || !b.number) {
        return a.number.has_value() && !b.number.has_value();
    }
    return isReversed ? *a.number < *b.number : *a.number > *b.number;
}

QFont paintedFont(bool isHeading) {
    return isHeading ? textFont(11, QFont::DemiBold) : textFont(12);
}

/// Between words, unless one is longer than a line, as the name of a kernel can be.
Qt::TextFlag wrapOf(const QString& text, double width) {
    const QRectF wrapped =
        QFontMetricsF(paintedFont(false)).boundingRect(QRectF(0, 0, width, 0), Qt::TextWordWrap, text);
    return wrapped.width() > width ? Qt::TextWrapAnywhere : Qt::TextWordWrap;
}

void paintCell(QPainter& painter, const QRectF& box, const TableCell& cell, const QFont& font, Qt::Alignment side,
               bool wraps) {
    const QRectF room = box.adjusted(kPaintedPadding, 0, -kPaintedPadding, 0);
    const QColor colour = cell.colour.isValid() ? cell.colour : colours().text;
    if (wraps) {
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(room, static_cast<int>(side) | wrapOf(cell.text, room.width()) | Qt::TextDontClip, cell.text);
    } else {
        drawLine(painter, room, cell.text, font, colour, side);
    }
}

} // namespace

DataTable::DataTable(const QString& name, const QString& purpose, std::span<const TableColumn> columns, int wideColumn)
    : m_columns(columns), m_wideColumn(wideColumn) {
    setObjectName(name);
    setAccessibleName(purpose);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setItemDelegate(new BarDelegate(this));
    setColumnCount(static_cast<int>(columns.size()));
    for (int index = 0; const TableColumn& column : columns) {
        headerItem()->setToolTip(index, plainToolTip(tr(column.meaning)));
        headerItem()->setTextAlignment(index++, sideOf(column));
    }
    header()->setStretchLastSection(false);
    header()->setMinimumSectionSize(kLeastColumnWidth);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(wideColumn, QHeaderView::Stretch);
    header()->setResizeContentsPrecision(kMeasuredRows);
    header()->setSectionsClickable(true);
    rebuild();

    // A third click brings the first order back.
    connect(header(), &QHeaderView::sectionClicked, this, [this](int column) {
        const bool isAgain = column == m_sortedColumn;
        sortBy(isAgain && m_isReversed ? kUnsorted : column, isAgain && !m_isReversed);
    });
    connect(this, &QTreeWidget::itemSelectionChanged, this, &DataTable::reportChoice);
    connect(this, &QTreeWidget::itemClicked, this, &DataTable::reportChoice);
}

void DataTable::setWideColumn(int column) {
    if (column != m_wideColumn) {
        header()->setSectionResizeMode(m_wideColumn, QHeaderView::ResizeToContents);
        header()->setSectionResizeMode(column, QHeaderView::Stretch);
        m_wideColumn = column;
    }
}

void DataTable::setRows(std::vector<TableRow> rows) {
    m_rows = std::move(rows);
    m_isMarked.resize(m_rows.size());
    rebuild();
}

void DataTable::sortBy(int column, bool isReversed) {
    m_sortedColumn = column;
    m_isReversed = isReversed;
    rebuild();
    emit sorted();
}

void DataTable::rebuild() {
    const QScopedValueRollback updating(m_isUpdating, true);
    m_order.resize(m_rows.size());
    std::iota(m_order.begin(), m_order.end(), 0);
    if (m_sortedColumn != kUnsorted) {
        std::ranges::stable_sort(m_order, [this](std::size_t a, std::size_t b) {
            return comesBefore(m_rows[a][m_sortedColumn], m_rows[b][m_sortedColumn], m_columns[m_sortedColumn].isNumber,
                               m_isReversed);
        });
    }
    // The header's own indicator would widen every column.
    for (int index = 0; const TableColumn& column : m_columns) {
        const QString arrow = column.isNumber == m_isReversed ? " ↑" : " ↓";
        headerItem()->setText(index, tr(column.title) + (index == m_sortedColumn ? arrow : ""));
        ++index;
    }
    QList<QTreeWidgetItem*> items;
    for (const std::size_t row : m_order) {
        QTreeWidgetItem* item = items.emplace_back(new QTreeWidgetItem);
        for (int index = 0; const TableCell& cell : m_rows[row]) {
            item->setText(index, cell.text);
            item->setToolTip(index, plainToolTip(cell.toolTip.isEmpty() ? cell.text : cell.toolTip));
            item->setData(index, kBarRole, cell.bar);
            item->setData(index, Qt::ForegroundRole, cell.colour.isValid() ? QVariant(cell.colour) : QVariant());
            item->setTextAlignment(index, sideOf(m_columns[index]));
            ++index;
        }
    }
    const int scrolled = verticalScrollBar()->value();
    clear();
    addTopLevelItems(items);
    applyMarks();
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

void DataTable::markRows(const std::function<bool(std::size_t)>& isMarked) {
    const std::vector<bool> before = m_isMarked;
    for (std::size_t row = 0; row < m_rows.size(); ++row) {
        m_isMarked[row] = isMarked(row);
    }
    applyMarks();
    if (m_isMarked != before && currentItem() != nullptr && currentItem()->isSelected()) {
        scrollToItem(currentItem());
    }
}

void DataTable::applyMarks() {
    const QScopedValueRollback updating(m_isUpdating, true);
    QItemSelection selection;
    for (int index = 0; const std::size_t row : m_order) {
        if (m_isMarked[row]) {
            selection.select(model()->index(index, 0), model()->index(index, columnCount() - 1));
        }
        ++index;
    }
    selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    // The arrow keys go on from the highlight. Moving the current row must not scroll, as it happens on every refresh.
    if (!selection.isEmpty() && !selection.contains(currentIndex())) {
        setAutoScroll(false);
        selectionModel()->setCurrentIndex(selection.front().topLeft(), QItemSelectionModel::NoUpdate);
        setAutoScroll(true);
    }
}

void DataTable::reportChoice() {
    if (m_isUpdating) {
        return;
    }
    // Queued, since a listener may rebuild the rows while the view is still handling the event.
    if (const QList<QTreeWidgetItem*> items = selectedItems(); !items.isEmpty()) {
        const std::size_t row = m_order[indexOfTopLevelItem(items.contains(currentItem()) ? currentItem() : items[0])];
        QMetaObject::invokeMethod(
            this,
            [this, row] {
                if (row < m_rows.size()) {
                    emit rowChosen(row);
                }
            },
            Qt::QueuedConnection);
    }
}

std::vector<double> DataTable::paintedWidths() const {
    std::vector<double> widths(m_columns.size());
    for (int index = 0; index < columnCount(); ++index) {
        if (index == m_wideColumn || isColumnHidden(index)) {
            continue;
        }
        double widest = QFontMetricsF(paintedFont(true)).horizontalAdvance(headerItem()->text(index));
        for (const TableRow& row : m_rows) {
            widest = std::max(widest, QFontMetricsF(paintedFont(false)).horizontalAdvance(row[index].text));
        }
        widths[index] = widest + (2 * kPaintedPadding) + 4;
    }
    const double others = std::accumulate(widths.begin(), widths.end(), 0.0);
    const double squeeze = std::min(1.0, Picture::kWidth * (1 - kLeastWideShare) / others);
    for (double& width : widths) {
        width *= squeeze;
    }
    widths[m_wideColumn] = Picture::kWidth - (others * squeeze);
    return widths;
}

void DataTable::addTo(Picture& picture) const {
    TableRow headings;
    for (int index = 0; index < columnCount(); ++index) {
        headings.push_back({.text = headerItem()->text(index), .colour = colours().muted});
    }
    std::vector<TableRow> rows{headings};
    for (const std::size_t row : std::span(m_order).first(std::min(m_order.size(), kMostPaintedRows))) {
        rows.push_back(m_rows[row]);
    }
    const std::vector<double> widths = paintedWidths();
    const QRect wideRoom(0, 0, static_cast<int>(widths[m_wideColumn]) - (2 * kPaintedPadding), 0);
    std::vector<int> heights;
    heights.reserve(rows.size());
    for (const TableRow& row : rows) {
        const QString& wide = row[m_wideColumn].text;
        const QRect text =
            QFontMetrics(paintedFont(false)).boundingRect(wideRoom, wrapOf(wide, wideRoom.width()), wide);
        heights.push_back(std::max(kPaintedRowHeight, text.height() + kPaintedPadding));
    }
    picture.add(std::accumulate(heights.begin(), heights.end(), 0), [=, this](QPainter& painter) {
        for (std::size_t row = 0; row < rows.size(); ++row) {
            QRectF box(0, 0, 0, heights[row]);
            for (int index = 0; const TableCell& cell : rows[row]) {
                box = QRectF(box.right(), 0, widths[index], box.height());
                if (box.width() > 0) {
                    paintBar(painter, box, cell.bar, cell.colour);
                    paintCell(painter, box, cell, paintedFont(row == 0), sideOf(m_columns[index]),
                              index == m_wideColumn);
                }
                ++index;
            }
            painter.fillRect(QRectF(0, box.bottom() - 1, box.right(), 1),
                             row == 0 ? colours().border : colours().faint);
            painter.translate(0, box.height());
        }
    });
    if (m_order.size() > kMostPaintedRows) {
        picture.addNote(tr("%1 more rows are in the CSV export.").arg(m_order.size() - kMostPaintedRows));
    }
}

} // namespace opscope::views
