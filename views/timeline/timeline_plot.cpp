#include "views/timeline/timeline_plot.h"

#include "engine/analysis/timeline_text.h"
#include "views/results/painted_plot.h"
#include "views/theme/text.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace opscope::views {
namespace {

constexpr double kShortestRangeNs = 20;
constexpr double kZoomPerStep = 1.3;
/// Of the width, for a key or a notch of the wheel.
constexpr double kPanPerStep = 0.1;
constexpr double kWheelNotch = 120;
constexpr double kReachPixels = 3;
/// The horizontal bar counts in these parts of the call.
constexpr double kScrollParts = 1e9;
constexpr double kAnyDistance = std::numeric_limits<double>::infinity();

double middleOf(const TimelineSpan& span) {
    return static_cast<double>(span.startNs) + (static_cast<double>(span.durationNs) / 2);
}

} // namespace

TimelinePlot::TimelinePlot(QWidget* parent) : QAbstractScrollArea(parent) {
    setObjectName("timeline");
    setAccessibleName(tr("Timeline of one call"));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setEnabled(false);
    viewport()->setMouseTracking(true);
    horizontalScrollBar()->setAccessibleName(tr("Position in the call"));
    verticalScrollBar()->setAccessibleName(tr("Position in the lanes"));
    verticalScrollBar()->setSingleStep(20);
    connect(horizontalScrollBar(), &QScrollBar::valueChanged, this, [this](int parts) {
        const TimeRange whole = m_layout->whole();
        m_range.startNs = whole.startNs + (parts / kScrollParts * whole.lengthNs);
    });
}

QString TimelinePlot::help() {
    return tr("Zoom: the wheel, + and −, or W and S\n"
              "Pan: drag, Shift and the wheel, ← and →, or A and D\n"
              "Measure and zoom to a stretch: drag in the ruler, or with Shift\n"
              "Select an op: click a span; N and P go along a row, ↑ and ↓ across\n"
              "Zoom to a span: double-click it, or F\n"
              "Show all: Home, or double-click a gap");
}

void TimelinePlot::present(std::shared_ptr<const TimelineLayout> layout, std::optional<double> untracedNs) {
    const bool isNew = layout != m_layout;
    if (!isNew && untracedNs == m_untracedNs) {
        return;
    }
    m_layout = std::move(layout);
    m_untracedNs = untracedNs;
    std::vector<bool> marks = isNew ? std::vector<bool>(m_layout->record().ops.size()) : m_painter->marks();
    m_painter.emplace(m_layout, std::move(marks), m_untracedNs);
    setEnabled(true);
    if (isNew) {
        m_focus = {};
        m_drag.reset();
        setAccessibleDescription((m_painter->callNote() + ' ' + m_painter->gapNote()).trimmed());
        fit();
    }
    viewport()->update();
}

void TimelinePlot::markOps(const std::function<bool(const TimelineOp&)>& isMarked) {
    std::vector<bool> marks;
    std::ranges::transform(m_layout->record().ops, std::back_inserter(marks), isMarked);
    if (marks == m_painter->marks()) {
        return;
    }
    if (m_focus.current && !marks[m_layout->span(*m_focus.current).op]) {
        m_focus.current.reset();
    }
    m_painter.emplace(m_layout, std::move(marks), m_untracedNs);
    viewport()->update();
}

TimelineGeometry TimelinePlot::places() const {
    return {*m_layout, viewport()->size(), m_range, static_cast<double>(verticalScrollBar()->value())};
}

void TimelinePlot::setRange(TimeRange range) {
    const TimeRange whole = m_layout->whole();
    m_range.lengthNs = std::min(std::max(range.lengthNs, kShortestRangeNs), whole.lengthNs);
    m_range.startNs = std::max(std::min(range.startNs, whole.endNs() - m_range.lengthNs), whole.startNs);
    m_focus.hovered.reset();
    updateScrollBars();
    viewport()->update();
}

void TimelinePlot::updateScrollBars() {
    const TimeRange whole = m_layout->whole();
    const auto parts = [&](double ns) { return static_cast<int>(ns / whole.lengthNs * kScrollParts); };
    QScrollBar& along = *horizontalScrollBar();
    {
        const QSignalBlocker onlyFollows(along);
        along.setRange(0, parts(whole.lengthNs - m_range.lengthNs));
        along.setPageStep(std::max(parts(m_range.lengthNs), 1));
        along.setSingleStep(std::max(parts(kPanPerStep * m_range.lengthNs), 1));
        along.setValue(parts(m_range.startNs - whole.startNs));
    }
    const TimelineGeometry geometry = places();
    verticalScrollBar()->setPageStep(static_cast<int>(geometry.spans().height()));
    verticalScrollBar()->setRange(0, std::max(static_cast<int>(geometry.lanesHeight() - geometry.spans().height()), 0));
}

void TimelinePlot::zoomAround(double steps, double ns) {
    const double lengthNs = std::max(m_range.lengthNs * std::pow(kZoomPerStep, -steps), kShortestRangeNs);
    setRange({ns - ((ns - m_range.startNs) * lengthNs / m_range.lengthNs), lengthNs});
}

void TimelinePlot::zoom(double steps) {
    const double currentNs = m_focus.current ? middleOf(m_layout->span(*m_focus.current)) : kAnyDistance;
    const bool isInSight = currentNs >= m_range.startNs && currentNs <= m_range.endNs();
    zoomAround(steps, isInSight ? currentNs : m_range.startNs + (m_range.lengthNs / 2));
}

void TimelinePlot::pan(double widths) {
    setRange({m_range.startNs + (widths * m_range.lengthNs), m_range.lengthNs});
}

void TimelinePlot::frame(SpanRef ref) {
    const TimelineSpan& span = m_layout->span(ref);
    const double lengthNs = std::max(2 * static_cast<double>(span.durationNs), kShortestRangeNs);
    setRange({middleOf(span) - (lengthNs / 2), lengthNs});
}

std::optional<SpanRef> TimelinePlot::spanAt(QPointF position) const {
    const TimelineGeometry geometry = places();
    const std::optional<std::size_t> row = geometry.rowAt(position.y());
    return row && geometry.spans().contains(position)
               ? m_layout->nearest(*row, geometry.nsAt(position.x()), kReachPixels * geometry.nsPerPixel())
               : std::nullopt;
}

QString TimelinePlot::toolTipAt(QPointF position) const {
    const TimelineGeometry geometry = places();
    if (const std::optional<SpanRef> ref = spanAt(position)) {
        return toQt(describeSpan(*m_layout, *ref));
    }
    if (position.y() < geometry.spans().top()) {
        return tr("The time since the call began.\n\n") + help();
    }
    if (const QRectF keyLine = geometry.footerLine(0); position.y() > geometry.spans().bottom()) {
        return position.y() < keyLine.bottom() ? m_painter->key().meaningAt(position.x() - keyLine.left())
                                               : (m_painter->callNote() + '\n' + m_painter->gapNote()).trimmed();
    }
    const std::optional<std::size_t> row = geometry.rowAt(position.y());
    return row && position.x() < geometry.spans().left() ? toQt(describeLane(m_layout->laneOf({*row}))) : QString();
}

void TimelinePlot::choose(std::optional<SpanRef> ref) {
    m_focus.current = ref;
    viewport()->update();
    if (ref) {
        setAccessibleDescription(toQt(describeSpan(*m_layout, *ref)));
        emit opChosen(m_layout->opOf(*ref));
    } else {
        emit nothingChosen();
    }
}

void TimelinePlot::reveal(SpanRef ref) {
    const TimelineSpan& span = m_layout->span(ref);
    if (static_cast<double>(span.endNs()) <= m_range.startNs || static_cast<double>(span.startNs) >= m_range.endNs()) {
        setRange({static_cast<double>(span.startNs) - (m_range.lengthNs / 2), m_range.lengthNs});
    }
    const QRectF inSight = places().spans();
    const QRectF row = places().row(ref.row);
    const double shift = std::min(row.top() - inSight.top(), 0.0) + std::max(row.bottom() - inSight.bottom(), 0.0);
    verticalScrollBar()->setValue(verticalScrollBar()->value() + qRound(shift));
    choose(ref);
}

void TimelinePlot::stepAlong(int direction) {
    if (!m_focus.current) {
        stepAcross(1);
    } else if (const auto [row, index] = *m_focus.current; index + direction < m_layout->rows()[row].spans.size()) {
        reveal({row, index + direction});
    }
}

void TimelinePlot::stepAcross(int direction) {
    const std::optional<SpanRef> from = m_focus.current;
    const double ns = from ? middleOf(m_layout->span(*from)) : m_range.startNs + (m_range.lengthNs / 2);
    // Below row 0 the number wraps, and so ends the loop too.
    for (std::size_t row = from ? from->row + direction : 0; row < m_layout->rows().size(); row += direction) {
        if (const std::optional<SpanRef> ref = m_layout->nearest(row, ns, kAnyDistance)) {
            reveal(*ref);
            return;
        }
    }
}

std::function<void()> TimelinePlot::actionOf(const QKeyEvent& key) {
    if (key.matches(QKeySequence::ZoomIn) || key.matches(QKeySequence::ZoomOut)) {
        return [this, steps = key.matches(QKeySequence::ZoomIn) ? 1 : -1] { zoom(steps); };
    }
    if (key.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier)) {
        return {};
    }
    switch (key.key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
    case Qt::Key_W:
        return [this] { zoom(1); };
    case Qt::Key_Minus:
    case Qt::Key_S:
        return [this] { zoom(-1); };
    case Qt::Key_Left:
    case Qt::Key_A:
        return [this] { pan(-kPanPerStep); };
    case Qt::Key_Right:
    case Qt::Key_D:
        return [this] { pan(kPanPerStep); };
    case Qt::Key_Home:
    case Qt::Key_0:
        return [this] { fit(); };
    case Qt::Key_N:
    case Qt::Key_P:
        return [this, direction = key.key() == Qt::Key_N ? 1 : -1] { stepAlong(direction); };
    case Qt::Key_Down:
    case Qt::Key_Up:
        return [this, direction = key.key() == Qt::Key_Down ? 1 : -1] { stepAcross(direction); };
    case Qt::Key_F:
        return [this] { m_focus.current ? frame(*m_focus.current) : fit(); };
    default:
        return {};
    }
}

bool TimelinePlot::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride && actionOf(*static_cast<QKeyEvent*>(event))) {
        event->accept();
        return true;
    }
    return QAbstractScrollArea::event(event);
}

void TimelinePlot::keyPressEvent(QKeyEvent* event) {
    const std::optional<SpanRef> before = m_focus.current;
    if (const std::function<void()> action = actionOf(*event)) {
        action();
    } else if (event->key() == Qt::Key_Escape) {
        choose(std::nullopt);
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
    if (m_focus.current && m_focus.current != before) {
        QToolTip::showText(viewport()->mapToGlobal(places().span(*m_focus.current).bottomLeft().toPoint()),
                           plainToolTip(accessibleDescription()), this);
    }
}

bool TimelinePlot::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::ToolTip && m_layout) {
        const auto& request = *static_cast<QHelpEvent*>(event);
        QToolTip::showText(request.globalPos(), plainToolTip(toolTipAt(request.pos())), this);
        return true;
    }
    if (event->type() == QEvent::Leave) {
        m_focus.hovered.reset();
        viewport()->update();
    }
    return QAbstractScrollArea::viewportEvent(event);
}

void TimelinePlot::paintEvent(QPaintEvent* /*event*/) {
    if (m_painter) {
        QPainter painter(viewport());
        m_painter->paint(painter, places(), m_focus);
        paintFocusRing(painter, *this);
    }
}

void TimelinePlot::resizeEvent(QResizeEvent* /*event*/) {
    if (m_layout) {
        updateScrollBars();
    }
}

void TimelinePlot::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / kWheelNotch;
    if (event->position().x() < places().spans().left()) {
        QApplication::sendEvent(verticalScrollBar(), event);
    } else if (std::abs(notches.x()) > std::abs(notches.y())) {
        pan(-kPanPerStep * notches.x());
    } else if (event->modifiers().testFlag(Qt::ShiftModifier)) {
        pan(-kPanPerStep * notches.y());
    } else {
        zoomAround(notches.y(), places().nsAt(event->position().x()));
    }
    event->accept();
}

void TimelinePlot::mousePressEvent(QMouseEvent* event) {
    const QPointF position = event->position();
    if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) {
        m_drag = Drag{position, places().nsAt(position.x()), verticalScrollBar()->value(),
                      places().ruler().contains(position) || event->modifiers().testFlag(Qt::ShiftModifier)};
    }
}

void TimelinePlot::mouseMoveEvent(QMouseEvent* event) {
    const QPointF position = event->position();
    if (!m_drag) {
        if (const std::optional<SpanRef> hovered = spanAt(position); hovered != m_focus.hovered) {
            m_focus.hovered = hovered;
            viewport()->update();
        }
        return;
    }
    m_drag->hasMoved |= (position - m_drag->from).manhattanLength() > kReachPixels;
    const double ns = places().nsAt(position.x());
    if (m_drag->hasMoved && m_drag->measures) {
        const double endNs = std::clamp(ns, m_range.startNs, m_range.endNs());
        m_focus.band = TimeRange{std::min(endNs, m_drag->fromNs), std::abs(endNs - m_drag->fromNs)};
        viewport()->update();
    } else if (m_drag->hasMoved) {
        viewport()->setCursor(Qt::ClosedHandCursor);
        verticalScrollBar()->setValue(m_drag->fromScroll + qRound(m_drag->from.y() - position.y()));
        setRange({m_range.startNs + m_drag->fromNs - ns, m_range.lengthNs});
    }
}

void TimelinePlot::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt);
    viewport()->unsetCursor();
    if (const std::optional<TimeRange> band = std::exchange(m_focus.band, std::nullopt)) {
        setRange(band->lengthNs > kReachPixels * places().nsPerPixel() ? *band : m_range);
    } else if (drag && !drag->hasMoved && event->button() == Qt::LeftButton && places().spans().contains(drag->from)) {
        choose(spanAt(drag->from));
    }
}

void TimelinePlot::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<SpanRef> ref = spanAt(event->position());
    m_drag.reset();
    ref ? frame(*ref) : fit();
}

} // namespace opscope::views
