#include "views/canvas/gestures.h"

#include "engine/edit/fits.h"
#include "engine/edit/layout.h"
#include "engine/edit/looks.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/rehome.h"
#include "engine/edit/siblings.h"
#include "engine/errors.h"
#include "views/canvas/canvas_scene.h"
#include "views/canvas/node_looks.h"
#include "views/canvas/wire_routes.h"
#include "views/state/document.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

QPointF wholeOffset(QPointF from, QPointF to) {
    return {std::round(to.x() - from.x()), std::round(to.y() - from.y())};
}

void paintArea(QPainter& painter, const QRectF& area, const QColor& colour, double radius) {
    QPen pen(colour, 1.5);
    pen.setCosmetic(true);
    painter.setPen(pen);
    painter.setBrush(withAlpha(colour, 0x18));
    painter.drawRoundedRect(area, radius, radius);
}

class MoveGesture : public Gesture {
public:
    MoveGesture(Document& document, CanvasScene& scene, QPointF start)
        : m_document(document), m_scene(scene), m_start(start) {}

    void moveTo(QPointF point) override {
        if (m_paths.empty()) {
            begin();
        }
        m_offset = wholeOffset(m_start, point);
        // Kept pixels serve only while they move by whole pixels of the screen, as the pointer does.
        m_scene.moveLifted(point - m_start);
        if (CanvasScene::Body body = m_scene.bodyAt(point); m_home && body.path != m_target.path) {
            m_target = std::move(body);
            m_hint = isLeaving() ? tryMove() : Hint{};
        }
    }

    void finish() override {
        m_document.applyAndSelect(QObject::tr("Move"), [this](Workload& workload) {
            if (isLeaving()) {
                const QPointF corner = m_corner + m_offset - m_target.origin;
                const double least = m_target.path.empty() ? -HUGE_VAL : 0;
                return moveToGraph(workload, m_paths, m_target.path,
                                   Position{std::max(corner.x(), least), std::max(corner.y(), least)});
            }
            moveNodes(workload, m_paths, {m_offset.x(), m_offset.y()});
            return m_document.selection();
        });
    }

    void paint(QPainter& painter) const override {
        if (isLeaving() && !m_target.path.empty()) {
            paintArea(painter, m_target.reach, m_hint.isObjection ? colours().danger : colours().accent, 11);
        }
    }

    Hint hint() const override { return m_hint; }

private:
    bool isLeaving() const { return m_home && m_target.path != *m_home; }

    void begin() {
        m_paths = outermost(m_document.selection());
        std::erase_if(m_paths, [this](const std::string& path) { return m_scene.lookOf(path) == nullptr; });
        m_scene.lift(m_paths);
        QRectF all;
        NameSet graphs;
        for (const std::string& path : m_paths) {
            all |= m_scene.lookOf(path)->box;
            graphs.insert(graphPathOf(path));
        }
        m_corner = all.topLeft();
        if (graphs.size() == 1) {
            m_home = m_target.path = *graphs.begin();
        }
    }

    Hint tryMove() const {
        try {
            Workload draft = m_document.workload();
            moveToGraph(draft, m_paths, m_target.path);
        } catch (const Error& error) {
            return {toQt(error.what()), true};
        }
        if (isWithin(*m_home, m_target.path)) {
            return {QObject::tr("out of %1").arg(toQt(*m_home))};
        }
        const DrawnNode& owner = *findNode(m_document.workload(), ownerPathOf(m_document.workload(), m_target.path));
        return {QObject::tr(isOp(owner, OpCode::Map) ? "into %1, to run on each slice" : "into %1")
                    .arg(toQt(m_target.path))};
    }

    Document& m_document;
    CanvasScene& m_scene;
    QPointF m_start;
    QPointF m_offset;
    QPointF m_corner;
    std::vector<std::string> m_paths;
    /// Nodes of several graphs have none, and each stays in its own.
    std::optional<std::string> m_home;
    CanvasScene::Body m_target;
    Hint m_hint;
};

class NoteGesture : public Gesture {
public:
    NoteGesture(Document& document, CanvasScene& scene, std::size_t note, QPointF start)
        : m_document(document), m_scene(scene), m_note(note), m_start(start) {}

    void moveTo(QPointF point) override {
        if (!m_offset) {
            m_scene.liftNote(m_note);
        }
        m_offset = wholeOffset(m_start, point);
        m_scene.moveLifted(*m_offset);
    }

    void finish() override {
        m_document.apply(QObject::tr("Move the note"), [this](Workload& workload) {
            Note note = notesOf(workload).at(m_note);
            note.pos = {note.pos.x + m_offset->x(), note.pos.y + m_offset->y()};
            setNote(workload, m_note, note);
        });
    }

private:
    Document& m_document;
    CanvasScene& m_scene;
    std::size_t m_note;
    QPointF m_start;
    std::optional<QPointF> m_offset;
};

class BandGesture : public Gesture {
public:
    BandGesture(Document& document, CanvasScene& scene, QPointF start)
        : m_document(document), m_scene(scene), m_start(start), m_before(document.selection()),
          m_candidates(scene.nodesIn(scene.spotAt(start).graph)) {}

    void moveTo(QPointF point) override {
        m_band = QRectF(m_start, point).normalized();
        m_selection = m_before;
        std::ranges::copy_if(m_candidates, std::back_inserter(m_selection), [this](const std::string& path) {
            return m_band.intersects(m_scene.lookOf(path)->box) && std::ranges::count(m_before, path) == 0;
        });
        m_scene.mark(m_selection, {});
    }

    void finish() override { m_document.select(m_selection); }
    void paint(QPainter& painter) const override { paintArea(painter, m_band, colours().accent, 0); }

private:
    Document& m_document;
    CanvasScene& m_scene;
    QPointF m_start;
    QRectF m_band;
    std::vector<std::string> m_before;
    std::vector<std::string> m_candidates;
    std::vector<std::string> m_selection;
};

class WireGesture : public Gesture {
public:
    /// One end is given and stays; the other follows the pointer.
    WireGesture(Document& document, CanvasScene& scene, const LooseWire& start, double reach,
                std::function<void(const LooseWire&, QPointF)> offer)
        : m_document(document), m_scene(scene), m_reach(reach), m_offer(std::move(offer)), m_from(start.from),
          m_to(start.to), m_pickedUp(m_to ? scene.wireInto(*m_to) : std::nullopt) {
        if (m_pickedUp) {
            m_from = m_pickedUp->from;
        }
        m_seeksInlet = m_from.has_value();
    }

    void moveTo(QPointF point) override {
        m_pointer = point;
        const std::optional<Wire> before = wire();
        if (m_seeksInlet) {
            m_to = m_scene.inletNear(point, m_reach);
            // A drag starts on the edge of its own node, which is no target.
            if (!m_to && m_from && m_scene.nodeAt(point) != nodePath(m_from->graph, m_from->name)) {
                m_to = m_scene.freeInletAt(point);
            }
        } else {
            m_from = m_scene.outletNear(point, m_reach);
        }
        if (wire() != before) {
            m_objection = wire() && wire() != m_pickedUp
                              ? whyNotFit(m_document.workload(), m_document.inspection(), *wire())
                              : std::nullopt;
        }
    }

    void finish() override {
        if (!wire() && !m_pickedUp) {
            if (!m_scene.hasCardAt(m_pointer)) {
                m_offer({m_from, m_to}, m_pointer);
            }
            return;
        }
        m_document.apply(m_to ? QObject::tr("Connect") : QObject::tr("Disconnect"), [this](Workload& workload) {
            if (m_objection) {
                throw InputError(*m_objection);
            }
            if (!m_pickedUp) {
                connectWire(workload, *wire());
            } else if (m_to) {
                reconnectWire(workload, *m_pickedUp, *m_to);
            } else {
                disconnectWire(workload, m_pickedUp->to);
            }
        });
    }

    void paint(QPainter& painter) const override {
        const QPointF from = m_from ? m_scene.centreOf(*m_from) : m_pointer;
        const QPointF to = m_to ? m_scene.centreOf(*m_to) : m_pointer;
        const QColor colour = m_objection ? colours().danger : colours().accent;
        painter.strokePath(wirePath(from, to), QPen(colour, 2, wire() ? Qt::SolidLine : Qt::DashLine));
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawEllipse(from, 6, 6);
        painter.drawEllipse(to, 6, 6);
    }

    Hint hint() const override {
        if (m_objection) {
            return {toQt(*m_objection), true};
        }
        return {m_from ? outletText(m_document, *m_from) : QString()};
    }

private:
    std::optional<Wire> wire() const { return m_from && m_to ? std::optional(Wire{*m_from, *m_to}) : std::nullopt; }

    Document& m_document;
    CanvasScene& m_scene;
    double m_reach;
    std::function<void(const LooseWire&, QPointF)> m_offer;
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

std::unique_ptr<Gesture> noteGesture(Document& document, CanvasScene& scene, std::size_t note, QPointF start) {
    return std::make_unique<NoteGesture>(document, scene, note, start);
}

std::unique_ptr<Gesture> bandGesture(Document& document, CanvasScene& scene, QPointF start) {
    return std::make_unique<BandGesture>(document, scene, start);
}

std::unique_ptr<Gesture> wireGesture(Document& document, CanvasScene& scene, const LooseWire& start, double reach,
                                     std::function<void(const LooseWire&, QPointF)> offer) {
    return std::make_unique<WireGesture>(document, scene, start, reach, std::move(offer));
}

} // namespace opscope::views
