#include "views/placement/placement_view.h"

#include "engine/measure/point_names.h"
#include "engine/traces/traced_names.h"
#include "views/placement/peer_tables.h"
#include "views/results/choices.h"
#include "views/results/kinds.h"
#include "views/results/picture.h"
#include "views/results/point_chooser.h"
#include "views/results/python_points.h"
#include "views/results/table_cells.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>

#include <algorithm>
#include <array>

namespace opscope::views {
namespace {

constexpr std::array<TableColumn, 11> kColumns{{
    {"Node", "The path of the drawn node. In an imported trace, the host op that it belongs to"},
    {"Op", "What ran for it; a formula expands to several ops"},
    {"Kind", "A kernel, or the part of overhead that this is"},
    {"Asked for", "The device that the node or the run named"},
    {"Ran on", "The device that did the work"},
    {"Why", "Why it did not run where or how it was asked to"},
    {"Calls", "How often it ran in one call of the workload", true},
    {"Bytes", "What all those copies moved", true},
    {"Time", "All those calls together, in a traced pass. An op inside a fused kernel has no time of its own", true},
    {"Adds",
     "What it adds to the call. Time in which a kernel was running counts for that kernel only, and a copy or a wait "
     "also has the idle time round it",
     true},
    {"Share", "What it adds, over the time of the call", true},
}};
constexpr int kOpColumn = 1;
constexpr int kAskedForColumn = 3;
constexpr int kWhyColumn = 5;
constexpr int kBytesColumn = 7;
constexpr int kAddsColumn = 9;

QString whyText(const OpRecord& op) {
    return op.reason.empty() && !op.source.empty() ? QObject::tr("the value of %1").arg(toQt(op.source))
                                                   : toQt(op.reason);
}

TableRow rowFor(const OpRecord& op, double wholeNs, bool isOfTrace) {
    constexpr std::size_t kLongestNode = 44;
    constexpr std::size_t kLongestOp = 120;
    const std::optional<double> share = shareOf(chargedNs(op), wholeNs);
    const bool hasMoved = !op.reason.empty() && op.requestedDevice != op.device;
    const QString noNode = isOfTrace ? QObject::tr("(no host op)") : QObject::tr("(whole call)");
    return {{.text = op.node.empty() ? noNode : toQt(isOfTrace ? cutName(op.node, kLongestNode) : op.node),
             .toolTip = toQt(op.node)},
            {.text = toQt(shortOpName(op.op, kLongestOp)), .toolTip = toQt(cutName(op.op, kLongestNameInToolTip))},
            {.text = toQt(op.kind), .toolTip = kindMeaning(op.kind)},
            {toQt(op.requestedDevice)},
            {.text = toQt(op.device), .colour = hasMoved ? colours().warning : QColor()},
            {whyText(op)},
            countCell(op.calls),
            op.bytes > 0 ? bytesCell(op.bytes) : TableCell(),
            durationCell(op.totalNs),
            durationCell(chargedNs(op)),
            {.text = share ? percentText(*share) : "–", .number = share, .bar = share.value_or(0)}};
}

/// Each word has to be in some column of text, or in a part of a name that is left out there.
bool matches(const OpRecord& op, const TableRow& row, const QStringList& words) {
    return std::ranges::all_of(words, [&](const QString& word) {
        return toQt(op.node + " " + op.op).contains(word, Qt::CaseInsensitive) ||
               std::ranges::any_of(std::span(row).first(kWhyColumn + 1), [&](const TableCell& cell) {
                   return cell.text.contains(word, Qt::CaseInsensitive);
               });
    });
}

} // namespace

PlacementView::PlacementView(Document& document, Results& results)
    : ResultView(document, results),
      m_table(new DataTable("placement", tr("Placement of each op"), kColumns, kWhyColumn)), m_peers(new PeerTables),
      m_summary(plainLabel({}, "muted")), m_filter(new QLineEdit) {
    m_summary->setObjectName("summary");
    m_summary->setWordWrap(true);
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(10, 4, 10, 4);
    column->setSpacing(4);
    column->addWidget(m_table, 1);
    column->addWidget(m_peers, 1);
    column->addWidget(m_summary);
    content->setFocusProxy(m_table);
    setContent(content);

    addControl(new PointChooser(results));
    m_filter->setObjectName("filter");
    m_filter->setAccessibleName(tr("Filter the ops"));
    m_filter->setPlaceholderText(tr("Filter"));
    m_filter->setToolTip(tr("Keeps the rows that have all these words in their node, op, kind, devices or reason"));
    m_filter->setClearButtonEnabled(true);
    m_filter->setMinimumWidth(90);
    m_filter->setMaximumWidth(180);
    addControl(m_filter);
    m_kind = addList("kind", tr("The kind of rows to show"));
    m_order = addList("sort", tr("The order of the rows. A click on a heading also sets it"));
    offerOrders();

    connect(m_filter, &QLineEdit::textChanged, this, &PlacementView::refresh);
    connect(m_order, &QComboBox::activated, this, [this](int index) { m_table->sortBy(index + DataTable::kUnsorted); });
    connect(m_table, &DataTable::sorted, this,
            [this] { m_order->setCurrentIndex(m_table->sortedColumn() - DataTable::kUnsorted); });
    connect(m_table, &DataTable::rowChosen, this,
            [this, &document](std::size_t row) { document.selectOp({m_shown.at(row).node, m_shown.at(row).op}); });
}

void PlacementView::offerOrders() {
    std::vector<ListEntry> entries{{tr("In the plan's order"), "plan"}};
    for (const TableColumn& column : kColumns) {
        entries.push_back({tr("By %1").arg(tr(column.title).toLower()),
                           QString(column.title).toLower().replace(' ', '-'), tr(column.meaning)});
    }
    offer(*m_order, entries, "plan");
}

void PlacementView::offerKinds() {
    QStringList kinds;
    for (const OpRecord& op : results().ops()) {
        kinds += toQt(op.kind);
    }
    // The choice outlasts a point that lacks the kind, so that points can be compared.
    const QString current = m_kind->currentIndex() > 0 ? chosen(*m_kind) : "all";
    kinds += current;
    kinds.removeAll("all");
    kinds.removeDuplicates();
    kinds.sort();
    std::vector<ListEntry> entries{{tr("All kinds"), "all"}};
    for (const QString& kind : kinds) {
        entries.push_back({kind, kind, kindMeaning(kind.toStdString())});
    }
    offer(*m_kind, entries, current);
}

bool PlacementView::showsPython() const {
    return results().point() != nullptr && runsInPython(*results().point());
}

QString PlacementView::presentPython() {
    const Point& point = *results().point();
    m_shown.clear();
    m_table->setRows({});
    m_summary->hide();
    if (results().ops().empty()) {
        return point.strategy.starts_with("tensorflow/") ? tr("This point has no log of TensorFlow's devices. It is "
                                                              "kept only for short calls, so try a smaller size.")
                                                         : pythonLacks(point, tr("list of ops"));
    }
    m_peers->present(results(), m_filter->text().split(' ', Qt::SkipEmptyParts));
    return {};
}

QString PlacementView::present() {
    for (QWidget* own : std::initializer_list<QWidget*>{m_table, m_kind, m_order}) {
        own->setVisible(!showsPython());
    }
    m_peers->setVisible(showsPython());
    m_table->parentWidget()->setFocusProxy(showsPython() ? static_cast<QWidget*>(m_peers) : m_table);
    offerKinds();
    m_order->setItemText(0, showsTrace() ? tr("By kind and time") : tr("In the plan's order"));
    if (QString reason = whyNoPoint(tr("see where each op runs and how long it takes")); !reason.isEmpty()) {
        return reason;
    }
    if (showsPython()) {
        return presentPython();
    }
    const std::vector<OpRecord>& ops = results().ops();
    if (ops.empty()) {
        return tr("This point has no traced pass. Choose another one.");
    }
    m_wholeNs = wholeOfCallNs(ops, results().point()->timeNs);
    m_shown.clear();
    const QStringList words = m_filter->text().split(' ', Qt::SkipEmptyParts);
    std::vector<TableRow> rows;
    for (const OpRecord& op : ops) {
        TableRow row = rowFor(op, m_wholeNs, showsTrace());
        if ((m_kind->currentIndex() <= 0 || chosen(*m_kind) == toQt(op.kind)) && matches(op, row, words)) {
            rows.push_back(std::move(row));
            m_shown.push_back(op);
        }
    }
    m_table->setRows(std::move(rows));
    m_table->setWideColumn(showsTrace() ? kOpColumn : kWhyColumn);
    m_table->setColumnHidden(kAskedForColumn, showsTrace());
    m_table->setColumnHidden(kWhyColumn, showsTrace());
    m_table->setColumnHidden(kBytesColumn, std::ranges::none_of(ops, [](const OpRecord& op) { return op.bytes > 0; }));
    m_table->setColumnHidden(kAddsColumn,
                             std::ranges::all_of(ops, [](const OpRecord& op) { return chargedNs(op) == op.totalNs; }));
    const double shownShare = shareOf(tracedNs(m_shown), m_wholeNs).value_or(1);
    m_summary->setText(m_shown.size() < ops.size()
                           ? tr("The filters keep %1 of %2 rows, with %3 of the call's time.")
                                 .arg(m_shown.size())
                                 .arg(ops.size())
                                 .arg(percentText(shownShare))
                           : tr("%1 of the call's time is unattributed: no traced op accounts for it.")
                                 .arg(percentText(1 - shownShare)));
    m_summary->setVisible(m_shown.size() < ops.size() || shownShare < 0.995);
    markSelection();
    return m_shown.empty() ? tr("No op passes the filters. Clear the text, or choose All kinds.") : QString();
}

void PlacementView::markSelection() {
    m_table->markRows([this](std::size_t row) { return isMarked({m_shown[row].node, m_shown[row].op}); });
}

void PlacementView::writePicture(const std::filesystem::path& path) {
    Picture picture(exportHeading(true));
    if (showsPython()) {
        m_peers->addTo(picture);
        picture.addNote(conditions());
        picture.write(path);
        return;
    }
    m_table->addTo(picture);
    picture.addNote(m_summary->isHidden() ? QString() : m_summary->text());
    picture.addNote(showsTrace() ? tr("Calls, bytes and times are those of the whole trace. A host op's time leaves "
                                      "out the ops and calls inside it.")
                                 : tr("Calls, bytes and times are those of one traced call of the workload."));
    picture.addNote(conditions());
    picture.write(path);
}

CsvTable PlacementView::tableOfData() {
    if (showsPython()) {
        return m_peers->tableOfData();
    }
    CsvTable table{"node",  "op",    "kind",     "requested_device", "device", "reason",
                   "calls", "bytes", "total_ns", "exposed_ns",       "share",  "source"};
    for (const std::size_t row : m_table->order()) {
        const OpRecord& op = m_shown[row];
        table.addRow({op.node, op.op, op.kind, op.requestedDevice, op.device, op.reason, op.calls, op.bytes,
                      cellOf(op.totalNs), cellOf(op.exposedNs), cellOf(shareOf(chargedNs(op), m_wholeNs)), op.source});
    }
    return table;
}

} // namespace opscope::views
