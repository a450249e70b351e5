#pragma once

#include "engine/analysis/node_costs.h"
#include "engine/edit/geometry.h"
#include "engine/edit/names.h"
#include "engine/edit/wires.h"
#include "views/canvas/canvas_items.h"

#include <map>

namespace opscope::views {

class Document;
class Results;
struct NodeChanges;

QPointF toPoint(Position position);
QRectF toRect(const Box& box);

/// Says what the nodes and ports of the shown workload read like. The document must not change while it lives.
class NodeLooks {
public:
    NodeLooks(const Document& document, const Results& results);

    /// Of the point that the canvas describes: the selected one, or one of a compared pair. None for another workload.
    const std::vector<OpRecord>& ops() const { return m_ops; }
    NodeLook of(const DrawnNode& node, const NodeGeometry& geometry, const std::string& path) const;
    /// "y.1: float32[n, 16]".
    QString describe(const Outlet& outlet) const;
    /// What the port takes, and what arrives there.
    QString describe(const DrawnNode& node, const InputPort& port, std::size_t index,
                     const std::optional<Wire>& wire) const;

private:
    void showChange(NodeLook& look, const std::string& path) const;
    QString footerOf(const DrawnNode& node, const std::string& path) const;
    QString problemOf(const DrawnNode& node, const std::string& path) const;

    const Document& m_document;
    const Results& m_results;
    NameSet m_unused;
    /// They take the place of the costs.
    const NodeChanges* m_changes;
    const std::vector<OpRecord>& m_ops;
    std::map<std::string, NodeCost> m_comparedCosts;
};

/// "y.1: float32[n, 16]", or only the name while the type is unknown.
QString outletText(const Document& document, const Outlet& outlet);

} // namespace opscope::views
