#include "views/breakdown/stack_bars.h"

#include "engine/analysis/session_points.h"
#include "engine/traces/traced_names.h"
#include "views/breakdown/panel_heading.h"
#include "views/results/kinds.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr int kLeastRowHeight = 14;
constexpr int kComfortableRowHeight = 28;
constexpr int kMostRowHeight = 40;
constexpr int kTotalsWidth = 58;
constexpr double kTickRoom = 48;
constexpr double kLeastRoomForCutName = 80;
constexpr int kDimAlpha = 0x58;

QString nameOf(const TimePart& part) {
    if (part.op.empty()) {
        return part.kind == "kernel" ? QObject::tr("all kernels") : kindTitle(part.kind);
    }
    return part.op == part.kind ? kindTitle(part.kind) : toQt(shortOpName(part.op));
}

QString describe(const TimeStack& stack, const TimePart* part, std::optional<double> traceNs) {
    if (!stack.callNs) {
        return toQt(stack.label + " (" + std::string(statusName(stack.status)) + "): " + stack.note);
    }
    const auto figure = [&](double ns) {
        return durationText(ns) + " (" + percentText(ns / traceNs.value_or(*stack.callNs)) + ")";
    };
    QStringList lines{traceNs ? toQt(stack.label) + ": " + figure(*stack.callNs)
                              : QObject::tr("%1: a call takes %2").arg(toQt(stack.label), durationText(*stack.callNs))};
    if (part != nullptr) {
        lines += (part->node.empty() || isOwnNode(part->kind) ? "" : toQt(part->node) + " · ") + nameOf(*part) + ": " +
                 figure(part->ns);
        lines += kindTitle(part->kind) + ": " + kindMeaning(part->kind);
    } else {
        for (const OverheadPart& kind : totalsByKind(stack)) {
            lines += kindTitle(kind.kind) + ": " + figure(kind.totalNs.value_or(0));
        }
    }
    lines += toQt(stack.note);
    if (stack.isProvisional) {
        lines += QObject::tr("Provisional: not all rounds are in");
    }
    lines.removeAll({});
    return lines.join('\n');
}

} // namespace

void paintKind(QPainter& painter, const QRectF& box, std::string_view kind, bool isDimmed) {
    if (kind != kUnattributed) {
        painter.fillRect(box, withAlpha(kindColour(kind), isDimmed ? kDimAlpha : 0xff));
        return;
    }
    // Hatched with lines, since a pattern brush is a bitmap in an export.
    constexpr double kPitch = 5;
    painter.fillRect(box, colours().faint);
    painter.setPen(QPen(withAlpha(colours().disabled, isDimmed ? kDimAlpha : 0xff), 1));
    for (int line = 1; line * kPitch < box.width() + box.height(); ++line) {
        const double reach = line * kPitch;
        const double across = std::min(reach, box.width());
        const double down = std::min(reach, box.height());
        painter.drawLine(QLineF(reach - down, down, across, reach - across).translated(box.topLeft()));
    }
}

void StackBars::present(StackList list, std::optional<PointId> marked) {
    m_list = std::move(list);
    m_marked = marked;
    m_markedParts.clear();
    m_labelsWidth = 0;
    m_axisLength = 1;
    for (const TimeStack& stack : m_list.stacks) {
        m_labelsWidth =
            std::max(m_labelsWidth, QFontMetricsF(textFont(11, QFont::DemiBold)).horizontalAdvance(toQt(stack.label)));
        m_axisLength = std::max(m_axisLength, lengthOf(stack, stack.partsNs()));
    }
    setMinimumHeight(kPanelHeadingHeight + kPanelAxisHeight +
                     (static_cast<int>(m_list.stacks.size()) * kLeastRowHeight));
    const std::optional<std::size_t> row = markedRow();
    setAccessibleDescription(row ? describe(m_list.stacks[*row], nullptr, m_list.traceNs) : QString());
    update();
}

void StackBars::markOps(const OpTest& isSelected) {
    m_markedParts.clear();
    for (std::size_t row = 0; row < m_list.stacks.size(); ++row) {
        for (std::size_t index = 0; const TimePart& part : m_list.stacks[row].parts) {
            if (!part.op.empty() && isSelected({part.node, part.op})) {
                m_markedParts.emplace(row, index);
            }
            ++index;
        }
    }
    update();
}

int StackBars::comfortableHeight() const {
    return kPanelHeadingHeight + kPanelAxisHeight + (static_cast<int>(m_list.stacks.size()) * kComfortableRowHeight);
}

QRectF StackBars::frame() const {
    const double left = std::min(m_labelsWidth, width() * 0.45) + 12;
    const double most = static_cast<double>(m_list.stacks.size()) * kMostRowHeight;
    return {left, kPanelHeadingHeight, std::max(width() - left - kTotalsWidth, 1.0),
            std::min<double>(height() - kPanelHeadingHeight - kPanelAxisHeight, most)};
}

QRectF StackBars::stripOf(std::size_t row) const {
    const double each = frame().height() / static_cast<double>(m_list.stacks.size());
    const double top = std::round(frame().top() + (static_cast<double>(row) * each));
    return {0, top, static_cast<double>(width()), std::floor(each)};
}

double StackBars::lengthOf(const TimeStack& stack, double ns) const {
    return m_list.isInTime ? ns : ns / stack.callNs.value_or(1);
}

std::vector<QRectF> StackBars::boxesOf(std::size_t row) const {
    const TimeStack& stack = m_list.stacks[row];
    const QRectF strip = stripOf(row);
    const QRectF area = frame();
    const double inset = std::round(strip.height() / 7);
    std::vector<QRectF> boxes;
    double left = area.left();
    for (const TimePart& part : stack.parts) {
        const double length = lengthOf(stack, part.ns) / m_axisLength * area.width();
        boxes.emplace_back(left, strip.top() + inset, length, strip.height() - (2 * inset));
        left += length;
    }
    return boxes;
}

QRectF StackBars::boxOf(std::size_t row, std::size_t part) const {
    return boxesOf(row).at(part);
}

std::optional<StackBars::Hit> StackBars::hitAt(QPointF position) const {
    for (std::size_t row = 0; row < m_list.stacks.size(); ++row) {
        if (stripOf(row).contains(position)) {
            const std::vector<QRectF> boxes = boxesOf(row);
            const auto box = std::ranges::find_if(boxes, [&](const QRectF& each) { return each.contains(position); });
            return Hit{row, box == boxes.end() ? nullptr : &m_list.stacks[row].parts[box - boxes.begin()]};
        }
    }
    return std::nullopt;
}

std::optional<std::size_t> StackBars::markedRow() const {
    const auto stack = std::ranges::find(m_list.stacks, m_marked, &TimeStack::id);
    return stack == m_list.stacks.end() ? std::nullopt : std::optional<std::size_t>(stack - m_list.stacks.begin());
}

void StackBars::paintAxis(QPainter& painter) const {
    const QRectF area = frame();
    const double least = m_axisLength * kTickRoom / area.width();
    const double shareStep = least <= 0.25 ? 0.25 : std::ceil(least * 2) / 2;
    const double step = m_list.isInTime ? roundStep(least) : shareStep;
    for (int tick = 0; tick * step <= m_axisLength * 1.001; ++tick) {
        const double value = tick * step;
        paintPanelTick(painter, area, area.left() + (value / m_axisLength * area.width()),
                       m_list.isInTime ? timeTickText(value, step, m_axisLength) : percentText(value), width());
    }
}

void StackBars::paintParts(QPainter& painter, std::size_t row) const {
    const TimeStack& stack = m_list.stacks[row];
    const std::vector<QRectF> boxes = boxesOf(row);
    const QFont font = textFont(10);
    const double end = frame().left() + (lengthOf(stack, *stack.callNs) / m_axisLength * frame().width());
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        const TimePart& part = stack.parts[index];
        // A gap tells two ops of one kind apart.
        const QRectF box = boxes[index].adjusted(0, 0, boxes[index].width() > 3 ? -1 : 0, 0);
        const bool isDimmed = !m_markedParts.empty() && !isMarked(row, index);
        paintKind(painter, box, part.kind, isDimmed);
        const QRectF room(box.topLeft(), QPointF(std::min(box.right(), end), box.bottom()));
        if (part.kind != kUnattributed && box.height() >= 12 && room.width() > 6 &&
            std::min(QFontMetricsF(font).horizontalAdvance(nameOf(part)), kLeastRoomForCutName) + 6 < room.width()) {
            drawLine(painter, room.adjusted(3, 0, -3, 0), nameOf(part), font,
                     isDimmed ? colours().muted : textOn(kindColour(part.kind)), Qt::AlignHCenter);
        }
    }
    // Where the parts run past the call's time, a mark shows where that ends.
    if (!boxes.empty() && boxes.back().right() > end + 1.5) {
        const QRectF mark(end - 0.75, boxes.back().top() - 2, 1.5, boxes.back().height() + 4);
        painter.fillRect(mark.adjusted(-1, 2, 1, -2), colours().paper);
        painter.fillRect(mark, colours().text);
    }
}

void StackBars::paintRow(QPainter& painter, std::size_t row) const {
    const TimeStack& stack = m_list.stacks[row];
    const QRectF strip = stripOf(row);
    const QRectF area = frame();
    const QFont font = textFont(11, row == markedRow() ? QFont::DemiBold : QFont::Normal);
    drawLine(painter, QRectF(4, strip.top(), area.left() - 10, strip.height()), toQt(stack.label), font, colours().text,
             Qt::AlignRight);
    if (!stack.callNs) {
        drawLine(painter, strip.adjusted(area.left() + 4, 0, -4, 0),
                 toQt(statusName(stack.status)) + ": " + toQt(stack.note), textFont(11),
                 isFailure(stack.status) ? colours().danger : colours().muted);
        return;
    }
    paintParts(painter, row);
    drawLine(painter, strip.adjusted(area.right(), 0, -4, 0), durationText(*stack.callNs), font,
             stack.isProvisional ? colours().muted : colours().text, Qt::AlignRight);
}

void StackBars::paint(QPainter& painter) const {
    painter.setRenderHint(QPainter::Antialiasing);
    paintPanelHeading(painter, width(), m_list.title, m_list.caption);
    if (m_list.stacks.empty()) {
        return;
    }
    if (const std::optional<std::size_t> row = markedRow()) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colours().tint);
        painter.drawRoundedRect(stripOf(*row), 4, 4);
    }
    paintAxis(painter);
    for (std::size_t row = 0; row < m_list.stacks.size(); ++row) {
        paintRow(painter, row);
    }
}

QString StackBars::toolTipAt(QPointF position) const {
    if (const std::optional<Hit> hit = hitAt(position)) {
        return describe(m_list.stacks[hit->row], hit->part, m_list.traceNs);
    }
    if (m_list.traceNs) {
        return m_list.caption + "\n" +
               tr("Click a part to select its op in every view. Shares are of the whole trace.");
    }
    return m_list.caption + "\n" +
           tr("Each bar is one call, in the parts that traced calls show. The figure beside it is the untraced time. "
              "Where the parts add up to more, a line marks the end of that time.\n"
              "Up and Down select a point, and Left and Right an op; Escape lets go of the op.");
}

void StackBars::mousePressEvent(QMouseEvent* event) {
    const std::optional<Hit> hit = hitAt(event->position());
    if (!hit) {
        return;
    }
    // Choosing the point replaces the stacks.
    const OpKey op = hit->part == nullptr ? OpKey() : OpKey{hit->part->node, hit->part->op};
    emit pointChosen(static_cast<qint64>(m_list.stacks[hit->row].id));
    if (!op.op.empty()) {
        emit opChosen(op);
    }
}

void StackBars::stepOps(std::size_t row, int by) {
    // An op can have several parts, as a kernel and its launch.
    std::vector<OpKey> ops;
    std::optional<std::ptrdiff_t> current;
    for (std::size_t index = 0; const TimePart& part : m_list.stacks[row].parts) {
        const OpKey op{part.node, part.op};
        if (!part.op.empty() && std::ranges::count(ops, op) == 0) {
            current = !current && isMarked(row, index) ? std::ssize(ops) : current;
            ops.push_back(op);
        }
        ++index;
    }
    if (!ops.empty()) {
        emit opChosen(ops[current ? (*current + by + std::ssize(ops)) % std::ssize(ops) : 0]);
    }
}

void StackBars::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const std::optional<std::size_t> row = markedRow();
    if (row && (key == Qt::Key_Left || key == Qt::Key_Right)) {
        stepOps(*row, key == Qt::Key_Right ? 1 : -1);
    } else if (row && (key == Qt::Key_Up || key == Qt::Key_Down)) {
        const std::size_t next = key == Qt::Key_Down ? *row + 1 : *row - 1; // Below 0 it wraps past the end.
        if (next < m_list.stacks.size()) {
            emit pointChosen(static_cast<qint64>(m_list.stacks[next].id));
        }
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace opscope::views
