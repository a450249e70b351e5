#include "views/scaling/scaling_chart.h"

#include "views/results/image_export.h"
#include "views/scaling/scaling_text.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kLeftMargin = 66;
/// A lower chart has room for one note on missing points, and a higher one for three.
constexpr int kRoomyHeight = 380;
constexpr std::size_t kMostNamedCrossovers = 2;
constexpr double kClickReach = 12;
/// The share of the right plot's height that is added for the marks of points without a time.
constexpr double kMissingRoom = 0.08;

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

QPointF ScalingChart::Panel::pixel(double x, double value) const {
    return {xAxis()->coordToPixel(x), yAxis()->coordToPixel(scale.place(value))};
}

std::optional<QPointF> ScalingChart::Panel::pixel(const SeriesPoint& point) const {
    const std::optional<Estimate> estimate = point.estimate(measure);
    return estimate && shows(point.x) ? std::optional(pixel(point.x, estimate->value)) : std::nullopt;
}

ScalingChart::ScalingChart(QString heading) : m_heading(std::move(heading)) {
    plotLayout()->clear();
    for (Panel& panel : m_panels) {
        panel.frame = new QCPAxisRect(this);
        panel.frame->setAutoMargins(QCP::msNone);
        plotLayout()->addElement(0, plotLayout()->elementCount(), panel.frame);
        panel.yAxis()->grid()->setLayer("grid");
    }
    plotLayout()->setAutoMargins(QCP::msNone);
    new Overlay(this, [this](QPainter& painter) { paintOverlay(painter); });
}

void ScalingChart::present(const Scaling& scaling, const PlotChoices& choices) {
    if (scaling.axis.title != m_whole.axis.title) {
        m_zoom = {};
    }
    m_whole = m_shown = scaling;
    std::erase_if(m_shown.series, [&](const Series& series) { return choices.hidden.contains(series.label); });
    std::erase_if(m_shown.missing, [&](const MissingPoint& point) { return choices.hidden.contains(point.series); });
    m_crossovers = crossovers(m_shown);
    m_panels.front().measure = choices.left;
    m_panels.back().measure = choices.right;
    rebuild();
}

void ScalingChart::mark(std::optional<PointId> point, const QString& remark) {
    m_marked = point;
    m_remark = remark;
    arrange();
    replot(rpQueuedReplot);
}

void ScalingChart::setMagnification(double magnification) {
    m_isMagnified = magnification > 1;
    setBufferDevicePixelRatio(devicePixelRatioF() * magnification);
    // Cached labels keep the pixels that they were first drawn with.
    setPlottingHint(QCP::phCacheLabels, !m_isMagnified);
    if (!m_whole.series.empty()) {
        rebuild();
    }
}

void ScalingChart::setZoom(Zoom zoom) {
    m_zoom = zoom;
    rebuild();
}

void ScalingChart::rebuild() {
    setBackground(colours().paper);
    clearPlottables();
    const AxisScale sizes = sizeScale(m_whole, m_zoom);
    for (Panel& panel : m_panels) {
        panel.scale = valueScale(m_shown, panel.measure, sizes);
        AxisScale drawn = panel.scale;
        if (&panel == &m_panels.back() && !m_shown.missing.empty()) {
            drawn.high = drawn.valueAt(1 + kMissingRoom);
        }
        applyScale(*panel.xAxis(), sizes);
        applyScale(*panel.yAxis(), drawn);
        panel.xAxis()->setLabel(toQt(m_whole.axis.title));
        for (QCPAxis* axis : {panel.xAxis(), panel.yAxis()}) {
            styleAxis(*axis);
            axis->setVisible(!m_whole.series.empty());
        }
        for (const Series& series : m_shown.series) {
            addSeries(panel, series);
        }
    }
    arrange();
    replot(rpQueuedReplot);
}

void ScalingChart::arrange() {
    m_panels.front().frame->setMargins({kLeftMargin, kTitleHeight, kMargin, kBottomMargin});
    m_panels.back().frame->setMargins({kLeftMargin, kTitleHeight, namesWidth() + kMargin, kBottomMargin});
    // So that the two plots come out equally wide.
    const double left = std::max((viewport().width() - namesWidth()) / 2.0, 1.0);
    plotLayout()->setColumnStretchFactor(1, (left + namesWidth()) / left);
    plotLayout()->setMargins({0, m_heading.isEmpty() ? 0 : kHeadingHeight, 0, notesHeight()});
}

void ScalingChart::resizeEvent(QResizeEvent* event) {
    setViewport(rect());
    arrange();
    QCustomPlot::resizeEvent(event);
}

/// Colour stands for the strategy and the line for the device, which leaves these for threads, data modes, words and
/// ways.
QCPScatterStyle::ScatterShape ScalingChart::shapeOf(const Series& series) {
    constexpr std::array kShapes{QCPScatterStyle::ssCircle,     QCPScatterStyle::ssSquare,
                                 QCPScatterStyle::ssTriangle,   QCPScatterStyle::ssTriangleInverted,
                                 QCPScatterStyle::ssPlusCircle, QCPScatterStyle::ssCrossSquare};
    return kShapes.at(static_cast<std::size_t>(series.variant + series.way.value_or(0)) % kShapes.size());
}

void ScalingChart::addSeries(const Panel& panel, const Series& series) {
    const QColor colour = seriesColour(m_whole, series);
    QCPGraph* line = addGraph(panel.xAxis(), panel.yAxis());
    line->setPen(QPen(colour, m_isMagnified ? 3 : 2, lineStyle(m_whole, series)));
    auto* intervals = new QCPErrorBars(panel.xAxis(), panel.yAxis());
    intervals->setDataPlottable(line);
    intervals->setPen(QPen(withAlpha(colour, 120), 1));
    intervals->setWhiskerWidth(5);
    intervals->setSymbolGap(0);
    const QCPScatterStyle::ScatterShape shape = shapeOf(series);
    QCPGraph* solid = addDots(panel, QCPScatterStyle(shape, QPen(colours().paper, 1), colour, m_isMagnified ? 10 : 8));
    QCPGraph* hollow = addDots(panel, QCPScatterStyle(shape, QPen(colour, 1.5), colours().paper, 6));
    for (const SeriesPoint& point : series.points) {
        if (const auto estimate = point.estimate(panel.measure)) {
            const double y = panel.scale.place(estimate->value);
            line->addData(point.x, y);
            (point.isProvisional ? hollow : solid)->addData(point.x, y);
            const bool isFastest = panel.measure == Measure::Excess && estimate->value <= 0;
            // A wide interval runs off the plot, so that no whisker suggests that it ends there.
            const double low = std::max(estimate->low, panel.scale.zeroRow.value_or(panel.scale.valueAt(-1)));
            const double high = std::min(estimate->high, panel.scale.valueAt(2));
            intervals->addData(std::max(y - low, 0.0), isFastest ? 0 : std::max(high - y, 0.0));
        }
    }
}

QCPGraph* ScalingChart::addDots(const Panel& panel, const QCPScatterStyle& dot) {
    QCPGraph* dots = addGraph(panel.xAxis(), panel.yAxis());
    dots->setLineStyle(QCPGraph::lsNone);
    dots->setScatterStyle(dot);
    return dots;
}

int ScalingChart::sampleWidth() const {
    constexpr int kWidth = 32;
    return m_whole.frameworks.empty() ? 0 : kWidth;
}

int ScalingChart::namesWidth() const {
    int widest = 0;
    for (const Series& series : m_whole.series) {
        widest = std::max(widest, QFontMetrics(plotLabelFont()).horizontalAdvance(toQt(series.label)) + 2);
    }
    return std::min(widest + sampleWidth(), viewport().width() / 3);
}

std::size_t ScalingChart::shownNotes() const {
    const std::size_t most = viewport().height() < kRoomyHeight ? 1 : 3;
    return m_heading.isEmpty() ? std::min(m_whole.omissions.size(), most) : m_whole.omissions.size();
}

int ScalingChart::notesHeight() const {
    qsizetype lines = (m_remark.isEmpty() ? 1 : 2) + (m_whole.frameworks.empty() ? 0 : 1);
    for (const Omission& omission : std::span(m_whole.omissions).first(shownNotes())) {
        lines += m_heading.isEmpty() ? 1 : linesOfExport(omissionText(omission)).size();
    }
    return (static_cast<int>(lines) * kNoteHeight) + 6;
}

std::size_t ScalingChart::sideAt(QPointF position) const {
    return position.x() < m_panels.back().frame->outerRect().left() ? 0 : 1;
}

/// The marks of one size stand side by side along the top of the right plot.
std::optional<QPointF> ScalingChart::pixelOf(const MissingPoint& point) const {
    const Panel& panel = m_panels.back();
    if (!panel.shows(point.x) || m_whole.series.empty()) {
        return std::nullopt;
    }
    const auto all = std::ranges::count(m_shown.missing, point.x, &MissingPoint::x);
    const auto before = std::ranges::count(m_shown.missing.data(), &point, point.x, &MissingPoint::x);
    const double width = static_cast<double>(all - 1) * kMissingPitch;
    const double left =
        std::max(std::min(panel.xAxis()->coordToPixel(point.x) - (width / 2), panel.frame->right() - width - 4),
                 panel.frame->left() + 4.0);
    return QPointF(left + (static_cast<double>(before) * kMissingPitch), panel.frame->top() + 5);
}

std::optional<QPointF> ScalingChart::positionOf(PointId point, std::size_t side) const {
    for (const Series& series : m_shown.series) {
        if (const auto found = std::ranges::find(series.points, point, &SeriesPoint::id);
            found != series.points.end()) {
            return m_panels.at(side).pixel(*found);
        }
    }
    const auto missing = std::ranges::find(m_shown.missing, point, &MissingPoint::id);
    return side == 1 && missing != m_shown.missing.end() ? pixelOf(*missing) : std::nullopt;
}

std::optional<PointId> ScalingChart::pointAt(QPointF position) const {
    const std::size_t side = sideAt(position);
    std::optional<PointId> nearest;
    double reach = kClickReach;
    const auto consider = [&](PointId id, std::optional<QPointF> pixel) {
        if (pixel && QLineF(*pixel, position).length() <= reach) {
            reach = QLineF(*pixel, position).length();
            nearest = id;
        }
    };
    for (const Series& series : m_shown.series) {
        for (const SeriesPoint& point : series.points) {
            consider(point.id, m_panels.at(side).pixel(point));
        }
    }
    for (const MissingPoint& point : m_shown.missing) {
        consider(point.id, side == 1 ? pixelOf(point) : std::nullopt);
    }
    return nearest;
}

QString ScalingChart::describe(PointId point, std::size_t side) const {
    for (const Series& series : m_whole.series) {
        if (const auto found = std::ranges::find(series.points, point, &SeriesPoint::id);
            found != series.points.end()) {
            return pointText(m_whole, series, *found, m_panels.at(side).measure);
        }
    }
    const auto missing = std::ranges::find(m_whole.missing, point, &MissingPoint::id);
    return missing == m_whole.missing.end()
               ? QString()
               : tr("No time at %1").arg(placeText(m_whole, missing->x)) + '\n' + missingText(*missing);
}

QString ScalingChart::toolTipAt(QPointF position) const {
    QStringList lines;
    if (position.y() > height() - notesHeight()) {
        lines += m_remark;
        std::ranges::transform(m_whole.omissions, std::back_inserter(lines), omissionText);
        lines += frameworksText(m_whole);
        lines += legendText(m_whole);
        lines.removeAll({});
        return lines.join("\n\n");
    }
    const std::size_t side = sideAt(position);
    if (const std::optional<PointId> point = pointAt(position)) {
        lines += describe(*point, side);
    }
    const Callouts callouts = calloutsOf(m_panels.at(side));
    for (qsizetype index = 0; const PlotLabel& label : callouts.labels) {
        if (QLineF(label.anchor, position).length() < kClickReach) {
            lines += callouts.toolTips[index];
        }
        ++index;
    }
    for (const auto& [name, box] : m_names) {
        if (lines.isEmpty() && box.contains(position)) {
            lines += tr("%1\nClick to hide or show it.").arg(toQt(name));
        }
    }
    if (lines.isEmpty() && position.y() > frame(side).bottom()) {
        lines += tr("Turn the wheel or press + and − to zoom, and drag to pan. The arrow keys select points.");
    }
    return lines.join('\n');
}

ScalingChart::Callouts ScalingChart::calloutsOf(const Panel& panel) const {
    Callouts callouts;
    for (const Crossover& crossover : m_crossovers) {
        if (panel.measure == Measure::Time && panel.shows(crossover.x)) {
            callouts.toolTips +=
                tr("%1 overtakes %2 ≈ %3")
                    .arg(toQt(m_shown.series[crossover.winner].label), toQt(m_shown.series[crossover.loser].label),
                         toQt(roughSizeText(m_whole.axis, crossover.x)));
            callouts.labels.push_back({panel.pixel(crossover.x, crossover.timeNs),
                                       callouts.labels.size() < kMostNamedCrossovers ? callouts.toolTips.back() : "",
                                       colours().text});
        }
    }
    for (const Series& series : m_shown.series) {
        const std::optional<double> x = breakEven(series, m_whole.axis);
        if (panel.measure == Measure::OverheadShare && x && panel.shows(*x)) {
            const QString size = "≈ " + toQt(roughSizeText(m_whole.axis, *x));
            callouts.toolTips +=
                tr("%1 breaks even %2: there, overhead is half of its time").arg(toQt(series.label), size);
            callouts.labels.push_back({panel.pixel(*x, 0.5), size, asText(seriesColour(m_whole, series))});
        }
    }
    return callouts;
}

void ScalingChart::exportTo(const std::filesystem::path& path) {
    const int namesHeight = kHeadingHeight + kTitleHeight + (static_cast<int>(m_shown.series.size()) * kNoteHeight);
    const QSize size = kExportSize.expandedTo({0, namesHeight}) + QSize(0, notesHeight());
    setViewport(QRect({}, size));
    arrange();
    writeImage(path, size, [&](QPaintDevice& device) {
        QCPPainter painter(&device);
        painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
        toPainter(&painter, size.width(), size.height());
    });
}

} // namespace opscope::views
