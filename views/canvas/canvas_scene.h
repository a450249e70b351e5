#pragma once

#include "engine/edit/geometry.h"
#include "engine/edit/names.h"
#include "engine/edit/wires.h"

#include <QGraphicsScene>
#include <QPainterPath>

#include <map>
#include <optional>
#include <set>

namespace opscope::views {

class Document;
class NodeItem;
class Results;
struct NodeLook;

/// A picture of a workload, which knows what lies where.
class CanvasScene : public QGraphicsScene {
public:
    /// A graph, and a position counted from its origin.
    struct Spot {
        std::string graph;
        Position position;
    };

    CanvasScene(const Document& document, const Results& results, QObject* parent);

    /// Draws the document's workload, or a draft of it during a drag.
    void present(const Workload& workload, const std::optional<Inlet>& selectedWire);

    QRectF contentBox() const { return m_contentBox; }
    /// Null for a path that is not on the canvas.
    const NodeLook* lookOf(const std::string& path) const;
    QPointF centreOf(const Inlet& inlet) const;
    QPointF centreOf(const Outlet& outlet) const;

    std::optional<Inlet> inletNear(QPointF point, double reach) const;
    std::optional<Outlet> outletNear(QPointF point, double reach) const;
    /// The port that a wire dropped on a node, and on none of its ports, should go to.
    std::optional<Inlet> freeInletAt(QPointF point) const;
    std::optional<Wire> wireNear(QPointF point, double reach) const;
    std::optional<Wire> wireInto(const Inlet& inlet) const;
    /// The topmost node.
    std::optional<std::string> nodeAt(QPointF point) const;
    /// In the innermost body.
    Spot spotAt(QPointF point) const;

private:
    struct Body {
        std::string path;
        QRectF area;
        QPointF origin;
    };

    void addGraph(const DrawnGraph& graph, const GraphGeometry& geometry, const std::string& path, int depth);
    void addNode(const DrawnNode& node, const NodeGeometry& geometry, const std::string& graphPath, int depth);
    NodeLook lookFor(const DrawnNode& node, const NodeGeometry& geometry, const std::string& path) const;
    void addInputPorts(const DrawnNode& node, const NodeGeometry& geometry, const std::string& path);
    void addOutlet(const Outlet& outlet, Position centre, const QString& type);
    void addWires(const Workload& workload, const std::optional<Inlet>& selectedWire);
    void addLink(const QPainterPath& route, const QPen& pen);

    const Document& m_document;
    const Results& m_results;
    bool m_isMeasured = false;
    NameSet m_unused;
    /// The inlets that a stream is wired to.
    std::set<Inlet> m_streamInlets;

    std::vector<Wire> m_wires;
    /// One for each wire.
    std::vector<QPainterPath> m_routes;
    std::vector<QRectF> m_obstacles;
    std::map<Inlet, QPointF> m_inlets;
    std::map<Outlet, QPointF> m_outlets;
    std::map<std::string, Inlet> m_freeInlets;
    std::map<std::string, const NodeItem*> m_nodes;
    /// Outer bodies come before those inside them.
    std::vector<Body> m_bodies;
    QRectF m_outputsBox;
    QRectF m_contentBox;
};

} // namespace opscope::views
