#pragma once

#include "engine/edit/wires.h"

#include <QPointF>

#include <memory>
#include <optional>

class QPainter;

namespace opscope::views {

class CanvasScene;
class Document;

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
    /// Why letting go here would not work.
    virtual std::optional<std::string> objection() const { return std::nullopt; }
};

/// Moves the selected nodes.
std::unique_ptr<Gesture> moveGesture(Document& document, CanvasScene& scene, QPointF start);
/// Draws a wire from a port, or picks up the one that ends there. It snaps to ports within `reach`.
std::unique_ptr<Gesture> wireGesture(Document& document, CanvasScene& scene, const Outlet& start, double reach);
std::unique_ptr<Gesture> wireGesture(Document& document, CanvasScene& scene, const Inlet& start, double reach);

} // namespace opscope::views
