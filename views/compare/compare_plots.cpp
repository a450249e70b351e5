#include "views/compare/compare_plots.h"

#include "views/compare/verdict_looks.h"
#include "views/plot/plot_labels.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <array>

namespace opscope::views {
namespace {

constexpr double kKeyHeight = 20;
constexpr double kClickReach = 12;
constexpr double kMostStagger = 5;
/// For all curves together.
constexpr double kStaggerRoom = 20;
constexpr double kSessionStagger = 14;
/// An interval may widen the scale of ratios by this factor. A wider one runs off the plot.
constexpr double kIntervalRoom = 1.6;

QColor colourOf(const PlottedCurve& curve) {
    constexpr int kShadeStep = 45;
    const int shade = 100 + (kShadeStep * (curve.variant % 3));
    const QColor own = strategyColour(curve.strategy);
    return scheme() == Scheme::Light ? own.darker(shade) : own.lighter(shade);
}

/// The baseline is dashed, and the first of the others solid.
QPen penOf(std::size_t session, const QColor& colour, double width) {
    constexpr std::array kOthers{Qt::SolidLine, Qt::DotLine, Qt::DashDotLine, Qt::DashDotDotLine};
    return {colour, width, session == 0 ? Qt::DashLine : kOthers.at((session - 1) % kOthers.size())};
}

void paintSessionDot(QPainter& painter, QPointF centre, std::size_t session, const QColor& colour) {
    painter.setPen(session == 0 ? QPen(colour, 1.3) : QPen(colours().paper, 1));
    painter.setBrush(session == 0 ? colours().paper : colour);
    if (session > 0 && session % 2 == 0) {
        painter.drawRect(QRectF(centre - QPointF(3.5, 3.5), QSizeF(7, 7)));
    } else {
        const double radius = session == 0 ? 3 : 3.5;
        painter.drawEllipse(centre, radius, radius);
    }
}

std::set<double> valuesOf(const std::vector<PlottedCurve>& curves, double (*value)(const PlottedPoint&)) {
    std::set<double> values;
    for (const PlottedCurve& curve : curves) {
        std::ranges::transform(curve.points, std::inserter(values, values.end()), value);
    }
    return values;
}

AxisScale scaleAlong(const ComparisonPlot& plot) {
    if (plot.axis.words.empty()) {
        return sizeScale(plot.axis, valuesOf(plot.times, [](const PlottedPoint& point) { return point.x; }));
    }
    AxisScale scale{.low = -0.5, .high = static_cast<double>(plot.axis.words.size()) - 0.5};
    for (double x = 0; const std::string& word : plot.axis.words) {
        scale.ticks[x++] = word;
    }
    return scale;
}

AxisScale scaleOfRatios(const ComparisonPlot& plot) {
    double least = plot.sameLow * plot.sameLow;
    double most = plot.sameHigh * plot.sameHigh;
    for (const PlottedCurve& curve : plot.ratios) {
        for (const PlottedPoint& point : curve.points) {
            const Estimate& ratio = point.figure;
            least = std::min(least, std::max(ratio.low, ratio.value / kIntervalRoom));
            most = std::max(most, std::min(ratio.high, ratio.value * kIntervalRoom));
        }
    }
    return ratioScale(least, most);
}

} // namespace

QPointF ComparePlots::Panel::pixel(const PlottedCurve& curve, const PlottedPoint& point) const {
    const auto place = static_cast<double>(staggersSessions ? curve.session : &curve - curves.data());
    return frame.pixel(point.x, point.figure.value) +
           QPointF((place - (static_cast<double>(places - 1) / 2)) * stagger, 0);
}

ComparePlots::ComparePlots() : PaintedPlot("compare plots", tr("Times of the compared sessions, and their ratios")) {
    setMinimumHeight(110);
}

void ComparePlots::present(ComparisonPlot plot, std::optional<PairPlace> chosen) {
    m_plot = std::move(plot);
    m_chosen = chosen;
    m_sizes = scaleAlong(m_plot);
    m_times =
        valueScale(valuesOf(m_plot.times, [](const PlottedPoint& point) { return point.figure.value; }), Measure::Time);
    m_ratios = scaleOfRatios(m_plot);
    const std::optional<QPointF> position = chosen ? positionOf(*chosen) : std::nullopt;
    setAccessibleDescription(position ? toolTipAt(*position) : QString());
    update();
}

double ComparePlots::namesWidth() const {
    double widest = 0;
    for (const PlottedCurve& curve : m_plot.times) {
        widest = std::max(widest, QFontMetricsF(plotLabelFont()).horizontalAdvance(toQt(curve.label)) + 2);
    }
    return m_plot.param.empty() ? 0 : std::min(widest, width() / 5.0);
}

QRectF ComparePlots::areaOf(int side) const {
    const double each = (width() - namesWidth()) / 2;
    QRectF area =
        QRectF(side * (each + namesWidth()), 0, each, height() - kKeyHeight).marginsRemoved(PlotFrame::kMargins);
    area.setSize(area.size().expandedTo({1, 1}));
    return area;
}

ComparePlots::Panel ComparePlots::timePanel() const {
    return {{areaOf(0), m_sizes, m_times},
            m_plot.times,
            m_plot.param.empty() ? kSessionStagger : 0,
            true,
            m_plot.sessions.size()};
}

ComparePlots::Panel ComparePlots::ratioPanel() const {
    const PlotFrame frame{areaOf(1), m_sizes, m_ratios};
    if (m_plot.param.empty()) {
        // The baseline has no ratios, and gets a place on each side so that the others are centred.
        return {frame, m_plot.ratios, kSessionStagger, true, m_plot.sessions.size() + 1};
    }
    const std::size_t count = std::max<std::size_t>(m_plot.ratios.size(), 1);
    return {frame, m_plot.ratios, std::min(kMostStagger, kStaggerRoom / static_cast<double>(count)), false, count};
}

std::optional<QPointF> ComparePlots::positionOf(PairPlace pair) const {
    for (const PlottedCurve& curve : m_plot.ratios) {
        if (const auto point = std::ranges::find(curve.points, std::optional(pair), &PlottedPoint::pair);
            point != curve.points.end()) {
            return ratioPanel().pixel(curve, *point);
        }
    }
    return std::nullopt;
}

const PlottedPoint* ComparePlots::pointAt(QPointF position) const {
    const PlottedPoint* nearest = nullptr;
    double reach = kClickReach;
    for (const Panel& panel : {timePanel(), ratioPanel()}) {
        for (const PlottedCurve& curve : panel.curves) {
            for (const PlottedPoint& point : curve.points) {
                if (const double distance = QLineF(panel.pixel(curve, point), position).length(); distance <= reach) {
                    reach = distance;
                    nearest = &point;
                }
            }
        }
    }
    return nearest;
}

QString ComparePlots::toolTipAt(QPointF position) const {
    if (const PlottedPoint* point = pointAt(position)) {
        return toQt(point->text);
    }
    return position.y() < height() - kKeyHeight
               ? QString()
               : tr("Colour stands for the series, and the line for the session. A ratio is a time over the "
                    "baseline's, with its interval; an adjusted one has the machine's changes of pace taken out. "
                    "Within the "
                    "band, a change is less than the minimum effect.");
}

void ComparePlots::mousePressEvent(QMouseEvent* event) {
    if (const PlottedPoint* point = pointAt(event->position()); point != nullptr && point->pair) {
        emit pairChosen(*point->pair);
    }
}

void ComparePlots::keyPressEvent(QKeyEvent* event) {
    const int along = event->key() == Qt::Key_Right ? 1 : event->key() == Qt::Key_Left ? -1 : 0;
    const int across = event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0;
    const auto curve = std::ranges::find_if(m_plot.ratios, [this](const PlottedCurve& each) {
        return std::ranges::count(each.points, m_chosen, &PlottedPoint::pair) > 0;
    });
    if ((along == 0 && across == 0) || curve == m_plot.ratios.end()) {
        PaintedPlot::keyPressEvent(event);
        return;
    }
    const auto stepped = [](const auto& all, auto from, int by) -> const auto& {
        return all[std::clamp<std::ptrdiff_t>(from - all.begin() + by, 0, std::ssize(all) - 1)];
    };
    const auto point = std::ranges::find(curve->points, m_chosen, &PlottedPoint::pair);
    // Without a sweep, the series stand side by side.
    const PlottedCurve& next = stepped(m_plot.ratios, curve, m_plot.param.empty() ? along + across : across);
    const auto level = std::ranges::lower_bound(next.points, point->x, {}, &PlottedPoint::x);
    emit pairChosen(*stepped(next.points, level, along).pair);
}

void ComparePlots::paintCurves(QPainter& painter, const Panel& panel) const {
    const bool isRatios = &panel.curves == &m_plot.ratios;
    for (const PlottedCurve& curve : panel.curves) {
        const QColor colour = colourOf(curve);
        QPolygonF line;
        for (const PlottedPoint& point : curve.points) {
            line += panel.pixel(curve, point);
            if (hasInterval(point.figure)) {
                panel.frame.paintInterval(painter, line.back().x(), point.figure, withAlpha(colour, 150));
            }
        }
        painter.setPen(penOf(curve.session, isRatios ? withAlpha(colour, 130) : colour, isRatios ? 1.2 : 1.7));
        painter.drawPolyline(line);
    }
    std::vector<QPointF> chosen;
    for (const PlottedCurve& curve : panel.curves) {
        for (const PlottedPoint& point : curve.points) {
            const QPointF centre = panel.pixel(curve, point);
            if (point.verdict) {
                paintVerdictMark(painter, centre, *point.verdict, colourOf(curve));
            } else {
                paintSessionDot(painter, centre, curve.session, colourOf(curve));
            }
            if (m_chosen && point.pair == m_chosen && curve.session > 0) {
                chosen.push_back(centre);
            }
        }
    }
    for (const QPointF centre : chosen) {
        paintRing(painter, centre);
    }
}

void ComparePlots::paintBand(QPainter& painter, const PlotFrame& frame) const {
    const QRectF& area = frame.area;
    painter.fillRect(QRectF(QPointF(area.left(), frame.pixelY(m_plot.sameHigh)),
                            QPointF(area.right(), frame.pixelY(m_plot.sameLow))),
                     withAlpha(colours().muted, 0x22));
    painter.fillRect(QRectF(area.left(), qRound(frame.pixelY(1)), area.width(), 1), colours().muted);
    if (m_plot.ratios.empty()) {
        drawLine(painter, area.adjusted(0, 0, 0, -area.height() * 0.8), tr("No point has a partner."), textFont(12),
                 colours().muted, Qt::AlignHCenter);
    }
}

void ComparePlots::paintNames(QPainter& painter, const Panel& panel) const {
    std::map<std::string, PlotLabel> byLabel;
    for (const PlottedCurve& curve : panel.curves) {
        byLabel[curve.label] = {panel.pixel(curve, curve.points.back()), toQt(curve.label), asText(colourOf(curve))};
    }
    std::vector<PlotLabel> names;
    std::ranges::transform(byLabel, std::back_inserter(names), [](const auto& named) { return named.second; });
    const QRectF& area = panel.frame.area;
    const std::vector<QRectF> places =
        placeCurveNames(names, QRectF(area.right() + 4, 0, namesWidth(), area.bottom() + 8));
    for (std::size_t index = 0; index < names.size() && !places[index].isNull(); ++index) {
        drawLine(painter, places[index], names[index].text, plotLabelFont(), names[index].colour);
    }
}

void ComparePlots::paintKey(QPainter& painter) const {
    constexpr double kSampleWidth = 30;
    constexpr double kGap = 12;
    const QFont font = textFont(11);
    const QRectF right(areaOf(1).left() - (2 * kGap), height() - kKeyHeight, areaOf(1).width() + (2 * kGap),
                       kKeyHeight);
    QRectF room(kGap, right.top(), right.left() - kGap, kKeyHeight);
    for (std::size_t session = 0; session < m_plot.sessions.size(); ++session) {
        const double share = room.width() / static_cast<double>(m_plot.sessions.size() - session);
        painter.setPen(penOf(session, colours().muted, 1.5));
        painter.drawLine(QLineF(room.left(), room.center().y(), room.left() + kSampleWidth, room.center().y()));
        paintSessionDot(painter, {room.left() + (kSampleWidth / 2), room.center().y()}, session, colours().muted);
        const QRectF text(room.left() + kSampleWidth + 4, room.top(), share - kSampleWidth - kGap, kKeyHeight);
        room.setLeft(text.left() + drawLine(painter, text, toQt(m_plot.sessions[session]), font, colours().muted) +
                     kGap);
    }
    room = right;
    for (const Verdict verdict : {Verdict::Slower, Verdict::Faster, Verdict::Same, Verdict::Inconclusive}) {
        paintVerdictMark(painter, {room.left() + 5, room.center().y()}, verdict, colours().muted);
        room.setLeft(room.left() + 13);
        room.setLeft(room.left() + drawLine(painter, room, toQt(verdictName(verdict)), font, colours().muted) + kGap);
    }
    if (const QString band = tr("minimum effect"); QFontMetricsF(font).horizontalAdvance(band) + 18 < room.width()) {
        painter.fillRect(QRectF(room.left(), room.center().y() - 5, 14, 10), withAlpha(colours().muted, 0x30));
        drawLine(painter, room.adjusted(18, 0, 0, 0), band, font, colours().muted);
    }
}

void ComparePlots::paint(QPainter& painter) const {
    painter.setRenderHint(QPainter::Antialiasing);
    if (m_plot.times.empty()) {
        drawLine(painter, rect(), tr("No point has a time to plot."), textFont(13), colours().muted, Qt::AlignHCenter);
        return;
    }
    QString along = m_plot.param.empty() ? QString() : tr(" against %1").arg(toQt(m_plot.param));
    along += m_plot.slice.empty() ? QString() : tr(", at %1").arg(toQt(m_plot.slice));
    const Panel times = timePanel();
    times.frame.paintAxes(painter, tr("Time per call") + along);
    paintCurves(painter, times);
    if (!m_plot.param.empty()) {
        paintNames(painter, times);
    }
    const Panel ratios = ratioPanel();
    ratios.frame.paintAxes(painter,
                           m_plot.isAdjusted ? tr("Adjusted ratio to the baseline") : tr("Ratio to the baseline"));
    paintBand(painter, ratios.frame);
    paintCurves(painter, ratios);
    paintKey(painter);
}

} // namespace opscope::views
