#include "views/placement/placement_view.h"

#include "engine/analysis/scaling.h"
#include "engine/measure/units.h"
#include "views/results/point_chooser.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QHeaderView>
#include <QLabel>
#include <QScrollBar>
#include <QStackedLayout>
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

std::string nodeOf(const QTreeWidgetItem& row) {
    return row.data(0, Qt::UserRole).toString().toStdString();
}

QString whyEmpty(const Point* point) {
    if (point == nullptr) {
        return QObject::tr("Press Run to see where each op runs and how long it takes.");
    }
    if (point->status != PointStatus::Ok) {
        return toQt(statusName(point->status)) + ": " + toQt(point->reason);
    }
    return QObject::tr("This point has no traced pass. Choose another one.");
}

} // namespace

PlacementView::PlacementView(Document& document, Results& results, QWidget* parent)
    : QWidget(parent), m_document(document), m_results(results), m_table(new QTreeWidget),
      m_empty(plainLabel({}, "empty")), m_pages(new QStackedLayout(this)), m_points(new PointChooser(results)) {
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
    m_pages->addWidget(m_empty);
    m_pages->addWidget(m_table);
    setContentsMargins(10, 4, 10, 0);

    connect(m_table, &QTreeWidget::itemClicked, this,
            [this](const QTreeWidgetItem* row) { m_document.select({nodeOf(*row)}); });
    connect(&document, &Document::selectionChanged, this, &PlacementView::markSelectedNodes);
    connect(&results, &Results::pointChanged, this, &PlacementView::refresh);
}

QWidget* PlacementView::controls() const {
    return m_points;
}

void PlacementView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void PlacementView::refresh() {
    if (!isVisible()) {
        return; // During a run the window shares the processor with what is being timed.
    }
    const int scrolled = m_table->verticalScrollBar()->value();
    const double wholeNs = tracedNs(m_results.ops());
    m_table->clear();
    for (const OpRecord& op : m_results.ops()) {
        m_table->addTopLevelItem(rowFor(op, wholeNs));
    }
    m_table->setColumnHidden(kBytesColumn,
                             std::ranges::none_of(m_results.ops(), [](const OpRecord& op) { return op.bytes > 0; }));
    m_table->doItemsLayout();
    m_table->verticalScrollBar()->setValue(scrolled);
    m_empty->setText(whyEmpty(m_results.point()));
    m_pages->setCurrentWidget(m_results.ops().empty() ? static_cast<QWidget*>(m_empty) : m_table);
    markSelectedNodes();
}

void PlacementView::markSelectedNodes() {
    for (int index = 0; index < m_table->topLevelItemCount(); ++index) {
        QTreeWidgetItem* row = m_table->topLevelItem(index);
        row->setSelected(m_document.isSelected(nodeOf(*row)));
    }
}

} // namespace opscope::views
