#include "views/canvas/gestures.h"

#include "engine/edit/layout.h"
#include "views/canvas/canvas_scene.h"
#include "views/canvas/wire_routes.h"
#include "views/state/document.h"
#include "views/theme/theme.h"

#include <QPainter>

#include <cmath>

namespace opscope::views {
namespace {

class MoveGesture : public Gesture {
public:
    MoveGesture(Document& document, CanvasScene& scene, QPointF start)
        : m_document(document), m_scene(scene), m_start(start) {}

    void moveTo(QPointF point) override {
        m_offset = {std::round(point.x() - m_start.x()), std::round(point.y() - m_start.y())};
        Workload draft = m_document.workload();
        moveNodes(draft, m_document.selection(), m_offset);
        m_scene.present(draft, std::nullopt);
    }

    void finish() override {
        m_document.apply(QObject::tr("Move"),
                         [this](Workload& workload) { moveNodes(workload, m_document.selection(), m_offset); });
    }

private:
    Document& m_document;
    CanvasScene& m_scene;
    QPointF m_start;
    Position m_offset;
};

class WireGesture : public Gesture {
public:
    /// One end is given and stays; the other follows the pointer.
    WireGesture(Document& document, CanvasScene& scene, double reach, std::optional<Outlet> from,
                std::optional<Inlet> to)
        : m_document(document), m_scene(scene), m_reach(reach), m_from(std::move(from)), m_to(std::move(to)) {
        m_pickedUp = m_to ? scene.wireInto(*m_to) : std::nullopt;
        if (m_pickedUp) {
            m_from = m_pickedUp->from;
        }
        m_seeksInlet = m_from.has_value();
    }

    void moveTo(QPointF point) override {
        m_pointer = point;
        if (m_seeksInlet) {
            m_to = m_scene.inletNear(point, m_reach);
            // A drag starts on the edge of its own node, which is no target.
            if (!m_to && m_from && m_scene.nodeAt(point) != nodePath(m_from->graph, m_from->name)) {
                m_to = m_scene.freeInletAt(point);
            }
        } else {
            m_from = m_scene.outletNear(point, m_reach);
        }
        m_objection = m_from && m_to ? whyNotConnect(m_document.workload(), {*m_from, *m_to}) : std::nullopt;
    }

    void finish() override {
        m_document.apply(m_to ? QObject::tr("Connect") : QObject::tr("Disconnect"), [this](Workload& workload) {
            if (m_pickedUp && m_to) {
                reconnectWire(workload, *m_pickedUp, *m_to);
            } else if (m_pickedUp) {
                disconnectWire(workload, m_pickedUp->to);
            } else if (m_from && m_to) {
                connectWire(workload, {*m_from, *m_to});
            }
        });
    }

    void paint(QPainter& painter) const override {
        const QPointF from = m_from ? m_scene.centreOf(*m_from) : m_pointer;
        const QPointF to = m_to ? m_scene.centreOf(*m_to) : m_pointer;
        const QColor colour = m_objection ? colours().danger : colours().accent;
        painter.strokePath(wirePath(from, to), QPen(colour, 2, m_from && m_to ? Qt::SolidLine : Qt::DashLine));
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawEllipse(from, 6, 6);
        painter.drawEllipse(to, 6, 6);
    }

    std::optional<std::string> objection() const override { return m_objection; }

private:
    Document& m_document;
    CanvasScene& m_scene;
    double m_reach;
    std::optional<Outlet> m_from;
    std::optional<Inlet> m_to;
    std::optional<Wire> m_pickedUp;
    bool m_seeksInlet = false;
    QPointF m_pointer;
    std::optional<std::string> m_objection;
};

} // namespace

std::unique_ptr<Gesture> moveGesture(Document& document, CanvasScene& scene, QPointF start) {
    return std::make_unique<MoveGesture>(document, scene, start);
}

std::unique_ptr<Gesture> wireGesture(Document& document, CanvasScene& scene, const Outlet& start, double reach) {
    return std::make_unique<WireGesture>(document, scene, reach, start, std::nullopt);
}

std::unique_ptr<Gesture> wireGesture(Document& document, CanvasScene& scene, const Inlet& start, double reach) {
    return std::make_unique<WireGesture>(document, scene, reach, std::nullopt, start);
}

} // namespace opscope::views
