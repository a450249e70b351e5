#pragma once

#include "engine/analysis/sample_spread.h"
#include "engine/store/session.h"
#include "views/results/painted_plot.h"

namespace opscope::views {

/// The raw samples of one point: a histogram of them all, above a row of dots for each round.
class SamplesPlot : public PaintedPlot {
public:
    SamplesPlot();

    void present(const Point& point, SampleSpread spread);
    const SampleSpread& spread() const { return m_spread; }

    /// By its place among the rounds.
    QRectF rowOf(std::size_t round) const;
    int comfortableHeight() const;
    void paint(QPainter& painter) const override;
    QString toolTipAt(QPointF position) const override;

private:
    QRectF frame() const;
    QRectF histogram() const;
    double xOf(double ns) const;
    QString caption() const;
    void paintAxis(QPainter& painter) const;
    void paintHistogram(QPainter& painter) const;
    void paintRound(QPainter& painter, std::size_t place) const;

    SampleSpread m_spread;
    std::optional<Estimate> m_timeNs;
    std::string m_strategy;
    QString m_whyEmpty;
};

/// How to read the plot.
QString samplesNote(const SampleSpread& spread);

} // namespace opscope::views
