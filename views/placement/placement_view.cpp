#include "views/placement/placement_view.h"

#include "engine/analysis/scaling.h"
#include "engine/measure/units.h"
#include "views/results/image_export.h"
#include "views/results/point_chooser.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QHeaderView>
#include <QScrollBar>
#include <QTreeWidget>

#include <algorithm>
#include <array>

namespace opscope::views {
namespace {

struct Column {
    const char* title;
    const char* meaning;
    bool isNumber = false;
};

constexpr std::array<Column, 10> kColumns{{
    {"Node", "The path of the drawn node"},
    {"Op", "What ran for it; a formula expands to several ops"},
    {"Kind", "A kernel, or the part of overhead that this is"},
    {"Asked for", "The device that the node or the run named"},
    {"Ran on", "The device that did the work"},
    {"Why", "Why it did not run where or how it was asked to"},
    {"Calls", "How often it ran in one call of the workload", true},
    {"Bytes", "What all those copies moved", true},
    {"Time", "All those calls together, in a traced pass", true},
    {"Share", "Of the call. Time in which a kernel was running counts for that kernel only", true},
}};
constexpr int kWhyColumn = 5;
constexpr int kBytesColumn = 7;

QString whyText(const OpRecord& op) {
    return op.reason.empty() && !op.source.empty() ? QObject::tr("the value of %1").arg(toQt(op.source))
                                                   : toQt(op.reason);
}

QTreeWidgetItem* rowFor(const OpRecord& op, double wholeNs) {
    const std::optional<double> share = shareOf(chargedNs(op), wholeNs);
    auto* row = new QTreeWidgetItem(
        QStringList{op.node.empty() ? QObject::tr("(whole call)") : toQt(op.node), toQt(op.op), toQt(op.kind),
                    toQt(op.requestedDevice), toQt(op.device), whyText(op), toQt(groupedDigits(op.calls)),
                    op.bytes > 0 ? toQt(formatBytes(op.bytes)) : "",
                    op.totalNs ? toQt(formatDuration(*op.totalNs)) : "–", share ? percentText(*share) : "–"});
    row->setData(0, Qt::UserRole, toQt(op.node));
    row->setToolTip(kWhyColumn, plainToolTip(whyText(op)));
    for (int column = kWhyColumn + 1; column < row->columnCount(); ++column) {
        row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    return row;
}

OpKey keyOf(const QTreeWidgetItem& row) {
    return {row.data(0, Qt::UserRole).toString().toStdString(), row.text(1).toStdString()};
}

} // namespace

PlacementView::PlacementView(Document& document, Results& results)
    : ResultView(document, results), m_table(new QTreeWidget) {
    m_table->setObjectName("placement");
    m_table->setAccessibleName(tr("Placement of each op"));
    m_table->setRootIsDecorated(false);
    m_table->setUniformRowHeights(true);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->setColumnCount(kColumns.size());
    for (int index = 0; const Column& column : kColumns) {
        m_table->headerItem()->setText(index, tr(column.title));
        m_table->headerItem()->setToolTip(index, tr(column.meaning));
        m_table->headerItem()->setTextAlignment(index++,
                                                Qt::AlignVCenter | (column.isNumber ? Qt::AlignRight : Qt::AlignLeft));
    }
    m_table->header()->setStretchLastSection(false);
    m_table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->header()->setSectionResizeMode(kWhyColumn, QHeaderView::Stretch);
    setContent(m_table);
    addControl(new PointChooser(results));
    setContentsMargins(10, 4, 10, 0);
    connect(m_table, &QTreeWidget::itemClicked, this,
            [&document](const QTreeWidgetItem* row) { document.selectOp(keyOf(*row)); });
}

QString PlacementView::present() {
    if (QString reason = whyNoPoint(tr("see where each op runs and how long it takes")); !reason.isEmpty()) {
        return reason;
    }
    const int scrolled = m_table->verticalScrollBar()->value();
    const double wholeNs = tracedNs(results().ops());
    m_table->clear();
    for (const OpRecord& op : results().ops()) {
        m_table->addTopLevelItem(rowFor(op, wholeNs));
    }
    m_table->setColumnHidden(kBytesColumn,
                             std::ranges::none_of(results().ops(), [](const OpRecord& op) { return op.bytes > 0; }));
    m_table->doItemsLayout();
    m_table->verticalScrollBar()->setValue(scrolled);
    markSelection();
    return results().ops().empty() ? tr("This point has no traced pass. Choose another one.") : QString();
}

void PlacementView::markSelection() {
    for (int index = 0; index < m_table->topLevelItemCount(); ++index) {
        QTreeWidgetItem* row = m_table->topLevelItem(index);
        row->setSelected(document().isOpSelected(keyOf(*row)));
    }
}

void PlacementView::writePicture(const std::filesystem::path& path) {
    writeImage(path, m_table->size(), [this](QPaintDevice& device) { m_table->render(&device); });
}

CsvTable PlacementView::tableOfData() {
    CsvTable table{"node", "op", "kind", "requested_device", "device", "reason", "calls", "bytes", "total_ns"};
    for (const OpRecord& op : results().ops()) {
        table.addRow({op.node, op.op, op.kind, op.requestedDevice, op.device, op.reason, op.calls, op.bytes,
                      cellOf(op.totalNs)});
    }
    return table;
}

} // namespace opscope::views
