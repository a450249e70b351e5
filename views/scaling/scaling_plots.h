#pragma once

#include "engine/analysis/scaling.h"

#include <QWidget>

#include <filesystem>
#include <optional>

namespace opscope::views {

/// Overhead and time per call against size, side by side, with notes on the points that are missing.
class ScalingPlots : public QWidget {
    Q_OBJECT

public:
    explicit ScalingPlots(QWidget* parent = nullptr);

    void present(const Scaling& scaling, Measure overhead);
    void markPoint(std::optional<PointId> point);

    /// Where the time plot draws a point, if it does.
    std::optional<QPoint> positionOf(PointId point) const;

    /// Writes the plots of a session as PNG, SVG or PDF, by the file's extension. Throws an Error.
    static void exportImage(const Session& session, const SweepSlice& slice, Measure overhead,
                            const std::filesystem::path& path);

signals:
    void pointClicked(qint64 id);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    class Chart;
    Chart* m_chart;
};

} // namespace opscope::views
