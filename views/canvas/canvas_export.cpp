#include "views/canvas/canvas_export.h"

#include "engine/edit/captions.h"
#include "views/canvas/canvas_overlays.h"
#include "views/canvas/canvas_scene.h"
#include "views/results/image_export.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/colours.h"

#include <QPainter>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kMargin = 20;
constexpr int kLeastWidth = 760;
/// A PNG has twice as many pixels, and Qt paints on 32,767 at most.
constexpr double kLongestSide = 8000;

void addRows(CsvTable& table, const Document& document, const Results* results, const NodeChanges* changes,
             const DrawnGraph& graph, const std::string& graphPath) {
    for (const DrawnNode& node : graph.nodes) {
        const std::string path = nodePath(graphPath, node.id);
        JsonList row{path, node.op, node.label, nodeText(node), document.typeAt(path).toStdString()};
        const NodeCost* cost = results == nullptr ? nullptr : results->costOf(path);
        if (cost != nullptr) {
            const CallCounts& counts = cost->counts;
            row.insert(row.end(), {cost->device, cellOf(cost->totalNs), cellOf(cost->share), counts.kernels,
                                   counts.launches, counts.transfers, counts.syncs});
        } else {
            row.insert(row.end(), 7, JsonValue());
        }
        if (changes != nullptr) {
            const auto change = changes->byNode.find(path);
            row.push_back(change == changes->byNode.end() ? JsonValue() : JsonValue(change->second.changeNs()));
        }
        table.addRow(row);
        for (const DrawnGraph& body : node.bodies) {
            addRows(table, document, results, changes, body, bodyPath(path, body.role));
        }
    }
}

} // namespace

void writeCanvasPicture(const Document& document, const Results& results, const std::filesystem::path& path) {
    CanvasScene scene(document, results, nullptr);
    scene.present();
    scene.mark({}, {});
    const QRectF content = scene.contentBox();
    const double scale = std::min(1.0, kLongestSide / std::max(content.width(), content.height()));
    const QSizeF shown = content.size() * scale;
    const QSize size(std::max(kLeastWidth, qCeil(shown.width()) + (2 * kMargin)),
                     qCeil(shown.height()) + kHeaderHeight + kMargin);
    writeImage(path, size, [&](QPaintDevice& device) {
        QPainter painter(&device);
        painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
        painter.fillRect(QRect({}, size), colours().canvas);
        paintHeader(painter, size.width(), document, results);
        scene.render(&painter, QRectF(QPointF((size.width() - shown.width()) / 2, kHeaderHeight), shown), content);
    });
}

CsvTable canvasTable(const Document& document, const Results& results) {
    std::vector<std::string> columns{"node",     "op",    "label",   "formula",  "type",      "device",
                                     "total_ns", "share", "kernels", "launches", "transfers", "syncs"};
    const Workload& workload = document.workload();
    const NodeChanges* changes = results.compared().nodeChangesOf(workload);
    if (changes != nullptr) {
        columns.emplace_back("change_ns");
    }
    CsvTable table(columns);
    addRows(table, document, results.describes(workload) ? &results : nullptr, changes, workload.graph, "");
    return table;
}

} // namespace opscope::views
