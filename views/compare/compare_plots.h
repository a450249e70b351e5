#pragma once

#include "engine/analysis/comparison_plot.h"
#include "views/plot/plot_frame.h"
#include "views/results/painted_plot.h"

namespace opscope::views {

/// The times of all compared sessions, one over the other, beside their ratios to the baseline.
class ComparePlots : public PaintedPlot {
    Q_OBJECT

public:
    ComparePlots();

    void present(ComparisonPlot plot, std::optional<PairPlace> chosen);
    const ComparisonPlot& plot() const { return m_plot; }
    /// Of its mark among the ratios.
    std::optional<QPointF> positionOf(PairPlace pair) const;

    void paint(QPainter& painter) const override;
    QString toolTipAt(QPointF position) const override;

signals:
    void pairChosen(opscope::PairPlace pair);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    /// Left and right go along a series, and up and down to the next one.
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// One of the two plots, at the widget's present size.
    struct Panel {
        PlotFrame frame;
        const std::vector<PlottedCurve>& curves;
        /// Between the curves' points at one x, in pixels, so that their intervals do not hide each other.
        double stagger = 0;
        /// Whether it is the sessions that are moved apart, rather than all curves.
        bool staggersSessions = false;
        std::size_t places = 1;

        QPointF pixel(const PlottedCurve& curve, const PlottedPoint& point) const;
    };

    Panel timePanel() const;
    Panel ratioPanel() const;
    double namesWidth() const;
    QRectF areaOf(int side) const;
    const PlottedPoint* pointAt(QPointF position) const;

    void paintCurves(QPainter& painter, const Panel& panel) const;
    void paintBand(QPainter& painter, const PlotFrame& frame) const;
    void paintNames(QPainter& painter, const Panel& panel) const;
    void paintKey(QPainter& painter) const;

    ComparisonPlot m_plot;
    std::optional<PairPlace> m_chosen;
    AxisScale m_sizes;
    AxisScale m_times;
    AxisScale m_ratios;
};

} // namespace opscope::views
