#pragma once

#include "engine/compare/history.h"
#include "views/plot/plot_frame.h"
#include "views/results/painted_plot.h"

namespace opscope::views {

struct HistoryLook {
    QString title;
    std::string strategy;
    /// Otherwise the sessions are evenly spaced.
    bool isByDate = false;
};

/// The time of one point in each session that has it, and where something else changed between them.
class HistoryPlot : public PaintedPlot {
    Q_OBJECT

public:
    HistoryPlot();

    /// There must be an entry.
    void present(std::vector<HistoryEntry> history, HistoryLook look);
    void mark(std::size_t entry);
    const std::vector<HistoryEntry>& history() const { return m_history; }
    const HistoryLook& look() const { return m_look; }
    std::size_t marked() const { return m_marked; }

    QPointF positionOf(std::size_t entry) const;
    /// In lines.
    QStringList describe(std::size_t entry) const;
    void paint(QPainter& painter) const override;
    QString toolTipAt(QPointF position) const override;

signals:
    void markChanged();
    /// By a double click or Enter.
    void activated();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void placeEntries();
    PlotFrame frame() const;
    std::optional<std::size_t> entryAt(QPointF position) const;
    void paintChanges(QPainter& painter, const PlotFrame& frame) const;

    std::vector<HistoryEntry> m_history;
    HistoryLook m_look;
    /// The x of each entry.
    std::vector<double> m_places;
    AxisScale m_along;
    AxisScale m_times;
    std::size_t m_marked = 0;
};

} // namespace opscope::views
