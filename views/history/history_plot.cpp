#include "views/history/history_plot.h"

#include "engine/analysis/compared_pairs.h"
#include "views/scaling/scaling_text.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QDateTime>
#include <QKeyEvent>
#include <QLocale>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr double kReach = 24;
constexpr double kMostTicks = 24;
constexpr double kPadding = 0.03;
constexpr double kSecondsADay = 86'400;
/// Above the plot, for the names of the changes.
constexpr double kChangesHeight = 16;

QDateTime startOf(const HistoryEntry& entry) {
    return QDateTime::fromString(toQt(entry.session.started), Qt::ISODate);
}

QString dateText(const HistoryEntry& entry, const QString& format) {
    return QLocale::c().toString(startOf(entry).toLocalTime(), format);
}

QString dateFormatFor(double spanSeconds) {
    if (spanSeconds > 4 * kSecondsADay) {
        return spanSeconds > 180 * kSecondsADay ? "d MMM yyyy" : "d MMM";
    }
    return spanSeconds > 600 ? "d MMM HH:mm" : "HH:mm:ss";
}

QString changesText(const HistoryEntry& entry) {
    QStringList changes;
    std::ranges::transform(entry.changes, std::back_inserter(changes), toQt);
    return changes.join(", ");
}

} // namespace

HistoryPlot::HistoryPlot() : PaintedPlot("history", tr("The selected point in each session of the workload")) {
    setMinimumHeight(90);
}

void HistoryPlot::present(std::vector<HistoryEntry> history, HistoryLook look) {
    m_history = std::move(history);
    m_look = std::move(look);
    m_marked = std::min(m_marked, m_history.size() - 1);
    placeEntries();
    std::set<double> times;
    for (const HistoryEntry& entry : m_history) {
        times.insert(entry.timeNs.value);
    }
    m_times = valueScale(times, Measure::Time);
    update();
}

void HistoryPlot::placeEntries() {
    m_places.clear();
    for (const HistoryEntry& entry : m_history) {
        m_places.push_back(m_look.isByDate ? static_cast<double>(startOf(entry).toSecsSinceEpoch())
                                           : static_cast<double>(m_places.size()));
    }
    const auto [first, last] = std::ranges::minmax(m_places);
    const double padding = std::max((last - first) * kPadding, 0.5);
    m_along = {.low = first - padding, .high = last + padding};
    const QString format = dateFormatFor(last - first);
    for (std::size_t entry = 0; entry < m_history.size(); ++entry) {
        if (entry == 0 || m_places[entry] - m_along.ticks.rbegin()->first > (last - first) / kMostTicks) {
            m_along.ticks[m_places[entry]] = m_look.isByDate ? dateText(m_history[entry], format).toStdString()
                                                             : sessionNumber(m_history[entry].session);
        }
    }
}

void HistoryPlot::mark(std::size_t entry) {
    m_marked = entry;
    setAccessibleDescription(describe(entry).join('\n'));
    update();
    emit markChanged();
}

PlotFrame HistoryPlot::frame() const {
    PlotFrame frame{QRectF(rect()).marginsRemoved(PlotFrame::kMargins), m_along, m_times};
    frame.y.high = m_times.valueAt(1 + (kChangesHeight / std::max(frame.area.height(), kChangesHeight)));
    return frame;
}

QPointF HistoryPlot::positionOf(std::size_t entry) const {
    return frame().pixel(m_places.at(entry), m_history.at(entry).timeNs.value);
}

/// Height counts for little, so that a session is found from anywhere above or below its dot.
std::optional<std::size_t> HistoryPlot::entryAt(QPointF position) const {
    constexpr double kWeightOfHeight = 0.05;
    const PlotFrame frame = this->frame();
    std::optional<std::size_t> nearest;
    double reach = kReach;
    for (std::size_t entry = 0; entry < m_history.size(); ++entry) {
        const QPointF off = frame.pixel(m_places[entry], m_history[entry].timeNs.value) - position;
        if (const double distance = std::hypot(off.x(), off.y() * kWeightOfHeight); distance <= reach) {
            reach = distance;
            nearest = entry;
        }
    }
    return nearest;
}

QStringList HistoryPlot::describe(std::size_t entry) const {
    const HistoryEntry& own = m_history.at(entry);
    QStringList lines{toQt(sessionLabel(own.session)), dateText(own, "d MMM yyyy, HH:mm"),
                      withInterval(Measure::Time, own.timeNs)};
    if (entry > 0) {
        lines += tr("%1 the one before").arg(toQt(ratioText(own.timeNs.value / m_history[entry - 1].timeNs.value)));
    }
    if (!own.changes.empty()) {
        lines += tr("changed: %1").arg(changesText(own));
    }
    return lines;
}

QString HistoryPlot::toolTipAt(QPointF position) const {
    const std::optional<std::size_t> entry = entryAt(position);
    return entry ? describe(*entry).join('\n') + tr("\nClick to choose it, or double-click to open it.") : QString();
}

void HistoryPlot::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<std::size_t> entry = entryAt(event->position())) {
        mark(*entry);
    }
}

void HistoryPlot::mouseDoubleClickEvent(QMouseEvent* event) {
    if (entryAt(event->position())) {
        emit activated();
    }
}

void HistoryPlot::keyPressEvent(QKeyEvent* event) {
    const std::size_t last = m_history.size() - 1;
    switch (event->key()) {
    case Qt::Key_Left:
        mark(m_marked == 0 ? 0 : m_marked - 1);
        break;
    case Qt::Key_Right:
        mark(std::min(m_marked + 1, last));
        break;
    case Qt::Key_Home:
        mark(0);
        break;
    case Qt::Key_End:
        mark(last);
        break;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        emit activated();
        break;
    default:
        PaintedPlot::keyPressEvent(event);
    }
}

/// Where changes crowd, each gets a short stroke, and those that there is room to name a line.
void HistoryPlot::paintChanges(QPainter& painter, const PlotFrame& frame) const {
    const QFont font = textFont(10);
    double taken = frame.area.left();
    for (std::size_t entry = 1; entry < m_history.size(); ++entry) {
        if (m_history[entry].changes.empty()) {
            continue;
        }
        const double x = qRound(frame.pixel((m_places[entry - 1] + m_places[entry]) / 2, 1).x()) + 0.5;
        const bool isNamed = x >= taken;
        painter.setPen(QPen(withAlpha(colours().warning, 0xa0), 1, isNamed ? Qt::DashLine : Qt::SolidLine));
        painter.drawLine(QLineF(x, isNamed ? frame.area.top() : frame.area.bottom() - 8, x, frame.area.bottom()));
        if (isNamed) {
            const QRectF room(x + 4, frame.area.top(), width() - x - 4, kChangesHeight - 4);
            taken = room.left() + drawLine(painter, room, changesText(m_history[entry]), font, colours().warning) + 4;
        }
    }
}

void HistoryPlot::paint(QPainter& painter) const {
    if (m_history.empty()) {
        return;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    const PlotFrame frame = this->frame();
    frame.paintAxes(painter, m_look.title);
    paintChanges(painter, frame);
    const QColor colour = strategyColour(m_look.strategy);
    const double radius = std::clamp(frame.area.width() / static_cast<double>(m_history.size()) / 2.5, 1.2, 3.5);
    const bool isCrowded = radius < 3;
    QPolygonF centres;
    for (std::size_t entry = 0; entry < m_history.size(); ++entry) {
        centres += frame.pixel(m_places[entry], m_history[entry].timeNs.value);
        frame.paintInterval(painter, centres.back().x(), m_history[entry].timeNs,
                            withAlpha(colour, isCrowded ? 70 : 170), isCrowded ? 0 : 5);
    }
    if (!isCrowded) {
        painter.setPen(QPen(withAlpha(colour, 150), 1.5));
        painter.drawPolyline(centres);
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    for (const QPointF centre : centres) {
        painter.drawEllipse(centre, radius, radius);
    }
    paintRing(painter, centres.at(static_cast<qsizetype>(m_marked)));
}

} // namespace opscope::views
