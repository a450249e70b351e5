#pragma once

#include "engine/analysis/pipeline.h"
#include "engine/analysis/worker_lanes.h"
#include "views/results/painted_plot.h"

#include <map>
#include <set>

namespace opscope::views {

/// What each thread did over one call. The wheel zooms, a drag pans, and a double-click shows the whole.
class LanesPlot : public PaintedPlot {
    Q_OBJECT

public:
    struct Range {
        double startNs = 0;
        double lengthNs = 1;
    };

    LanesPlot();

    /// It keeps its zoom while the call stays the same.
    void present(WorkerLanes timeline, const std::vector<StageRow>& stages);
    void markNodes(std::set<std::string> nodes);

    Range range() const { return m_range; }
    /// The height at which every lane is easy to read.
    int comfortableHeight() const;
    QString toolTipAt(QPointF position) const override;
    void paint(QPainter& painter) const override;

signals:
    void nodeChosen(const QString& path);

protected:
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    struct StageLook {
        std::string node;
        QColor colour;
    };

    QRectF frame() const;
    double laneHeight() const;
    double xOf(double ns) const;
    double nsAt(double x) const;
    const StageEvent* eventAt(QPointF position) const;
    void setRange(Range range);
    void zoom(double steps, double aroundNs);
    void paintKey(QPainter& painter) const;
    void paintAxis(QPainter& painter) const;
    void paintLane(QPainter& painter, const WorkerLane& lane, const QRectF& strip) const;

    WorkerLanes m_timeline;
    /// By StageEvent::stage.
    std::map<std::int32_t, StageLook> m_stages;
    std::set<std::string> m_marked;
    Range m_range;
    double m_pressX = 0;
    double m_pressStartNs = 0;
};

} // namespace opscope::views
