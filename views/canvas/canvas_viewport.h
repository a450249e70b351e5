#pragma once

#include <QGraphicsView>

namespace opscope::views {

/// Pans and zooms over a scene.
class CanvasViewport : public QGraphicsView {
public:
    /// Shows everything, and keeps doing so until the user pans or zooms.
    void fit();
    /// Positive steps zoom in.
    void zoom(double steps);

protected:
    explicit CanvasViewport(QWidget* parent);

    virtual QRectF contentBox() const = 0;
    virtual void onMoved() = 0;

    /// Fits again if the user has not moved the view, and the content has outgrown it or shrunk much.
    void followContent();
    /// Pans no further than it takes to bring the area into sight.
    void reveal(const QRectF& area);
    void panBy(QPoint pixels);
    /// Follows a drag that has left the view.
    void panTowards(QPoint pointer);

    void wheelEvent(QWheelEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QRect room() const;
    double fittingZoom() const;
    void zoomAt(QPoint viewportPoint, double steps);
    void scrollBy(QPoint pixels);

    bool m_followsContent = true;
};

} // namespace opscope::views
