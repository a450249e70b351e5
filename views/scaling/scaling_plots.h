#pragma once

#include "engine/analysis/scaling.h"

#include <QWidget>

#include <array>
#include <filesystem>
#include <optional>
#include <set>

class QComboBox;

namespace opscope::views {

class ScalingChart;

struct PlotChoices {
    Measure left = Measure::OverheadShare;
    Measure right = Measure::Time;
    /// The labels of series.
    std::set<std::string> hidden;
};

/// Two measures against size, side by side, with what the mouse and the keyboard can do to them.
class ScalingPlots : public QWidget {
    Q_OBJECT

public:
    /// It takes the lists of the two measures, which stand as the plots' titles.
    ScalingPlots(QComboBox* left, QComboBox* right);

    void present(const Scaling& scaling, const PlotChoices& choices);
    /// `remark` is a line about the point, for below the plots.
    void markPoint(PointId point, const QString& remark);
    void showWhole();

    /// Where the right plot draws a point, or names a series, if it does.
    std::optional<QPoint> positionOf(PointId point) const;
    std::optional<QPoint> positionOfName(const std::string& series) const;
    QString toolTipAt(QPointF position) const;

    /// PNG, SVG or PDF, by the file's extension, at the present zoom. Throws an Error.
    void exportTo(const QString& heading, const std::filesystem::path& path) const;

signals:
    void pointChosen(qint64 id);
    void seriesToggled(const QString& label);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    void placeTitles();
    void step(int key);
    /// Empty if there is none.
    std::string nameAt(QPointF position) const;

    ScalingChart* m_chart;
    std::array<QComboBox*, 2> m_titles;
    Scaling m_scaling;
    PlotChoices m_choices;
    std::optional<PointId> m_marked;
    /// Where the mouse was pressed, or where the drag has got to.
    QPointF m_grip;
    bool m_isDragging = false;
};

} // namespace opscope::views
