#pragma once

#include "engine/analysis/crossings.h"
#include "views/plot/axis_scale.h"
#include "views/plot/plot_labels.h"
#include "views/scaling/scaling_plots.h"

#include <qcustomplot.h>

#include <array>

namespace opscope::views {

/// Draws two plots of a Scaling, with their labels and notes, and knows what lies where.
class ScalingChart : public QCustomPlot {
public:
    static constexpr int kTitleHeight = 30;

    /// With a heading it stands on its own: it draws the plots' titles, and lists every note.
    explicit ScalingChart(QString heading = {});

    void present(const Scaling& scaling, const PlotChoices& choices);
    /// `remark` goes first among the notes.
    void mark(std::optional<PointId> point, const QString& remark);
    void setZoom(Zoom zoom);
    /// While it is shown enlarged, it keeps that many more pixels, and has thick curves for the back of a room.
    void setMagnification(double magnification);

    /// Without the hidden series.
    const Scaling& shown() const { return m_shown; }
    Zoom zoom() const { return m_zoom; }
    /// Of the left plot or the right one.
    QRect frame(std::size_t side) const { return m_panels.at(side).frame->rect(); }
    std::size_t sideAt(QPointF position) const;
    std::optional<QPointF> positionOf(PointId point, std::size_t side) const;
    std::optional<PointId> pointAt(QPointF position) const;
    /// Where the last redraw put the series' names.
    const std::map<std::string, QRectF>& names() const { return m_names; }
    QString describe(PointId point, std::size_t side) const;
    QString toolTipAt(QPointF position) const;

    void exportTo(const std::filesystem::path& path);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    static constexpr int kMargin = 18;
    static constexpr int kHeadingHeight = 36;
    static constexpr int kNoteHeight = 16;
    static constexpr int kBottomMargin = 40;
    static constexpr double kMissingPitch = 10;
    static constexpr QSize kExportSize{1200, 520};

    struct Panel {
        QCPAxisRect* frame = nullptr;
        Measure measure = Measure::Time;
        AxisScale scale;

        QCPAxis* xAxis() const { return frame->axis(QCPAxis::atBottom); }
        QCPAxis* yAxis() const { return frame->axis(QCPAxis::atLeft); }
        QPointF pixel(double x, double value) const;
        std::optional<QPointF> pixel(const SeriesPoint& point) const;
        bool shows(double x) const { return xAxis()->range().contains(x); }
    };

    struct Callouts {
        std::vector<PlotLabel> labels;
        QStringList toolTips;
    };

    static QCPScatterStyle::ScatterShape shapeOf(const Series& series);
    static QStringList linesOfExport(const QString& text);

    void rebuild();
    void arrange();
    void addSeries(const Panel& panel, const Series& series);
    QCPGraph* addDots(const Panel& panel, const QCPScatterStyle& dot);

    /// Of the sample of its line before each name, where colours alone do not tell the series apart.
    int sampleWidth() const;
    int namesWidth() const;
    std::size_t shownNotes() const;
    int notesHeight() const;
    std::optional<QPointF> pixelOf(const MissingPoint& point) const;
    Callouts calloutsOf(const Panel& panel) const;

    // What lies over the curves, in scaling_overlay.cpp.
    void paintOverlay(QPainter& painter);
    void paintPanel(QPainter& painter, const Panel& panel);
    void paintLabels(QPainter& painter, const Panel& panel);
    void paintNames(QPainter& painter, std::vector<PlotLabel> names);
    void paintSample(QPainter& painter, const Series& series, const QRectF& place) const;
    void paintMissing(QPainter& painter) const;
    void paintMark(QPainter& painter, std::size_t side) const;
    void paintNotes(QPainter& painter) const;

    QString m_heading;
    /// Colours and lines go by the whole, so that hiding one series does not change another.
    Scaling m_whole;
    Scaling m_shown;
    std::vector<Crossover> m_crossovers;
    std::array<Panel, 2> m_panels;
    Zoom m_zoom;
    bool m_isMagnified = false;
    std::optional<PointId> m_marked;
    QString m_remark;
    std::map<std::string, QRectF> m_names;
};

} // namespace opscope::views
