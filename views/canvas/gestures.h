#pragma once

#include "engine/edit/wires.h"

#include <QPointF>
#include <QString>

#include <functional>
#include <memory>
#include <optional>

class QPainter;

namespace opscope::views {

class CanvasScene;
class Document;

/// A few words beside the pointer.
struct Hint {
    QString text;
    /// It says why letting go here would not work.
    bool isObjection = false;
};

/// One drag on the canvas, in its coordinates. It edits the document once, at the end, so dropping it cancels it.
class Gesture {
public:
    Gesture() = default;
    virtual ~Gesture() = default;
    Gesture(const Gesture&) = delete;
    Gesture& operator=(const Gesture&) = delete;

    virtual void moveTo(QPointF point) = 0;
    virtual void finish() = 0;
    virtual void paint(QPainter& /*painter*/) const {}
    virtual Hint hint() const { return {}; }
};

/// A new wire that has only one of its ends.
struct LooseWire {
    std::optional<Outlet> from;
    std::optional<Inlet> to;
};

/// Moves the selected nodes, into the graph under the pointer.
std::unique_ptr<Gesture> moveGesture(Document& document, CanvasScene& scene, QPointF start);
std::unique_ptr<Gesture> noteGesture(Document& document, CanvasScene& scene, std::size_t note, QPointF start);
/// Adds to the selection the nodes that a rectangle touches, of the graph in which it starts.
std::unique_ptr<Gesture> bandGesture(Document& document, CanvasScene& scene, QPointF start);
/// Draws a wire from a port, or picks up the one that ends there. It snaps to ports within `reach`. A new wire that is
/// let go where there is no node goes to `offer`.
std::unique_ptr<Gesture> wireGesture(Document& document, CanvasScene& scene, const LooseWire& start, double reach,
                                     std::function<void(const LooseWire&, QPointF)> offer);

} // namespace opscope::views
