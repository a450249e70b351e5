#include "views/breakdown/samples_plot.h"

#include "engine/measure/units.h"
#include "views/breakdown/panel_heading.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr int kLabelsWidth = 52;
/// For the count of samples past the end of the axis.
constexpr int kBeyondWidth = 26;
constexpr int kInset = 5;
constexpr double kHistogramShare = 0.35;
constexpr double kMostRowHeight = 30;
constexpr double kTickRoom = 60;

QString describe(const RoundSamples& round) {
    const auto [fastest, slowest] = std::ranges::minmax(round.timesNs);
    return QObject::tr("Round %1, in process %2\nMedian: %3\nSamples: %4, from %5 to %6\nCalls in each sample: %7")
        .arg(round.round + 1)
        .arg(round.process)
        .arg(durationText(round.medianNs))
        .arg(round.timesNs.size())
        .arg(durationText(fastest), durationText(slowest), toQt(groupedDigits(round.calls)));
}

} // namespace

SamplesPlot::SamplesPlot() : PaintedPlot("samples", tr("The samples of the selected point")) {}

void SamplesPlot::present(const Point& point, SampleSpread spread) {
    m_spread = point.status == PointStatus::Ok ? std::move(spread) : SampleSpread();
    m_timeNs = point.timeNs;
    m_strategy = point.strategy;
    m_whyEmpty = point.status == PointStatus::Ok ? tr("No raw samples are stored for this point.")
                                                 : toQt(statusName(point.status)) + ": " + toQt(point.reason);
    QStringList description{m_spread.rounds.empty() ? m_whyEmpty : caption()};
    std::ranges::transform(m_spread.rounds, std::back_inserter(description), describe);
    setAccessibleDescription(description.join("\n\n"));
    update();
}

QString SamplesPlot::caption() const {
    if (m_spread.rounds.empty() || !m_timeNs) {
        return {};
    }
    return tr("median %1 (%2 to %3)")
        .arg(durationText(m_timeNs->value), durationText(m_timeNs->low), durationText(m_timeNs->high));
}

int SamplesPlot::comfortableHeight() const {
    const double rows = std::max(static_cast<double>(m_spread.rounds.size()), 3.0) * kMostRowHeight;
    const int plot = m_spread.rounds.empty() ? kPanelAxisHeight : static_cast<int>(rows / (1 - kHistogramShare));
    return kPanelHeadingHeight + plot + kPanelAxisHeight;
}

QRectF SamplesPlot::frame() const {
    return {kLabelsWidth, kPanelHeadingHeight,
            std::max(width() - kLabelsWidth - (m_spread.beyond > 0 ? kBeyondWidth : kInset), 3 * kInset) * 1.0,
            std::min<double>(height(), comfortableHeight()) - kPanelHeadingHeight - kPanelAxisHeight};
}

QRectF SamplesPlot::histogram() const {
    return {frame().topLeft(), QSizeF(frame().width(), std::round(frame().height() * kHistogramShare))};
}

QRectF SamplesPlot::rowOf(std::size_t round) const {
    const double top = histogram().bottom() + 3;
    const double each = (frame().bottom() - top) / static_cast<double>(m_spread.rounds.size());
    return {frame().left(), top + (static_cast<double>(round) * each), frame().width(), each};
}

double SamplesPlot::xOf(double ns) const {
    const double fraction = (ns - m_spread.lowNs) / (m_spread.highNs - m_spread.lowNs);
    return frame().left() + kInset + (fraction * (frame().width() - (2 * kInset)));
}

void SamplesPlot::paintAxis(QPainter& painter) const {
    const double stepNs = roundStep((m_spread.highNs - m_spread.lowNs) * kTickRoom / frame().width());
    const double first = std::ceil(m_spread.lowNs / stepNs);
    if ((first + 1) * stepNs > m_spread.highNs) { // One tick gives no scale.
        for (const double ns : {m_spread.lowNs, m_spread.highNs}) {
            paintPanelTick(painter, frame(), xOf(ns), timeTickText(ns, stepNs / 10, m_spread.highNs), width());
        }
        return;
    }
    for (int tick = 0; (first + tick) * stepNs <= m_spread.highNs; ++tick) {
        const double ns = (first + tick) * stepNs;
        paintPanelTick(painter, frame(), xOf(ns), timeTickText(ns, stepNs, m_spread.highNs), width());
    }
}

void SamplesPlot::paintHistogram(QPainter& painter) const {
    const QRectF area = histogram();
    const double each = (area.width() - (2 * kInset)) / static_cast<double>(m_spread.bins.size());
    const int most = std::max(std::ranges::max(m_spread.bins), 1);
    for (double left = area.left() + kInset; const int count : m_spread.bins) {
        const double height = (area.height() - 2) * count / most;
        painter.fillRect(QRectF(left, area.bottom() - height, std::max(each - 1, 0.5), height),
                         strategyColour(m_strategy));
        left += each;
    }
    painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), colours().border);
    drawLine(painter, QRectF(0, area.bottom() - 14, kLabelsWidth - 4, 14), tr("all %1").arg(m_spread.count),
             textFont(10), colours().muted, Qt::AlignRight);
}

void SamplesPlot::paintRound(QPainter& painter, std::size_t place) const {
    const RoundSamples& round = m_spread.rounds[place];
    const QRectF row = rowOf(place);
    const double radius = std::clamp(row.height() / 5, 1.2, 2.6);
    int beyond = 0;
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(strategyColour(m_strategy), 0xa0));
    // Later samples lie lower in the row, which keeps equal times apart and shows drift.
    for (double index = 0.5; const double ns : round.timesNs) {
        const double down = (index++ / static_cast<double>(round.timesNs.size())) - 0.5;
        if (ns > m_spread.highNs) {
            ++beyond;
        } else {
            painter.drawEllipse(QPointF(xOf(ns), row.center().y() + (down * row.height() * 0.5)), radius, radius);
        }
    }
    painter.fillRect(QRectF(xOf(round.medianNs) - 0.75, row.top() + 1, 1.5, row.height() - 2), colours().text);
    if (place % static_cast<std::size_t>(std::ceil(10 / std::max(row.height(), 1.0))) == 0) {
        drawLine(painter, QRectF(0, row.top(), kLabelsWidth - 4, row.height()), tr("round %1").arg(round.round + 1),
                 textFont(10), colours().muted, Qt::AlignRight);
    }
    if (beyond > 0) {
        drawLine(painter, QRectF(row.right() + 2, row.top(), kBeyondWidth - 2, row.height()), tr("%1 ›").arg(beyond),
                 textFont(10), colours().muted);
    }
}

void SamplesPlot::paint(QPainter& painter) const {
    painter.setRenderHint(QPainter::Antialiasing);
    paintPanelHeading(painter, width(), tr("Samples of this point"), caption());
    if (m_spread.rounds.empty()) {
        painter.setFont(textFont(12));
        painter.setPen(colours().muted);
        painter.drawText(rect().adjusted(4, kPanelHeadingHeight, -4, 0), Qt::TextWordWrap, m_whyEmpty);
        return;
    }
    const QRectF area = frame();
    if (m_timeNs) {
        const double left = std::max(xOf(m_timeNs->low), area.left());
        painter.fillRect(QRectF(left, area.top(), std::min(xOf(m_timeNs->high), area.right()) - left, area.height()),
                         withAlpha(colours().accent, 0x14));
    }
    paintAxis(painter);
    paintHistogram(painter);
    for (std::size_t place = 0; place < m_spread.rounds.size(); ++place) {
        paintRound(painter, place);
    }
    if (const double x = m_timeNs ? xOf(m_timeNs->value) : 0; x >= area.left() && x <= area.right()) {
        painter.setPen(QPen(colours().muted, 1, Qt::DashLine));
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
    }
}

QString SamplesPlot::toolTipAt(QPointF position) const {
    if (m_spread.rounds.empty()) {
        return {};
    }
    for (std::size_t place = 0; place < m_spread.rounds.size(); ++place) {
        if (position.y() >= rowOf(place).top() && position.y() < rowOf(place).bottom()) {
            return describe(m_spread.rounds[place]);
        }
    }
    return caption() + "\n" + samplesNote(m_spread);
}

QString samplesNote(const SampleSpread& spread) {
    if (spread.rounds.empty()) {
        return {};
    }
    const QString note = QObject::tr("A sample is the time of one untraced call, and each round runs in a process of "
                                     "its own. Strokes are the rounds' medians; the dashed line is the median of "
                                     "those, and the band its 95% interval.");
    return spread.beyond == 0 ? note
                              : note + QObject::tr(" › counts the samples past the axis; the slowest took %1.")
                                           .arg(durationText(spread.slowestNs));
}

} // namespace opscope::views
