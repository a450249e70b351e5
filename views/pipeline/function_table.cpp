#include "views/pipeline/function_table.h"

#include "engine/analysis/scaling.h"
#include "engine/measure/units.h"
#include "views/theme/theme.h"

#include <QHeaderView>
#include <QPainter>

#include <array>

namespace opscope::views {
namespace {

struct Column {
    const char* title;
    const char* meaning;
};

constexpr std::array<Column, 9> kColumns{{
    {"Function", "The path of a mapspec or call node"},
    {"Executor", "What runs its iterations: serial, threads or processes"},
    {"Storage", "Where its results are kept: in memory, or each in a file"},
    {"Workers", "How many threads or processes ran it"},
    {"Calls", "Runs of its body in one call of the workload"},
    {"Time", "From its start to its end, in a traced call"},
    {"CPU time", "Processor time, of its worker threads and processes too"},
    {"Peak memory", "The most tensor memory that it added to what was live when it began"},
    {"Overhead per iteration", "Its time in which none of its kernels was running, over its calls"},
}};
constexpr int kFirstNumberColumn = 3;
constexpr int kPaintedRowHeight = 24;

Qt::Alignment sideOf(int column) {
    return column < kFirstNumberColumn ? Qt::AlignLeft : Qt::AlignRight;
}

} // namespace

FunctionTable::FunctionTable(QWidget* parent) : QTreeWidget(parent) {
    setObjectName("functions");
    setAccessibleName(tr("Profile of each function"));
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setSelectionMode(QAbstractItemView::ExtendedSelection);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setColumnCount(kColumns.size());
    for (int index = 0; const Column& column : kColumns) {
        headerItem()->setText(index, tr(column.title));
        headerItem()->setToolTip(index, tr(column.meaning));
        headerItem()->setTextAlignment(index, sideOf(index) | Qt::AlignVCenter);
        ++index;
    }
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
}

void FunctionTable::present(const std::vector<FunctionRow>& functions) {
    clear();
    for (const auto& [function, overheadNs] : functions) {
        auto* row = new QTreeWidgetItem(
            this,
            QStringList{toQt(function.node), function.executor.empty() ? "–" : toQt(function.executor),
                        function.storage.empty() ? "–" : toQt(function.storage), QString::number(function.workers),
                        toQt(groupedDigits(function.calls)), toQt(formatDuration(function.wallNs)),
                        toQt(formatDuration(function.cpuNs)), toQt(formatBytes(function.peakBytes)),
                        overheadNs ? toQt(formatDuration(*overheadNs)) : "–"});
        for (int column = kFirstNumberColumn; column < columnCount(); ++column) {
            row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        }
    }
    constexpr int kScrollBarRoom = 9;
    ensurePolished();
    setFixedHeight(header()->sizeHint().height() + (topLevelItemCount() * sizeHintForRow(0)) + kScrollBarRoom);
}

void FunctionTable::markNodes(const std::set<std::string>& nodes) {
    for (int index = 0; index < topLevelItemCount(); ++index) {
        topLevelItem(index)->setSelected(nodes.contains(topLevelItem(index)->text(0).toStdString()));
    }
}

int FunctionTable::paintedHeight() const {
    return (topLevelItemCount() + 1) * kPaintedRowHeight;
}

void FunctionTable::paint(QPainter& painter, int width) const {
    // The first and the last column are half as wide again.
    const double unit = width / (columnCount() + 1.0);
    for (int index = -1; index < topLevelItemCount(); ++index) {
        const bool isHeading = index < 0;
        const QTreeWidgetItem& row = isHeading ? *headerItem() : *topLevelItem(index);
        QRectF cell(0, (index + 1) * kPaintedRowHeight, 0, kPaintedRowHeight);
        for (int column = 0; column < columnCount(); ++column) {
            cell.moveLeft(cell.right());
            cell.setWidth(column == 0 || column == columnCount() - 1 ? 1.5 * unit : unit);
            drawLine(painter, cell, row.text(column), isHeading ? textFont(11, QFont::DemiBold) : textFont(12),
                     isHeading ? colours().muted : colours().text, sideOf(column));
        }
        painter.fillRect(QRectF(0, cell.bottom() - 1, width, 1), isHeading ? colours().border : colours().faint);
    }
}

} // namespace opscope::views
