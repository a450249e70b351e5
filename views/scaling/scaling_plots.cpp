#include "views/scaling/scaling_plots.h"

#include "engine/analysis/crossings.h"
#include "views/results/image_export.h"
#include "views/scaling/axis_scale.h"
#include "views/scaling/plot_labels.h"
#include "views/scaling/scaling_text.h"
#include "views/theme/theme.h"

#include <qcustomplot.h>

#include <algorithm>
#include <array>

namespace opscope::views {
namespace {

constexpr int kMargin = 18;
constexpr int kTitleHeight = 30;
constexpr int kHeadingHeight = 36;
constexpr int kNoteHeight = 16;
constexpr int kLeftMargin = 66;
constexpr int kBottomMargin = 44;
constexpr std::size_t kMostNotesOnScreen = 2;
constexpr std::size_t kMostNamedCrossovers = 2;
constexpr double kClickReach = 12;
constexpr QSize kExportSize(1200, 520);
/// Colour stands for the strategy and the line for the device, which leaves these for threads, data modes and words.
constexpr std::array kShapes{QCPScatterStyle::ssCircle,     QCPScatterStyle::ssSquare,
                             QCPScatterStyle::ssTriangle,   QCPScatterStyle::ssTriangleInverted,
                             QCPScatterStyle::ssPlusCircle, QCPScatterStyle::ssCrossSquare};

void styleAxis(QCPAxis& axis) {
    axis.setBasePen(Qt::NoPen);
    axis.setTickPen(QPen(Qt::transparent));
    axis.setTickLength(0);
    axis.setSubTicks(false);
    axis.setTickLabelFont(textFont(11));
    axis.setTickLabelColor(colours().muted);
    axis.setLabelFont(textFont(11));
    axis.setLabelColor(colours().muted);
    axis.grid()->setPen(QPen(colours().faint, 1));
    axis.grid()->setZeroLinePen(Qt::NoPen);
    axis.grid()->setVisible(axis.orientation() == Qt::Vertical);
}

void applyScale(QCPAxis& axis, const AxisScale& scale) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (const auto& [value, label] : scale.ticks) {
        ticker->addTick(value, toQt(label));
    }
    axis.setTicker(ticker);
    axis.setScaleType(scale.isLogarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis.setRange(scale.low, scale.high);
}

/// One of the two plots.
struct Panel {
    QCPAxisRect* frame = nullptr;
    Measure measure = Measure::Time;
    AxisScale scale;

    QCPAxis* xAxis() const { return frame->axis(QCPAxis::atBottom); }
    QCPAxis* yAxis() const { return frame->axis(QCPAxis::atLeft); }
    QPointF pixel(double x, double value) const {
        return {xAxis()->coordToPixel(x), yAxis()->coordToPixel(scale.place(value))};
    }
    std::optional<QPointF> pixel(const SeriesPoint& point) const {
        const std::optional<Estimate> estimate = point.estimate(measure);
        return estimate ? std::optional(pixel(point.x, estimate->value)) : std::nullopt;
    }
};

/// Paints over the curves, on the screen and in exported files alike.
class Overlay : public QCPLayerable {
public:
    Overlay(QCustomPlot* plot, std::function<void(QPainter&)> paint)
        : QCPLayerable(plot, "legend"), m_paint(std::move(paint)) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
    void draw(QCPPainter* painter) override { m_paint(*painter); }

private:
    std::function<void(QPainter&)> m_paint;
};

} // namespace

class ScalingPlots::Chart : public QCustomPlot {
public:
    struct Hit {
        const Series* series = nullptr;
        const SeriesPoint* point = nullptr;
    };

    /// With a heading it stands on its own, and lists every note.
    explicit Chart(QString heading = {}) : m_heading(std::move(heading)) {
        plotLayout()->clear();
        for (Panel& panel : m_panels) {
            panel.frame = new QCPAxisRect(this);
            panel.frame->setAutoMargins(QCP::msNone);
            plotLayout()->addElement(0, plotLayout()->elementCount(), panel.frame);
            styleAxis(*panel.xAxis());
            styleAxis(*panel.yAxis());
            panel.yAxis()->grid()->setLayer("grid");
        }
        plotLayout()->setAutoMargins(QCP::msNone);
        new Overlay(this, [this](QPainter& painter) { paintOverlay(painter); });
    }

    void present(const Scaling& scaling, Measure overhead) {
        m_scaling = scaling;
        m_crossovers = crossovers(scaling);
        m_panels.front().measure = overhead;
        clearPlottables();
        for (Panel& panel : m_panels) {
            panel.scale = valueScale(scaling, panel.measure);
            applyScale(*panel.xAxis(), sizeScale(scaling));
            applyScale(*panel.yAxis(), panel.scale);
            panel.xAxis()->setLabel(toQt(scaling.axis.title));
            panel.yAxis()->setVisible(!scaling.series.empty());
            panel.xAxis()->setVisible(!scaling.series.empty());
            const int right = panel.measure == Measure::Time ? namesWidth() + kMargin : kMargin;
            panel.frame->setMargins({kLeftMargin, kTitleHeight, right, kBottomMargin});
            for (const Series& series : scaling.series) {
                addSeries(panel, series);
            }
        }
        plotLayout()->setColumnStretchFactor(1, 1.12);
        plotLayout()->setMargins({0, m_heading.isEmpty() ? 0 : kHeadingHeight, 0, notesHeight()});
        replot(rpQueuedReplot);
    }

    void mark(std::optional<PointId> point) {
        m_marked = point;
        replot(rpQueuedReplot);
    }

    Hit find(std::optional<PointId> id) const {
        for (const Series& series : m_scaling.series) {
            if (const auto point = std::ranges::find(series.points, id, &SeriesPoint::id);
                point != series.points.end()) {
                return {&series, &*point};
            }
        }
        return {};
    }

    Hit hitAt(QPointF position) const {
        const Panel& panel = position.x() < timePanel().frame->outerRect().left() ? m_panels.front() : timePanel();
        Hit hit;
        double reach = kClickReach;
        for (const Series& series : m_scaling.series) {
            for (const SeriesPoint& point : series.points) {
                const std::optional<QPointF> pixel = panel.pixel(point);
                if (pixel && QLineF(*pixel, position).length() <= reach) {
                    reach = QLineF(*pixel, position).length();
                    hit = {&series, &point};
                }
            }
        }
        return hit;
    }

    QString toolTipAt(QPointF position) const {
        QStringList lines;
        if (const Hit hit = hitAt(position); hit.point != nullptr) {
            lines += pointText(m_scaling, *hit.series, *hit.point);
        }
        for (const Crossover& crossover : m_crossovers) {
            if (QLineF(timePanel().pixel(crossover.x, crossover.timeNs), position).length() < kClickReach) {
                lines += crossoverText(crossover);
            }
        }
        if (position.y() > height() - notesHeight()) {
            std::ranges::transform(m_scaling.omissions, std::back_inserter(lines), omissionText);
        }
        return lines.join('\n');
    }

    const Panel& timePanel() const { return m_panels.back(); }
    QSize exportSize() const {
        const int namesHeight =
            kHeadingHeight + kTitleHeight + kBottomMargin + (static_cast<int>(m_scaling.series.size()) * kNoteHeight);
        return kExportSize.expandedTo({0, namesHeight}) + QSize(0, notesHeight());
    }

    void paintAsVectors(QPaintDevice& device) {
        QCPPainter painter(&device);
        painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
        toPainter(&painter, exportSize().width(), exportSize().height());
    }

private:
    void addSeries(const Panel& panel, const Series& series) {
        const QColor colour = seriesColour(m_scaling, series);
        QCPGraph* line = addGraph(panel.xAxis(), panel.yAxis());
        line->setPen(QPen(colour, 2, lineStyle(m_scaling, series)));
        auto* intervals = new QCPErrorBars(panel.xAxis(), panel.yAxis());
        intervals->setDataPlottable(line);
        intervals->setPen(QPen(QColor(colour.red(), colour.green(), colour.blue(), 120), 1));
        intervals->setWhiskerWidth(5);
        intervals->setSymbolGap(0);
        const QCPScatterStyle::ScatterShape shape =
            kShapes.at(static_cast<std::size_t>(series.variant) % kShapes.size());
        QCPGraph* solid = addDots(panel, QCPScatterStyle(shape, QPen(colours().paper, 1), colour, 8));
        QCPGraph* hollow = addDots(panel, QCPScatterStyle(shape, QPen(colour, 1.5), colours().paper, 6));
        for (const SeriesPoint& point : series.points) {
            if (const auto estimate = point.estimate(panel.measure)) {
                const double y = panel.scale.place(estimate->value);
                line->addData(point.x, y);
                (point.isProvisional ? hollow : solid)->addData(point.x, y);
                const bool isFastest = panel.measure == Measure::Excess && estimate->value <= 0;
                intervals->addData(y - panel.scale.place(estimate->low),
                                   isFastest ? 0 : panel.scale.place(estimate->high) - y);
            }
        }
    }

    QCPGraph* addDots(const Panel& panel, const QCPScatterStyle& dot) {
        QCPGraph* dots = addGraph(panel.xAxis(), panel.yAxis());
        dots->setLineStyle(QCPGraph::lsNone);
        dots->setScatterStyle(dot);
        return dots;
    }

    int namesWidth() const {
        int widest = 0;
        for (const Series& series : m_scaling.series) {
            widest = std::max(widest, QFontMetrics(plotLabelFont()).horizontalAdvance(toQt(series.label)) + 2);
        }
        return widest;
    }

    std::size_t shownNotes() const {
        return m_heading.isEmpty() ? std::min(m_scaling.omissions.size(), kMostNotesOnScreen)
                                   : m_scaling.omissions.size();
    }

    int notesHeight() const { return (static_cast<int>(shownNotes() + 1) * kNoteHeight) + 6; }

    QString crossoverText(const Crossover& crossover) const {
        return tr("%1 overtakes %2 ≈ %3")
            .arg(toQt(m_scaling.series[crossover.winner].label), toQt(m_scaling.series[crossover.loser].label),
                 toQt(roughSizeText(m_scaling.axis, crossover.x)));
    }

    std::vector<PlotLabel> calloutsOf(const Panel& panel) const {
        std::vector<PlotLabel> callouts;
        if (panel.measure == Measure::Time) {
            for (const Crossover& crossover : m_crossovers) {
                callouts.push_back({panel.pixel(crossover.x, crossover.timeNs),
                                    callouts.size() < kMostNamedCrossovers ? crossoverText(crossover) : "",
                                    colours().text});
            }
        } else if (panel.measure == Measure::OverheadShare) {
            for (const Series& series : m_scaling.series) {
                if (const auto x = breakEven(series, m_scaling.axis)) {
                    callouts.push_back({panel.pixel(*x, 0.5), "≈ " + toQt(roughSizeText(m_scaling.axis, *x)),
                                        asText(seriesColour(m_scaling, series))});
                }
            }
        }
        return callouts;
    }

    void paintPanel(QPainter& painter, const Panel& panel) const {
        const QRectF frame = panel.frame->rect();
        drawLine(painter, QRectF(frame.left(), frame.top() - kTitleHeight, frame.width(), kTitleHeight),
                 plotTitle(panel.measure), textFont(12, QFont::DemiBold), colours().text);
        std::vector<QPolygonF> curves;
        std::vector<PlotLabel> names;
        std::vector<PlotLabel> callouts = calloutsOf(panel);
        for (const Series& series : m_scaling.series) {
            QPolygonF& curve = curves.emplace_back();
            for (const SeriesPoint& point : series.points) {
                if (const auto pixel = panel.pixel(point)) {
                    curve.append(*pixel);
                }
            }
            if (panel.measure == Measure::Time) {
                // A curve that stops short is named where it stops.
                const bool endsEarly = curve.back().x() < frame.right() - (frame.width() / 12);
                (endsEarly ? callouts : names)
                    .push_back({curve.back(), toQt(series.label), seriesColour(m_scaling, series), false});
            }
        }
        paintCurveNames(painter, names, QRectF(frame.right() + 2, frame.top(), namesWidth(), frame.height()));
        if (panel.measure == Measure::OverheadShare) {
            paintBreakEvenLine(painter, frame, panel.yAxis()->coordToPixel(0.5));
        }
        paintMark(painter, panel);
        paintCallouts(painter, callouts, frame, curves);
    }

    /// Its key stands in the title row, where no curve can run through it.
    static void paintBreakEvenLine(QPainter& painter, const QRectF& frame, double y) {
        painter.setPen(QPen(colours().disabled, 1, Qt::DashLine));
        painter.drawLine(QLineF(frame.left(), y, frame.right(), y));
        const double title =
            QFontMetricsF(textFont(12, QFont::DemiBold)).horizontalAdvance(plotTitle(Measure::OverheadShare));
        drawLine(painter,
                 QRectF(frame.left() + title + 8, frame.top() - kTitleHeight, frame.width() - title, kTitleHeight),
                 tr("◆ break-even"), textFont(11), colours().muted, Qt::AlignRight);
    }

    void paintMark(QPainter& painter, const Panel& panel) const {
        const Hit marked = find(m_marked);
        if (marked.point == nullptr) {
            return;
        }
        const double x = panel.xAxis()->coordToPixel(marked.point->x);
        painter.setPen(QPen(colours().muted, 1, Qt::DotLine));
        painter.drawLine(QLineF(x, panel.frame->top(), x, panel.frame->bottom()));
        if (const auto pixel = panel.pixel(*marked.point)) {
            painter.setPen(QPen(colours().text, 1.5));
            painter.setBrush(Qt::NoBrush);
            painter.drawEllipse(*pixel, 6.5, 6.5);
        }
    }

    void paintNotes(QPainter& painter) const {
        QRectF line(kMargin, viewport().height() - notesHeight(), viewport().width() - (2 * kMargin), kNoteHeight);
        QString key = legendText(m_scaling);
        if (const std::size_t hidden = m_scaling.omissions.size() - shownNotes(); hidden > 0) {
            key += tr(" · point here for %1 more notes").arg(hidden);
        }
        for (std::size_t index = 0; index < shownNotes(); ++index) {
            const Omission& omission = m_scaling.omissions[index];
            drawLine(painter, line, omissionText(omission), textFont(11),
                     omission.isFailure ? colours().danger : colours().muted);
            line.translate(0, kNoteHeight);
        }
        drawLine(painter, line, key, textFont(11), colours().muted);
    }

    void paintOverlay(QPainter& painter) const {
        drawLine(painter, QRectF(kMargin, 4, viewport().width() - (2 * kMargin), kHeadingHeight), m_heading,
                 textFont(15, QFont::DemiBold), colours().text);
        if (m_scaling.series.empty()) {
            drawLine(painter, viewport(), tr("No point has a time to plot."), textFont(13), colours().muted,
                     Qt::AlignHCenter);
        } else {
            paintPanel(painter, m_panels.front());
            paintPanel(painter, m_panels.back());
        }
        paintNotes(painter);
    }

    QString m_heading;
    Scaling m_scaling;
    std::vector<Crossover> m_crossovers;
    std::array<Panel, 2> m_panels;
    std::optional<PointId> m_marked;
};

ScalingPlots::ScalingPlots(QWidget* parent) : QWidget(parent), m_chart(new Chart) {
    setAccessibleName(tr("Plots of overhead and time against size"));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(m_chart);
    m_chart->installEventFilter(this);
}

void ScalingPlots::present(const Scaling& scaling, Measure overhead) {
    m_chart->present(scaling, overhead);
}

void ScalingPlots::markPoint(std::optional<PointId> point) {
    m_chart->mark(point);
}

std::optional<QPoint> ScalingPlots::positionOf(PointId point) const {
    const Chart::Hit hit = m_chart->find(point);
    const std::optional<QPointF> pixel = hit.point == nullptr ? std::nullopt : m_chart->timePanel().pixel(*hit.point);
    return pixel ? std::optional(pixel->toPoint()) : std::nullopt;
}

bool ScalingPlots::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), plainToolTip(m_chart->toolTipAt(help->pos())), m_chart);
        return true;
    }
    if (event->type() == QEvent::MouseMove || event->type() == QEvent::MouseButtonPress) {
        const SeriesPoint* point = m_chart->hitAt(static_cast<QMouseEvent*>(event)->position()).point;
        m_chart->setCursor(point == nullptr ? Qt::ArrowCursor : Qt::PointingHandCursor);
        if (point != nullptr && event->type() == QEvent::MouseButtonPress) {
            emit pointClicked(static_cast<qint64>(point->id));
        }
    }
    return false;
}

void ScalingPlots::exportImage(const Session& session, const SweepSlice& slice, Measure overhead,
                               const std::filesystem::path& path) {
    const QString name = toQt(session.workload.name);
    Chart chart((name.isEmpty() ? name : name + " · ") + tr("session %1").arg(static_cast<qint64>(session.summary.id)));
    chart.present(scalingOf(session, slice), overhead);
    writeImage(path, chart.exportSize(), [&](QPaintDevice& device) { chart.paintAsVectors(device); });
}

} // namespace opscope::views
