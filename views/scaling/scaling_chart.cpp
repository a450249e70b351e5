#include "views/scaling/scaling_chart.h"

#include "views/results/image_export.h"
#include "views/results/painted_plot.h"
#include "views/scaling/scaling_text.h"
#include "views/theme/theme.h"

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kMargin = 18;
constexpr int kHeadingHeight = 36;
constexpr int kNoteHeight = 16;
constexpr int kLeftMargin = 66;
constexpr int kBottomMargin = 40;
/// A lower chart has room for one note on missing points, and a higher one for three.
constexpr int kRoomyHeight = 380;
constexpr std::size_t kMostNamedCrossovers = 2;
constexpr double kClickReach = 12;
/// The share of the right plot's height that is added for the marks of points without a time.
constexpr double kMissingRoom = 0.08;
constexpr double kMissingPitch = 10;
constexpr QSize kExportSize(1200, 520);
/// Colour stands for the strategy and the line for the device, which leaves these for threads, data modes, words and
/// ways.
constexpr std::array kShapes{QCPScatterStyle::ssCircle,     QCPScatterStyle::ssSquare,
                             QCPScatterStyle::ssTriangle,   QCPScatterStyle::ssTriangleInverted,
                             QCPScatterStyle::ssPlusCircle, QCPScatterStyle::ssCrossSquare};

QCPScatterStyle::ScatterShape shapeOf(const Series& series) {
    return kShapes.at(static_cast<std::size_t>(series.variant + series.way.value_or(0)) % kShapes.size());
}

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

/// An export has no tooltip to give the rest of a note that is cut short.
QStringList linesOfExport(const QString& text) {
    const QFontMetrics metrics(textFont(11));
    QStringList lines(1);
    for (const QString& word : text.simplified().split(' ')) {
        if (metrics.horizontalAdvance(lines.back() + word) > kExportSize.width() - (3 * kMargin)) {
            lines.emplace_back();
        }
        lines.back() += word + ' ';
    }
    return lines;
}

bool isFailure(const MissingPoint& point) {
    return point.status == PointStatus::Failed || point.status == PointStatus::Mismatch;
}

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

void ScalingChart::paintPanel(QPainter& painter, const Panel& panel) {
    const QRectF frame = panel.frame->rect();
    const QRectF titleRow(frame.left(), frame.top() - kTitleHeight, frame.width(), kTitleHeight);
    const QFont titleFont = textFont(12, QFont::DemiBold);
    const QString title = plotTitle(m_whole, panel.measure);
    if (!m_heading.isEmpty()) {
        drawLine(painter, titleRow, title, titleFont, colours().text);
    }
    if (panel.measure == Measure::OverheadShare) {
        const double y = panel.yAxis()->coordToPixel(0.5);
        painter.setPen(QPen(colours().disabled, 1, Qt::DashLine));
        painter.drawLine(QLineF(frame.left(), y, frame.right(), y));
        // Its key stands in the title row, where no curve can run through it.
        constexpr int kListArrowRoom = 26;
        const QString key = tr("◆ break-even");
        if (QFontMetricsF(titleFont).horizontalAdvance(title) + QFontMetricsF(textFont(11)).horizontalAdvance(key) <
            frame.width() - kListArrowRoom) {
            drawLine(painter, titleRow, key, textFont(11), colours().muted, Qt::AlignRight);
        }
    }
    const bool hasFigures = std::ranges::any_of(m_shown.series, [&](const Series& series) {
        return std::ranges::any_of(series.points,
                                   [&](const SeriesPoint& point) { return point.estimate(panel.measure).has_value(); });
    });
    if (!hasFigures) {
        painter.setFont(textFont(12));
        painter.setPen(colours().muted);
        painter.drawText(frame.adjusted(kMargin, 0, -kMargin, -frame.height() / 4),
                         static_cast<int>(Qt::AlignCenter) | Qt::TextWordWrap,
                         m_shown.series.empty() ? tr("Every series is hidden. Click a name to show it.")
                                                : tr(textOf(panel.measure).lack));
    }
    paintLabels(painter, panel);
}

void ScalingChart::paintLabels(QPainter& painter, const Panel& panel) {
    const QRectF frame = panel.frame->rect();
    const bool hasNames = &panel == &m_panels.back();
    std::vector<QPolygonF> curves;
    std::vector<PlotLabel> names;
    std::vector<PlotLabel> callouts = calloutsOf(panel).labels;
    double furthest = frame.left();
    for (const Series& series : m_shown.series) {
        furthest = std::max(furthest, panel.xAxis()->coordToPixel(series.points.back().x));
    }
    for (const Series& series : m_shown.series) {
        QPolygonF& curve = curves.emplace_back();
        for (const SeriesPoint& point : series.points) {
            if (const auto pixel = panel.pixel(point)) {
                curve.append(*pixel);
            }
        }
        if (hasNames) {
            // A curve that stops short of the others is named where it stops.
            const bool endsEarly = !curve.isEmpty() && panel.shows(series.points.back().x) &&
                                   curve.back().x() < std::min(furthest, frame.right()) - (frame.width() / 12);
            (endsEarly ? callouts : names)
                .push_back({curve.isEmpty() ? frame.bottomRight() : curve.back(), toQt(series.label),
                            asText(seriesColour(m_whole, series)), false});
        }
    }
    const double missingRow = hasNames && !m_shown.missing.empty() ? kMissingPitch : 0;
    const std::vector<QRectF> places = placeCallouts(callouts, frame.adjusted(0, missingRow, 0, 0), curves);
    paintCallouts(painter, callouts, places);
    for (std::size_t index = 0; index < callouts.size(); ++index) {
        if (!callouts[index].hasMarker && places[index].isNull()) {
            names.push_back(callouts[index]);
        } else if (!callouts[index].hasMarker) {
            m_names[callouts[index].text.toStdString()] = places[index];
        }
    }
    if (hasNames) {
        paintNames(painter, std::move(names));
    }
}

/// On the screen the hidden series follow, struck out, so that a click can bring them back.
void ScalingChart::paintNames(QPainter& painter, std::vector<PlotLabel> names) {
    const QRectF plot = frame(1);
    const QRectF column(plot.right() + 4, plot.top() - kTitleHeight + 8, namesWidth(),
                        plot.height() + kTitleHeight + kBottomMargin - 8);
    const std::size_t shown = names.size();
    for (const Series& series : m_whole.series) {
        if (m_heading.isEmpty() && std::ranges::count(m_shown.series, series.label, &Series::label) == 0) {
            names.push_back({column.bottomLeft(), toQt(series.label), colours().muted});
        }
    }
    std::vector<QRectF> places = placeCurveNames(names, column);
    const QRectF lastLine = column.adjusted(0, column.height() - kNoteHeight, 0, 0);
    if (!places.empty() && places.back().isNull()) {
        places = placeCurveNames(names, column.adjusted(0, 0, 0, -lastLine.height()));
    }
    const auto placed = static_cast<std::size_t>(std::ranges::count_if(places, std::not_fn(&QRectF::isNull)));
    if (placed < names.size()) {
        drawLine(painter, lastLine, tr("%1 more under Series").arg(names.size() - placed), textFont(10),
                 colours().muted);
    }
    for (std::size_t index = 0; index < placed; ++index) {
        QFont font = index < shown ? plotLabelFont() : textFont(11);
        font.setStrikeOut(index >= shown);
        if (places[index].height() < font.pixelSize() + 2) {
            font.setPixelSize(font.pixelSize() - 1);
        }
        drawLine(painter, places[index].adjusted(sampleWidth(), 0, 0, 0), names[index].text, font, names[index].colour);
        m_names[names[index].text.toStdString()] = places[index];
        const auto series = std::ranges::find(m_shown.series, names[index].text.toStdString(), &Series::label);
        if (sampleWidth() > 0 && series != m_shown.series.end()) {
            paintSample(painter, *series, places[index]);
        }
    }
}

void ScalingChart::paintSample(QPainter& painter, const Series& series, const QRectF& place) const {
    const QColor colour = seriesColour(m_whole, series);
    const QLineF line(place.left() + 2, place.center().y(), place.left() + sampleWidth() - 4, place.center().y());
    painter.setPen(QPen(colour, 1.5, lineStyle(m_whole, series)));
    painter.drawLine(line);
    painter.setPen(QPen(colours().paper, 1));
    painter.setBrush(colour);
    // The overlay is given no other kind of painter.
    QCPScatterStyle(shapeOf(series), 8).drawShape(static_cast<QCPPainter*>(&painter), line.p1() + QPointF(3, 0));
}

void ScalingChart::paintMissing(QPainter& painter) const {
    constexpr double kArm = 3;
    for (const MissingPoint& point : m_shown.missing) {
        if (const std::optional<QPointF> centre = pixelOf(point)) {
            const auto series = std::ranges::find(m_whole.series, point.series, &Series::label);
            const QColor own = series == m_whole.series.end() ? colours().muted : seriesColour(m_whole, *series);
            painter.setPen(QPen(isFailure(point) ? colours().danger : own, 1.8, Qt::SolidLine, Qt::RoundCap));
            painter.drawLine(QLineF(-kArm, -kArm, kArm, kArm).translated(*centre));
            painter.drawLine(QLineF(-kArm, kArm, kArm, -kArm).translated(*centre));
        }
    }
}

void ScalingChart::paintMark(QPainter& painter, std::size_t side) const {
    if (const std::optional<QPointF> pixel = m_marked ? positionOf(*m_marked, side) : std::nullopt) {
        painter.setPen(QPen(colours().muted, 1, Qt::DotLine));
        painter.drawLine(QLineF(pixel->x(), frame(side).top(), pixel->x(), frame(side).bottom()));
        painter.setPen(QPen(colours().text, 1.5));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(*pixel, 6.5, 6.5);
    }
}

void ScalingChart::paintNotes(QPainter& painter) const {
    QRectF line(kMargin, viewport().height() - notesHeight(), viewport().width() - (2 * kMargin), kNoteHeight);
    const auto write = [&](const QString& text, const QColor& colour) {
        drawLine(painter, line, text, textFont(11), colour);
        line.translate(0, kNoteHeight);
    };
    if (!m_remark.isEmpty()) {
        write(m_remark, colours().text);
    }
    for (const Omission& omission : std::span(m_whole.omissions).first(shownNotes())) {
        const QString text = omissionText(omission);
        for (const QString& part : m_heading.isEmpty() ? QStringList{text} : linesOfExport(text)) {
            write(part, omission.isFailure ? colours().danger : colours().muted);
        }
    }
    if (!m_whole.frameworks.empty()) {
        write(frameworksText(m_whole), colours().muted);
    }
    QStringList key;
    if (!m_zoom.isWhole() && m_heading.isEmpty()) {
        key += tr("zoomed: double-click or press 0 for all");
    }
    if (const std::size_t hidden = m_whole.omissions.size() - shownNotes(); hidden > 0) {
        key += hidden == 1 ? tr("point here for one more note") : tr("point here for %1 more notes").arg(hidden);
    }
    key += legendText(m_whole);
    write(key.join(" · "), colours().muted);
}

void ScalingChart::paintOverlay(QPainter& painter) {
    m_names.clear();
    drawLine(painter, QRectF(kMargin, 4, viewport().width() - (2 * kMargin), kHeadingHeight), m_heading,
             textFont(15, QFont::DemiBold), colours().text);
    if (m_whole.series.empty()) {
        drawLine(painter, viewport(), tr("No point has a time to plot."), textFont(13), colours().muted,
                 Qt::AlignHCenter);
    } else {
        paintMissing(painter);
        for (std::size_t side = 0; side < m_panels.size(); ++side) {
            paintMark(painter, side);
            paintPanel(painter, m_panels.at(side));
        }
    }
    paintNotes(painter);
    if (parentWidget() != nullptr) {
        paintFocusRing(painter, *parentWidget());
    }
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
