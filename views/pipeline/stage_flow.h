#pragma once

#include "engine/analysis/pipeline.h"
#include "views/results/painted_plot.h"

#include <set>

namespace opscope::views {

/// The stages as cards from source to sink, under the sentence on the bottleneck. Rows of cards wrap.
class StageFlow : public PaintedPlot {
    Q_OBJECT

public:
    StageFlow();

    void present(const PipelineReport& report);
    void markNodes(std::set<std::string> nodes);
    const std::set<std::string>& markedNodes() const { return m_marked; }

    /// By the stage's place in the report.
    QRectF cardOf(std::size_t place) const;
    QString toolTipAt(QPointF position) const override;
    void paint(QPainter& painter) const override;

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;

signals:
    void nodeChosen(const QString& path);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int columnsAt(int width) const;
    int verdictHeightAt(int width) const;
    const StageRow* rowAt(QPointF position) const;
    void paintCard(QPainter& painter, std::size_t place) const;

    std::vector<StageRow> m_rows;
    QString m_verdict;
    std::set<std::string> m_marked;
    /// Where the arrow keys go on from.
    std::size_t m_current = 0;
};

} // namespace opscope::views
