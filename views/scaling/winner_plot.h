#pragma once

#include "engine/analysis/winner_map.h"
#include "views/results/painted_plot.h"

namespace opscope::views {

/// A cell for each pair of values of two parameters, in the colour of the fastest series.
class WinnerPlot : public PaintedPlot {
    Q_OBJECT

public:
    WinnerPlot();

    void present(WinnerMap map, std::optional<PointId> marked);
    const WinnerMap& map() const { return m_map; }

    /// Rows count from the bottom.
    QRectF boxOf(std::size_t column, std::size_t row) const;
    int comfortableHeight() const;
    void paint(QPainter& painter) const override;
    QString toolTipAt(QPointF position) const override;

signals:
    void pointChosen(qint64 id);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Place {
        std::size_t column = 0;
        std::size_t row = 0;
    };

    QRectF frame() const;
    std::optional<Place> placeAt(QPointF position) const;
    std::optional<Place> markedPlace() const;
    /// False for a cell without points.
    bool choose(Place place);
    QString describe(Place place) const;
    QColor colourOf(std::size_t rival) const;
    void paintCell(QPainter& painter, const WinnerCell& cell, const QRectF& box) const;
    void paintAxes(QPainter& painter) const;
    void paintKey(QPainter& painter) const;

    WinnerMap m_map;
    std::optional<PointId> m_marked;
    /// The rivals that lead somewhere.
    std::vector<std::size_t> m_leaders;
    double m_labelsWidth = 0;
    double m_keyWidth = 0;
};

/// For each series that lacks a time in some cells: where first, and why.
QStringList missingNotes(const WinnerMap& map);

} // namespace opscope::views
