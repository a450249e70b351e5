#pragma once

#include "engine/edit/geometry.h"
#include "engine/edit/names.h"
#include "engine/edit/wires.h"

#include <QGraphicsScene>

#include <map>
#include <optional>
#include <set>

namespace opscope::views {

class Document;
class NodeItem;
class NodeLooks;
class NoteItem;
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

    struct Body {
        std::string path;
        QRectF area;
        QPointF origin;
        /// With the container's header.
        QRectF reach;
    };

    /// What is selected beside the document's nodes.
    struct Picked {
        std::optional<Inlet> wire;
        std::optional<std::size_t> note;
    };

    CanvasScene(const Document& document, const Results& results, QObject* parent);

    /// Draws the document's shown workload afresh, with nothing marked.
    void present();
    /// Until then, has Qt keep the pixels of cards and ports, as setting their text takes most of a frame. An export
    /// must do without, or it would hold pixels too.
    void keepPixels();
    /// Ports are most of the items, and mere specks from far away.
    void showPorts(bool areShown);
    void mark(const std::vector<std::string>& selection, const Picked& picked);

    /// Chooses what a drag carries. Until the next present(), only the picture moves: a frame costs no layout.
    void lift(const std::vector<std::string>& paths);
    void liftNote(std::size_t index);
    void moveLifted(QPointF offset);

    QRectF contentBox() const { return m_contentBox; }
    /// Null for a path that is not on the canvas.
    const NodeLook* lookOf(const std::string& path) const;
    /// The paths of the nodes in sight that lie directly in a graph.
    std::vector<std::string> nodesIn(const std::string& graphPath) const;
    QPointF centreOf(const Inlet& inlet) const;
    QPointF centreOf(const Outlet& outlet) const;
    /// Empty if no wire in sight ends there.
    QPainterPath routeInto(const Inlet& inlet) const;

    std::optional<Inlet> inletNear(QPointF point, double reach) const;
    std::optional<Outlet> outletNear(QPointF point, double reach) const;
    /// The port that a wire dropped on a node, and on none of its ports, should go to.
    std::optional<Inlet> freeInletAt(QPointF point) const;
    std::optional<Wire> wireNear(QPointF point, double reach) const;
    std::optional<Wire> wireInto(const Inlet& inlet) const;
    /// The topmost node.
    std::optional<std::string> nodeAt(QPointF point) const;
    /// Whether a card lies there, and not only a container or nothing.
    bool hasCardAt(QPointF point) const;
    std::optional<std::size_t> noteAt(QPointF point) const;
    /// The innermost that is not lifted, or else one without a path or an area, for the workload's own graph.
    Body bodyAt(QPointF point) const;
    /// Likewise for a graph that is not in sight.
    Body bodyOf(const std::string& graphPath) const;
    /// In the innermost body.
    Spot spotAt(QPointF point) const;

private:
    struct DrawnWire {
        Wire wire;
        QGraphicsPathItem* item = nullptr;
        bool isCopied = false;
    };

    /// An item that moves with a node.
    struct Part {
        std::string path;
        QGraphicsItem* item = nullptr;
    };

    void addGraph(const DrawnGraph& graph, const GraphGeometry& geometry, const std::string& path, int depth);
    void addNode(const DrawnNode& node, const NodeGeometry& geometry, const std::string& graphPath, int depth);
    void addBody(const DrawnNode& node, const NodeGeometry& geometry, std::size_t index, const std::string& path,
                 int depth);
    void addInputPorts(const DrawnNode& node, const NodeGeometry& geometry, const std::string& path);
    void addOutlet(const Outlet& outlet, Position centre);
    void addWires();
    void addFusedOutlines();
    void addPart(const std::string& path, QGraphicsItem* item);
    bool isLifted(std::string path) const;

    const Document& m_document;
    const Results& m_results;
    /// Set while present() runs.
    const NodeLooks* m_looks = nullptr;

    std::map<Inlet, Outlet> m_sources;
    /// The inlets that a stream is wired to.
    std::set<Inlet> m_streamInlets;
    std::vector<DrawnWire> m_wires;
    std::vector<Part> m_parts;
    std::vector<QRectF> m_obstacles;
    std::map<Inlet, QPointF> m_inlets;
    std::map<Outlet, QPointF> m_outlets;
    std::map<std::string, Inlet> m_freeInlets;
    std::map<std::string, NodeItem*> m_nodes;
    std::vector<NoteItem*> m_notes;
    bool m_showsPorts = true;
    /// Outer bodies come before those inside them.
    std::vector<Body> m_bodies;
    QRectF m_outputsBox;
    QRectF m_contentBox;

    NameSet m_liftedPaths;
    std::vector<QGraphicsItem*> m_lifted;
    /// Wires of which one end is lifted, and whether that is the start.
    std::vector<std::pair<QGraphicsPathItem*, bool>> m_stretched;
    QPointF m_liftOffset;
};

} // namespace opscope::views
