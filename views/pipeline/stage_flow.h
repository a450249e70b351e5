#pragma once

#include "engine/analysis/pipeline.h"

#include <QWidget>

#include <set>

namespace opscope::views {

/// The stages as cards from source to sink, under the sentence on the bottleneck. Rows of cards wrap.
class StageFlow : public QWidget {
    Q_OBJECT

public:
    explicit StageFlow(QWidget* parent = nullptr);

    void present(const PipelineReport& report);
    void markNodes(std::set<std::string> nodes);
    const std::set<std::string>& markedNodes() const { return m_marked; }

    /// By the stage's place in the report.
    QRectF cardOf(std::size_t place) const;
    QString toolTipAt(QPointF position) const;
    void paint(QPainter& painter) const;

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;

signals:
    void nodeChosen(const QString& path);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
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
