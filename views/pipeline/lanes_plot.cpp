#include "views/pipeline/lanes_plot.h"

#include "engine/analysis/worker_lanes.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr int kKeyHeight = 22;
constexpr int kAxisHeight = 16;
constexpr int kNamesWidth = 60;
constexpr int kLeastLaneHeight = 7;
constexpr int kMostLaneHeight = 24;
constexpr double kNameHeight = 10;
constexpr double kTickRoom = 90;
constexpr double kShortestRangeNs = 100;
constexpr double kZoomPerStep = 1.4;

QString stateText(StageState state) {
    if (state == StageState::Working) {
        return QObject::tr("Own work");
    }
    return state == StageState::Starved ? QObject::tr("Starved: waiting for an element")
                                        : QObject::tr("Blocked: waiting for room in its queue");
}

QColor waitingColour(StageState state) {
    return state == StageState::Starved ? colours().starved : colours().blocked;
}

void nameIfItFits(QPainter& painter, const QRectF& box, const std::string& node, const QColor& colour) {
    if (box.height() < 13 || box.width() <= 24) {
        return;
    }
    const QString name = toQt(node).section('/', -1);
    if (box.width() > QFontMetricsF(textFont(10)).horizontalAdvance(name) + 10) {
        drawLine(painter, box.adjusted(4, 0, 0, 0), name, textFont(10), colour);
    }
}

} // namespace

LanesPlot::LanesPlot() : PaintedPlot("lanes", tr("What each worker did over one call")) {}

void LanesPlot::present(WorkerLanes timeline, const std::vector<StageRow>& stages) {
    const bool isSameCall = timeline.wallNs == m_timeline.wallNs;
    m_timeline = std::move(timeline);
    m_stages.clear();
    for (std::size_t place = 0; place < stages.size(); ++place) {
        m_stages[static_cast<std::int32_t>(stages[place].index)] = {stages[place].stage.node, numberedColour(place)};
    }
    setMinimumHeight(kKeyHeight + kAxisHeight + (static_cast<int>(m_timeline.lanes.size()) * kLeastLaneHeight));
    setRange(isSameCall ? m_range : Range{0, m_timeline.completeNs});
}

void LanesPlot::markNodes(std::set<std::string> nodes) {
    m_marked = std::move(nodes);
    update();
}

int LanesPlot::comfortableHeight() const {
    return kKeyHeight + kAxisHeight + (static_cast<int>(m_timeline.lanes.size()) * kMostLaneHeight * 3 / 4);
}

double LanesPlot::laneHeight() const {
    const double lanes = std::max(static_cast<double>(m_timeline.lanes.size()), 1.0);
    return std::clamp<double>(std::floor((height() - kKeyHeight - kAxisHeight) / lanes), 1, kMostLaneHeight);
}

QRectF LanesPlot::frame() const {
    return {kNamesWidth, kKeyHeight, std::max(width() - kNamesWidth - 1.0, 1.0),
            laneHeight() * static_cast<double>(m_timeline.lanes.size())};
}

double LanesPlot::xOf(double ns) const {
    return frame().left() + ((ns - m_range.startNs) / m_range.lengthNs * frame().width());
}

double LanesPlot::nsAt(double x) const {
    return m_range.startNs + ((x - frame().left()) / frame().width() * m_range.lengthNs);
}

void LanesPlot::setRange(Range range) {
    const double wholeNs = std::max(m_timeline.wallNs, kShortestRangeNs);
    m_range.lengthNs = std::clamp(range.lengthNs, kShortestRangeNs, wholeNs);
    m_range.startNs = std::clamp(range.startNs, 0.0, wholeNs - m_range.lengthNs);
    update();
}

void LanesPlot::zoom(double steps, double aroundNs) {
    const double lengthNs = std::max(m_range.lengthNs / std::pow(kZoomPerStep, steps), kShortestRangeNs);
    setRange({aroundNs - ((aroundNs - m_range.startNs) * lengthNs / m_range.lengthNs), lengthNs});
}

/// The nearest within a pixel or two, so that the thinnest can be pointed at.
const StageEvent* LanesPlot::eventAt(QPointF position) const {
    const auto lane = static_cast<std::size_t>(std::max((position.y() - frame().top()) / laneHeight(), 0.0));
    if (!frame().contains(position) || lane >= m_timeline.lanes.size()) {
        return nullptr;
    }
    const double ns = nsAt(position.x());
    double reachNs = nsAt(position.x() + 2) - ns;
    const StageEvent* nearest = nullptr;
    for (const StageEvent& event : m_timeline.lanes[lane].events) {
        if (const double apartNs = std::max(event.startNs - ns, ns - event.startNs - event.durationNs);
            apartNs < reachNs) {
            reachNs = apartNs;
            nearest = &event;
        }
    }
    return nearest;
}

QString LanesPlot::toolTipAt(QPointF position) const {
    if (const StageEvent* event = eventAt(position)) {
        return tr("%1 on %2\n%3\n%4, from %5")
            .arg(toQt(m_stages.at(event->stage).node), toQt(laneName(event->lane)), stateText(event->state),
                 durationText(event->durationNs), durationText(event->startNs));
    }
    return tr("Each lane is a thread, in one traced call. Own work has its stage's colour. A starved stage waits for "
              "an element, and a blocked one for room in its queue.\n"
              "Turn the wheel to zoom, drag to pan, and double-click to see the whole call.");
}

void LanesPlot::paintKey(QPainter& painter) const {
    const QFont font = textFont(11);
    const QRectF line(0, 0, width(), kKeyHeight);
    double right = line.right();
    const auto entry = [&](const QString& text, std::initializer_list<QColor> fills) {
        right -= drawLine(painter, QRectF(0, 0, right, kKeyHeight), text, font, colours().muted, Qt::AlignRight) + 16;
        const double each = 12.0 / static_cast<double>(fills.size());
        for (double left = right; const QColor& colour : fills) {
            painter.fillRect(QRectF(left, line.center().y() - 4, each, 8), colour);
            left += each;
        }
        right -= 12;
    };
    entry(tr("blocked"), {colours().blocked});
    entry(tr("starved"), {colours().starved});
    entry(tr("own work"), {numberedColour(0), numberedColour(1), numberedColour(2)});
    const double used = drawLine(painter, line, tr("Workers"), textFont(12, QFont::DemiBold), colours().text) + 10;
    const QString call = tr("one traced call of %1").arg(durationText(m_timeline.wallNs));
    drawLine(painter, QRectF(used, 0, right - used, kKeyHeight),
             m_timeline.cutNote.empty() ? call : call + "; " + toQt(m_timeline.cutNote), font, colours().muted);
}

void LanesPlot::paintAxis(QPainter& painter) const {
    const QRectF area = frame();
    const double stepNs = roundStep(m_range.lengthNs * kTickRoom / area.width());
    const double endNs = m_range.startNs + m_range.lengthNs;
    for (auto tick = static_cast<std::int64_t>(std::ceil(m_range.startNs / stepNs));
         static_cast<double>(tick) * stepNs <= endNs; ++tick) {
        const double ns = static_cast<double>(tick) * stepNs;
        const double x = std::round(xOf(ns));
        painter.fillRect(QRectF(x, area.top(), 1, area.height() + 3), colours().border);
        const QString text = timeTickText(ns, stepNs, endNs);
        const double textWidth = QFontMetricsF(textFont(10)).horizontalAdvance(text) + 2;
        drawLine(
            painter,
            QRectF(std::min(x - (textWidth / 2), width() - textWidth), area.bottom() + 2, textWidth, kAxisHeight - 2),
            text, textFont(10), colours().muted);
    }
}

void LanesPlot::paintLane(QPainter& painter, const WorkerLane& lane, const QRectF& strip) const {
    const auto stretch = [&](double startNs, double endNs) {
        const double left = std::max(xOf(startNs), strip.left());
        return QRectF(left, strip.top(), std::min(xOf(endNs), strip.right()) - left, strip.height());
    };
    const bool dimsOthers =
        std::ranges::any_of(m_stages, [&](const auto& entry) { return m_marked.contains(entry.second.node); });
    // Work goes on top, and is never too thin to see.
    for (const bool isWork : {false, true}) {
        for (const StageEvent& event : lane.events) {
            QRectF box = stretch(event.startNs, event.startNs + event.durationNs);
            if (box.width() < 0 || (event.state == StageState::Working) != isWork) {
                continue;
            }
            const StageLook& stage = m_stages.at(event.stage);
            QColor colour = isWork ? stage.colour : waitingColour(event.state);
            colour.setAlphaF(dimsOthers && !m_marked.contains(stage.node) ? 0.3F : 1.0F);
            box.setWidth(box.width() > 4 ? box.width() - 1 : std::max(box.width(), 0.6));
            painter.fillRect(box, colour);
            if (isWork) {
                nameIfItFits(painter, box, stage.node, textOn(stage.colour));
            }
        }
    }
    if (const QRectF cut = stretch(lane.cutAtNs.value_or(m_timeline.wallNs), m_timeline.wallNs); cut.width() > 1) {
        painter.fillRect(cut, QBrush(colours().border, Qt::BDiagPattern));
        if (cut.height() >= kNameHeight && cut.width() > 60) {
            drawLine(painter, cut, tr("not kept"), textFont(10), colours().muted, Qt::AlignHCenter);
        }
    }
}

void LanesPlot::paint(QPainter& painter) const {
    painter.setRenderHint(QPainter::Antialiasing);
    paintKey(painter);
    paintAxis(painter);
    const auto nameEvery = static_cast<std::size_t>(std::ceil(kNameHeight / laneHeight()));
    QRectF strip(frame().topLeft(), QSizeF(frame().width(), laneHeight() - (laneHeight() > 12 ? 3 : 1)));
    for (std::size_t index = 0; index < m_timeline.lanes.size(); ++index) {
        const WorkerLane& lane = m_timeline.lanes[index];
        if (index % nameEvery == 0) {
            drawLine(painter, QRectF(0, strip.top(), kNamesWidth - 2, strip.height()), toQt(lane.name), textFont(10),
                     colours().muted);
        }
        paintLane(painter, lane, strip);
        strip.translate(0, laneHeight());
    }
}

void LanesPlot::wheelEvent(QWheelEvent* event) {
    // Beside the lanes, the wheel scrolls the page.
    event->setAccepted(frame().contains(event->position()));
    if (event->isAccepted()) {
        zoom(static_cast<double>(event->angleDelta().y()) / int{QWheelEvent::DefaultDeltasPerStep},
             nsAt(event->position().x()));
    }
}

void LanesPlot::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoom(key == Qt::Key_Minus ? -1 : 1, m_range.startNs + (m_range.lengthNs / 2));
    } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
        setRange({m_range.startNs + (m_range.lengthNs / (key == Qt::Key_Left ? -5 : 5)), m_range.lengthNs});
    } else if (key == Qt::Key_0) {
        setRange({0, m_timeline.wallNs});
    } else {
        QWidget::keyPressEvent(event);
    }
}

void LanesPlot::mousePressEvent(QMouseEvent* event) {
    m_pressX = event->position().x();
    m_pressStartNs = m_range.startNs;
    setCursor(Qt::ClosedHandCursor);
}

void LanesPlot::mouseMoveEvent(QMouseEvent* event) {
    setRange({m_pressStartNs + nsAt(m_pressX) - nsAt(event->position().x()), m_range.lengthNs});
}

void LanesPlot::mouseReleaseEvent(QMouseEvent* event) {
    unsetCursor();
    const StageEvent* hit = eventAt(event->position());
    if (hit != nullptr && std::abs(event->position().x() - m_pressX) < QApplication::startDragDistance()) {
        emit nodeChosen(toQt(m_stages.at(hit->stage).node));
    }
}

void LanesPlot::mouseDoubleClickEvent(QMouseEvent* event) {
    setRange({0, m_timeline.wallNs});
    mousePressEvent(event);
}

} // namespace opscope::views
