#include "views/placement/peer_tables.h"

#include "engine/analysis/peer_placement.h"
#include "engine/measure/point_names.h"
#include "views/results/picture.h"
#include "views/results/table_cells.h"
#include "views/state/results.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QGridLayout>
#include <QLabel>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr std::array<TableColumn, 4> kTheirColumns{{
    {"Op", "As TensorFlow's log of devices names it"},
    {"Ran on", "The device that TensorFlow chose"},
    {"Calls", "How often it ran eagerly in one call. TensorFlow does not count the runs of a graph's nodes", true},
    {"How", "Eagerly, or as nodes of a graph"},
}};
constexpr std::array<TableColumn, 5> kOwnColumns{{
    {"Op", "What ran for the node"},
    {"Ran on", "The device that did the work"},
    {"Calls", "How often it ran in one call of the workload", true},
    {"Node", "The path of the drawn node"},
    {"Why", "Why it did not run where or how it was asked to"},
}};

TableRow rowFor(const OpRecord& op, bool isOwn) {
    TableRow row{{toQt(op.op)},
                 {.text = toQt(op.device), .colour = op.requestedDevice != op.device ? colours().warning : QColor()},
                 op.calls > 0 ? countCell(op.calls) : TableCell{"–"}};
    if (isOwn) {
        row.insert(row.end(), {{toQt(op.node)}, {toQt(op.reason)}});
    } else {
        row.push_back(
            {.text = op.calls > 0 ? QObject::tr("eagerly") : QObject::tr("in a graph"), .toolTip = toQt(op.reason)});
    }
    return row;
}

} // namespace

PeerTables::PeerTables()
    : m_sides{{{plainLabel({}, "fact"),
                new DataTable("framework placement", tr("TensorFlow's placement of each op"), kTheirColumns, 3)},
               {plainLabel({}, "fact"),
                new DataTable("own placement", tr("Opscope's placement of each op"), kOwnColumns, 4)}}} {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setHorizontalSpacing(24);
    grid->setVerticalSpacing(2);
    for (int column = 0; const Side& side : m_sides) {
        side.heading->setIndent(9);
        side.heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        grid->addWidget(side.heading, 0, column);
        grid->addWidget(side.table, 1, column);
        grid->setColumnStretch(column++, 1);
    }
    setFocusProxy(m_sides.front().table);
}

void PeerTables::present(const Results& results, const QStringList& words) {
    const Point& point = *results.point();
    const Point* counterpart = ownCounterpart(*results.session(), point);
    auto& [theirs, own] = m_sides;
    theirs.series = point.strategy;
    theirs.ops = results.ops();
    theirs.heading->setText(tr("%1, from the log of TensorFlow %2")
                                .arg(toQt(point.strategy), toQt(frameworkVersion(point, *results.session()))));
    own.series = counterpart != nullptr ? counterpart->strategy : "";
    own.ops = counterpart != nullptr ? results.reader().ops(counterpart->id) : std::vector<OpRecord>();
    own.heading->setText(counterpart != nullptr ? tr("Opscope's %1, at the same parameters").arg(toQt(own.series))
                                                : tr("Opscope has no traced call at these parameters"));
    for (Side& side : m_sides) {
        std::erase_if(side.ops, [&](const OpRecord& op) {
            const QString text = toQt(op.node + " " + op.op + " " + op.device + " " + op.reason);
            // TensorFlow's log has nothing to set beside dispatch, allocation and the like.
            return (op.kind != "kernel" && op.kind != "transfer" && op.kind != "host_call") ||
                   !std::ranges::all_of(words,
                                        [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
        });
        std::vector<TableRow> rows;
        rows.reserve(side.ops.size());
        for (const OpRecord& op : side.ops) {
            rows.push_back(rowFor(op, &side == &own));
        }
        side.table->setRows(std::move(rows));
    }
}

void PeerTables::addTo(Picture& picture) const {
    for (const Side& side : m_sides) {
        picture.addTitle(side.heading->text());
        side.table->addTo(picture);
    }
}

CsvTable PeerTables::tableOfData() const {
    CsvTable table{"series", "node", "op", "requested_device", "device", "reason", "calls"};
    for (const Side& side : m_sides) {
        for (const std::size_t row : side.table->order()) {
            const OpRecord& op = side.ops[row];
            table.addRow({side.series, op.node, op.op, op.requestedDevice, op.device, op.reason,
                          op.calls > 0 ? JsonValue(op.calls) : JsonValue()});
        }
    }
    return table;
}

} // namespace opscope::views
