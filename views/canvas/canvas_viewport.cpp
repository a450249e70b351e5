#include "views/canvas/canvas_viewport.h"

#include "views/canvas/canvas_overlays.h"

#include <QScrollBar>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr double kSmallestZoom = 0.04;
constexpr double kLargestZoom = 2.5;
constexpr double kLargestFit = 1.15;
constexpr double kZoomStep = 1.2;
constexpr int kMargin = 16;

/// How far a span has to move to lie within another. Its start wins if it is too long.
int shiftInto(int start, int end, int least, int most) {
    return std::max(least - start, std::min(0, most - end));
}

} // namespace

CanvasViewport::CanvasViewport(QWidget* parent) : QGraphicsView(parent) {
    setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    setViewportUpdateMode(FullViewportUpdate);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setTransformationAnchor(NoAnchor);
}

QRect CanvasViewport::room() const {
    return viewport()->rect().adjusted(kMargin, kHeaderHeight, -kMargin, -kMargin);
}

double CanvasViewport::fittingZoom() const {
    const QRectF content = contentBox();
    const double scale =
        content.isEmpty() ? 1 : std::min(room().width() / content.width(), room().height() / content.height());
    return std::clamp(scale, kSmallestZoom, kLargestFit);
}

void CanvasViewport::fit() {
    m_followsContent = true;
    setTransform(QTransform::fromScale(fittingZoom(), fittingZoom()));
    scrollBy(room().center() - mapFromScene(contentBox().center()));
}

void CanvasViewport::followContent() {
    const bool isAllInSight = viewport()->rect().contains(mapFromScene(contentBox()).boundingRect());
    if (m_followsContent && (!isAllInSight || fittingZoom() > transform().m11() * kZoomStep)) {
        fit();
    }
}

void CanvasViewport::panTowards(QPoint pointer) {
    constexpr int kFastest = 24;
    const QRect all = viewport()->rect();
    if (!all.contains(pointer)) {
        scrollBy({std::clamp(shiftInto(pointer.x(), pointer.x(), all.left(), all.right()), -kFastest, kFastest),
                  std::clamp(shiftInto(pointer.y(), pointer.y(), all.top(), all.bottom()), -kFastest, kFastest)});
    }
}

void CanvasViewport::reveal(const QRectF& area) {
    const QRect shown = mapFromScene(area).boundingRect();
    if (!viewport()->rect().contains(shown) && !shown.contains(room().center())) {
        scrollBy({shiftInto(shown.left(), shown.right(), room().left(), room().right()),
                  shiftInto(shown.top(), shown.bottom(), room().top(), room().bottom())});
    }
}

void CanvasViewport::zoom(double steps) {
    zoomAt(viewport()->rect().center(), steps);
}

void CanvasViewport::zoomAt(QPoint viewportPoint, double steps) {
    const QPointF anchor = mapToScene(viewportPoint);
    const double scale = std::clamp(transform().m11() * std::pow(kZoomStep, steps), kSmallestZoom, kLargestZoom);
    setTransform(QTransform::fromScale(scale, scale));
    panBy(viewportPoint - mapFromScene(anchor));
}

void CanvasViewport::panBy(QPoint pixels) {
    m_followsContent = false;
    scrollBy(pixels);
}

void CanvasViewport::scrollBy(QPoint pixels) {
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() - pixels.x());
    verticalScrollBar()->setValue(verticalScrollBar()->value() - pixels.y());
    onMoved();
}

void CanvasViewport::wheelEvent(QWheelEvent* event) {
    zoomAt(event->position().toPoint(), event->angleDelta().y() / 120.0);
}

void CanvasViewport::resizeEvent(QResizeEvent* event) {
    QGraphicsView::resizeEvent(event);
    if (m_followsContent) {
        fit();
    }
}

} // namespace opscope::views
