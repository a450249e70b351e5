#pragma once

#include <QRect>

class QPainter;

// What the canvas paints behind and over its scene.

namespace opscope::views {

class Document;
class Results;
struct Hint;

constexpr int kHeaderHeight = 44;

/// In the scene's coordinates.
void paintGrid(QPainter& painter, const QRectF& exposed);
/// The workload's name, and what it lacks or which point the figures belong to.
void paintHeader(QPainter& painter, int width, const Document& document, const Results& results);
/// Beside `anchor`, and inside `room`.
void paintBubble(QPainter& painter, const Hint& hint, QPoint anchor, const QRect& room);

} // namespace opscope::views
