#pragma once

#include "views/timeline/timeline_painter.h"

#include <QAbstractScrollArea>

#include <functional>

namespace opscope::views {

/// A timeline to zoom, pan and point at, with the mouse or the keyboard.
class TimelinePlot : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TimelinePlot(QWidget* parent = nullptr);

    /// It keeps its zoom while the layout stays the same one. It takes no input before this.
    void present(std::shared_ptr<const TimelineLayout> layout, std::optional<double> untracedNs);
    void markOps(const std::function<bool(const TimelineOp&)>& isMarked);

    TimeRange range() const { return m_range; }
    /// As near as the call allows.
    void setRange(TimeRange range);
    /// Inwards for steps above 0, round the current span if that is in sight.
    void zoom(double steps);
    void fit() { setRange(m_layout->recorded()); }

    const TimelinePainter& painter() const { return *m_painter; }
    /// In the viewport's coordinates.
    TimelineGeometry places() const;
    std::optional<SpanRef> current() const { return m_focus.current; }
    QString toolTipAt(QPointF position) const;
    /// The mouse's gestures and the keys.
    static QString help();

signals:
    void opChosen(const opscope::TimelineOp& op);
    void nothingChosen();

protected:
    bool event(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    struct Drag {
        QPointF from;
        double fromNs = 0;
        int fromScroll = 0;
        bool measures = false;
        bool hasMoved = false;
    };

    /// Empty for a key that the plot leaves to others.
    std::function<void()> actionOf(const QKeyEvent& key);
    std::optional<SpanRef> spanAt(QPointF position) const;
    void zoomAround(double steps, double ns);
    void pan(double widths);
    void frame(SpanRef ref);
    void choose(std::optional<SpanRef> ref);
    /// Both move the current span, and bring it into sight.
    void stepAlong(int direction);
    void stepAcross(int direction);
    void reveal(SpanRef ref);
    void updateScrollBars();

    std::shared_ptr<const TimelineLayout> m_layout;
    std::optional<double> m_untracedNs;
    std::optional<TimelinePainter> m_painter;
    TimeRange m_range;
    TimelineFocus m_focus;
    std::optional<Drag> m_drag;
};

} // namespace opscope::views
