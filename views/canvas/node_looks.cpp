#include "views/canvas/node_looks.h"

#include "engine/analysis/compared_pairs.h"
#include "engine/edit/captions.h"
#include "engine/edit/looks.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/shown_types.h"
#include "engine/measure/point_names.h"
#include "engine/measure/units.h"
#include "views/compare/verdict_looks.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr double kArgHeight = 20;
/// A const can hold a whole table.
constexpr int kMostFormulaLetters = 500;

QString countText(std::int64_t count, const char* one, const char* several) {
    return " · " + toQt(groupedDigits(count)) + " " + QObject::tr(count == 1 ? one : several);
}

QString costText(const NodeCost& cost, bool isContainer) {
    if (!cost.share) {
        return cost.reason.empty() ? QObject::tr("not timed on its own") : toQt(cost.reason);
    }
    const QString share = percentText(*cost.share);
    const CallCounts& counts = cost.counts;
    // Dispatch and allocation belong to the call as a whole, so even the outermost container has only a part.
    if (isContainer) {
        return QObject::tr("its ops: %1").arg(share) +
               (counts.syncs > 0 ? countText(counts.syncs, "sync", "syncs") : QObject::tr(" of the time"));
    }
    if (counts.launches > 0) {
        return share + countText(counts.launches, "launch", "launches");
    }
    return share + (counts.kernels > 0 ? countText(counts.kernels, "kernel", "kernels") : QObject::tr(" of the time"));
}

const std::vector<OpRecord>& opsOn(const Workload& workload, const Results& results, const NodeChanges* changes) {
    static const std::vector<OpRecord> kNone;
    if (changes != nullptr) {
        return changes->sideOf(workload)->ops;
    }
    return results.describes(workload) ? results.ops() : kNone;
}

QString spareHint(const DrawnNode& node) {
    if (isReader(node)) {
        return QObject::tr("Drag a path here to read that file instead");
    }
    if (isOp(node, OpCode::MapSpec)) {
        return QObject::tr("Drag a wire here to add it to the spec");
    }
    return isOp(node, OpCode::DataRange) ? QObject::tr("Drag a wire here to give a start")
                                         : QObject::tr("Drag a wire here to add an input");
}

QString takesText(const DrawnNode& node, std::size_t index) {
    const OpDef* op = findOp(node.op);
    if (op == nullptr || op->inputs.empty()) {
        return {};
    }
    const InputSpec& input = op->input(index);
    if (input.takes != Takes::Tensor) {
        return input.takes == Takes::Stream ? QObject::tr("a stream") : QObject::tr("a path");
    }
    switch (input.accepted) {
    case DTypeClass::Numeric:
        return QObject::tr("floats or integers");
    case DTypeClass::Float:
        return QObject::tr("floats");
    case DTypeClass::Integer:
        return QObject::tr("integers");
    case DTypeClass::Bool:
        return QObject::tr("bool");
    default:
        return QObject::tr("any dtype");
    }
}

void addBodies(NodeLook& look, const DrawnNode& node, const NodeGeometry& geometry) {
    for (std::size_t index = 0; index < geometry.bodies.size(); ++index) {
        const DrawnGraph& body = node.bodies[index];
        const GraphGeometry& inside = geometry.bodies[index];
        if (node.bodies.size() > 1) {
            look.branches.push_back({toRect(inside.box), toQt(body.role)});
        }
        const std::vector<std::string> args = shownArgs(node, body);
        for (std::size_t arg = 0; arg < args.size(); ++arg) {
            const Position end = inside.args[arg];
            look.args.push_back(
                {QRectF(inside.box.x, end.y - (kArgHeight / 2), end.x - inside.box.x, kArgHeight), toQt(args[arg])});
        }
    }
}

} // namespace

QPointF toPoint(Position position) {
    return {position.x, position.y};
}

QRectF toRect(const Box& box) {
    return {box.x, box.y, box.width, box.height};
}

QString outletText(const Document& document, const Outlet& outlet) {
    const std::string type = typeTextOf(document.shownInspection(), outlet);
    return toQt(referenceText({outlet.name, outlet.output}) + (type.empty() ? "" : ": " + type));
}

NodeLooks::NodeLooks(const Document& document, const Results& results)
    : m_document(document), m_results(results), m_unused(unusedNodes(document.shownWorkload())),
      m_changes(results.compared().nodeChangesOf(document.shownWorkload())),
      m_ops(opsOn(document.shownWorkload(), results, m_changes)) {
    if (m_changes != nullptr) {
        m_comparedCosts = nodeCosts(m_ops);
    }
}

NodeLook NodeLooks::of(const DrawnNode& node, const NodeGeometry& geometry, const std::string& path) const {
    NodeLook look{.box = toRect(geometry.box),
                  .title = toQt(node.label.empty() ? node.id : node.label),
                  .op = toQt(node.label.empty() ? node.op : node.id),
                  .formula = toQt(nodeText(node)).left(kMostFormulaLetters),
                  .type = m_document.typeAt(path),
                  .problem = problemOf(node, path),
                  .footer = footerOf(node, path),
                  .isContainer = !geometry.bodies.empty(),
                  .isCollapsed = isCollapsed(node)};
    if (m_changes != nullptr) {
        showChange(look, path);
    } else if (const NodeCost* cost = m_ops.empty() ? nullptr : m_results.costOf(path)) {
        look.device = toQt(cost->device);
        look.footer = costText(*cost, !node.bodies.empty());
        look.share = cost->share;
        look.shareColour = strategyColour(m_results.point()->strategy);
    }
    addBodies(look, node, geometry);
    return look;
}

void NodeLooks::showChange(NodeLook& look, const std::string& path) const {
    if (const auto cost = m_comparedCosts.find(path); cost != m_comparedCosts.end()) {
        look.device = toQt(cost->second.device);
        look.footer = costText(cost->second, look.isContainer);
    }
    QString remark;
    if (findNode(m_changes->before.workload, path) == nullptr) {
        remark = QObject::tr("new node");
    } else if (findNode(m_changes->after.workload, path) == nullptr) {
        remark = QObject::tr("removed");
    }
    const auto found = m_changes->byNode.find(path);
    if (found == m_changes->byNode.end()) {
        look.footer = remark.isEmpty() ? look.footer : remark + " · " + look.footer;
        return;
    }
    const OpChange& change = found->second;
    if (remark.isEmpty()) {
        // Such a kernel has the time of all its nodes, so this one may be blameless.
        const bool ownsFused =
            std::ranges::any_of(m_ops, [&](const OpRecord& op) { return op.node == path && op.op == "fused"; });
        remark = ownsFused ? QObject::tr("fused kernel") : QObject::tr("from %1").arg(durationText(change.beforeNs));
    }
    look.footer = toQt(signedDuration(change.changeNs())) + " · " + remark;
    look.footerColour = look.shareColour = changeColour(change.changeNs(), m_changes->callNs, m_changes->isSame);
    look.share = std::abs(change.changeNs()) / m_changes->callNs;
}

QString NodeLooks::footerOf(const DrawnNode& node, const std::string& path) const {
    if (m_unused.contains(path)) {
        return QObject::tr("not wired to an output");
    }
    const bool isSource =
        isOfKind(node, OpKind::Source) || isOfKind(node, OpKind::Constant) || isOfKind(node, OpKind::FileSource);
    if (isSource && graphPathOf(path).empty()) {
        return QObject::tr("made before the clock starts");
    }
    if (!node.bodies.empty()) {
        return {};
    }
    if (const Point* point = m_results.point(); m_changes == nullptr && point != nullptr && runsInPython(*point) &&
                                                m_results.describes(m_document.workload())) {
        return QObject::tr("not timed in Python");
    }
    if (!m_ops.empty() && (isOfKind(node, OpKind::Stage) || isOfKind(node, OpKind::Sink))) {
        return QObject::tr("timed in the Pipeline view");
    }
    return m_ops.empty() ? QObject::tr("not measured yet") : QObject::tr("no op of its own ran");
}

QString NodeLooks::problemOf(const DrawnNode& node, const std::string& path) const {
    QString own = m_document.problemAt(path);
    if (own.isEmpty() && isCollapsed(node)) {
        for (const Problem& problem : m_document.shownInspection().problems) {
            if (isWithin(problem.node, path)) {
                return toQt(problem.node + ": " + problem.message);
            }
        }
    }
    return own;
}

QString NodeLooks::describe(const Outlet& outlet) const {
    return outletText(m_document, outlet);
}

QString NodeLooks::describe(const DrawnNode& node, const InputPort& port, std::size_t index,
                            const std::optional<Wire>& wire) const {
    if (port.kind == InputPort::Kind::Spare) {
        return spareHint(node);
    }
    const QString takes = port.kind == InputPort::Kind::Operand ? takesText(node, index) : QString();
    QStringList lines;
    if (!takes.isEmpty() || !wire) {
        lines += takes.isEmpty() ? toQt(port.label) : QObject::tr("%1 takes %2").arg(toQt(port.label), takes);
    }
    if (wire) {
        lines += describe(wire->from);
    }
    return lines.join('\n');
}

} // namespace opscope::views
