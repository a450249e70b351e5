#include "views/timeline/timeline_painter.h"

#include "engine/analysis/timeline_text.h"
#include "engine/traces/traced_names.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QFontMetricsF>
#include <QObject>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <utility>

namespace opscope::views {
namespace {

constexpr int kFontPixels = 11;
constexpr double kPixelsPerTick = 110;
constexpr double kPixelsPerArrow = 12;
constexpr double kLabelMargin = 4;
constexpr int kShadeStep = 9;
constexpr double kFadedStrength = 0.28;
/// Behind the bars of a crowd, so that even a small share shows that something runs there.
constexpr double kCrowdStrength = 0.2;

bool hasMarkedSpans(const TimelineLayout& layout, const std::vector<bool>& isMarked) {
    for (std::size_t op = 0; op < isMarked.size(); ++op) {
        if (isMarked[op] && layout.spansOfOp()[op] > 0) {
            return true;
        }
    }
    return false;
}

/// Kernels first, so that they lie at the bottom of a crowd.
std::vector<std::string> kindsIn(const TimelineLayout& layout) {
    std::vector<std::string> kinds;
    for (std::size_t op = 0; op < layout.spansOfOp().size(); ++op) {
        const std::string& kind = layout.record().ops[op].kind;
        if (layout.spansOfOp()[op] > 0 && std::ranges::count(kinds, kind) == 0) {
            kinds.push_back(kind);
        }
    }
    std::ranges::sort(kinds, {}, [](const std::string& kind) { return std::pair(kind != "kernel", kind); });
    return kinds;
}

void paintRuler(QPainter& painter, const TimelineGeometry& geometry) {
    const QRectF ruler = geometry.ruler();
    const QFont font = textFont(kFontPixels);
    const double bottom = std::min(geometry.spans().bottom(), ruler.bottom() + geometry.lanesHeight());
    for (const RulerTick& tick : rulerTicks(geometry.range(), ruler.width() / kPixelsPerTick)) {
        const double x = std::round(geometry.xOf(tick.ns));
        painter.fillRect(QRectF(x, ruler.top() + 6, 1, ruler.height() - 6), colours().border);
        painter.fillRect(QRectF(x, ruler.bottom(), 1, bottom - ruler.bottom()), colours().faint);
        const QRectF room(x + kLabelMargin, ruler.top() + 2, ruler.right() - x, ruler.height() - 2);
        if (const QString label = toQt(tick.label); QFontMetricsF(font).horizontalAdvance(label) < room.width()) {
            drawLine(painter, room, label, font, colours().muted);
        }
    }
    painter.fillRect(QRectF(geometry.footerLine(0).left(), ruler.bottom() - 1, geometry.footerLine(0).width(), 1),
                     colours().border);
}

/// Joins columns of one height, which a steady loop has many of.
class BarRun {
public:
    explicit BarRun(QPainter& painter) : m_painter(&painter) {}

    void add(const QRectF& bar, const QColor& colour) {
        if (bar.left() == m_run.right() && bar.top() == m_run.top() && bar.height() == m_run.height() &&
            colour == m_colour) {
            m_run.setRight(bar.right());
            return;
        }
        finish();
        m_run = bar;
        m_colour = colour;
    }
    void finish() {
        if (!m_run.isEmpty()) {
            m_painter->fillRect(std::exchange(m_run, {}), m_colour);
        }
    }

private:
    QPainter* m_painter;
    QRectF m_run;
    QColor m_colour;
};

void paintCrowds(QPainter& painter, const QRectF& strip, const std::vector<RowDetail::Share>& shares,
                 const std::vector<QColor>& colourOfGroup) {
    // The columns lie a fraction of a pixel off the screen's, all by the same.
    const double offset = shares.empty() ? 0 : shares.front().x - std::round(shares.front().x);
    const auto columnOf = [&](const RowDetail::Share& share) {
        return QRectF(strip.left() + std::round(share.x - offset), strip.top(), TimelineDetail::kColumnPixels,
                      strip.height());
    };
    BarRun backdrop(painter);
    for (std::size_t index = 0; index < shares.size(); ++index) {
        if (index == 0 || shares[index].x != shares[index - 1].x) {
            backdrop.add(columnOf(shares[index]), onPaper(colourOfGroup[shares[index].group], kCrowdStrength));
        }
    }
    backdrop.finish();

    std::vector<BarRun> runs(colourOfGroup.size(), BarRun(painter));
    double filled = 0;
    for (std::size_t index = 0; index < shares.size(); ++index) {
        const RowDetail::Share& share = shares[index];
        filled = index > 0 && share.x == shares[index - 1].x ? filled : 0;
        QRectF bar = columnOf(share);
        bar.setBottom(strip.bottom() - std::round(filled * strip.height()));
        filled += share.share;
        bar.setTop(strip.bottom() - std::max(std::round(filled * strip.height()), 1.0));
        runs[share.group].add(bar, colourOfGroup[share.group]);
    }
    std::ranges::for_each(runs, &BarRun::finish);
}

void paintArrow(QPainter& painter, const TimelineGeometry& geometry, const TimelineLayout& layout, const Arrow& arrow) {
    constexpr double kHeadLength = 6;
    constexpr double kHeadAngle = 22;
    const QRectF from = geometry.row(arrow.from.row);
    const QRectF to = geometry.row(arrow.to.row);
    const bool goesDown = to.top() > from.top();
    QPointF tail(geometry.xOf(static_cast<double>(layout.span(arrow.from).startNs)),
                 goesDown ? from.bottom() : from.top());
    QPointF tip(geometry.xOf(static_cast<double>(layout.span(arrow.to).startNs)), goesDown ? to.top() : to.bottom());
    // At a deep zoom one end can lie further off than a painter's coordinates reach.
    const auto pullIn = [reach = geometry.spans().adjusted(-20, 0, 20, 0)](QPointF& end, const QPointF& other) {
        if (const double x = std::clamp(end.x(), reach.left(), reach.right()); x != end.x() && end.x() != other.x()) {
            end = other + (end - other) * ((x - other.x()) / (end.x() - other.x()));
        }
    };
    pullIn(tail, tip);
    pullIn(tip, tail);
    const double angle = QLineF(tip, tail).angle();
    painter.drawLine(tail, tip);
    painter.drawPolygon(QPolygonF{tip, tip + QLineF::fromPolar(kHeadLength, angle + kHeadAngle).p2(),
                                  tip + QLineF::fromPolar(kHeadLength, angle - kHeadAngle).p2()});
}

void paintOutline(QPainter& painter, const QRectF& box, const QColor& colour, double width) {
    painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(box.adjusted(-width / 2, 0, width / 2, 0));
}

void paintBand(QPainter& painter, const TimelineGeometry& geometry, TimeRange band) {
    const QRectF area = geometry.spans().united(geometry.ruler());
    const QRectF box = area.intersected(
        QRectF(QPointF(geometry.xOf(band.startNs), area.top()), QPointF(geometry.xOf(band.endNs()), area.bottom())));
    painter.fillRect(box, withAlpha(colours().accent, 0x30));
    QRectF label(0, 2, 72, geometry.ruler().height() - 4);
    label.moveLeft(
        std::min(std::max(box.center().x() - (label.width() / 2), area.left()), area.right() - label.width()));
    painter.fillRect(label, colours().accent);
    drawLine(painter, label, durationText(band.lengthNs), textFont(kFontPixels, QFont::DemiBold), colours().paper,
             Qt::AlignHCenter);
}

} // namespace

struct TimelinePainter::Palette {
    std::vector<QColor> ofGroup;
    /// Both by op.
    std::vector<QColor> fills;
    std::vector<QColor> inks;
};

TimelinePainter::TimelinePainter(std::shared_ptr<const TimelineLayout> layout, std::vector<bool> isMarked,
                                 std::optional<double> untracedNs)
    : m_layout(std::move(layout)), m_isMarked(std::move(isMarked)), m_hasMarks(hasMarkedSpans(*m_layout, m_isMarked)),
      m_kinds(kindsIn(*m_layout)), m_groups(groupsOfOps()), m_detail(*m_layout, m_groups), m_key(m_kinds),
      m_font(textFont(kFontPixels)), m_callNote(toQt(describeCall(*m_layout, untracedNs))),
      m_gapNote(toQt(describeGaps(*m_layout))) {
    const QFontMetricsF metrics(m_font);
    for (const TimelineOp& op : m_layout->record().ops) {
        std::vector<Label>& labels = m_labels.emplace_back();
        for (const std::string& text : {opCaption(op), shortOpName(op.op)}) {
            labels.push_back({toQt(text), metrics.horizontalAdvance(toQt(text))});
        }
    }
}

std::vector<std::size_t> TimelinePainter::groupsOfOps() const {
    std::vector<std::size_t> groups;
    for (const TimelineOp& op : m_layout->record().ops) {
        const auto kind = std::ranges::find(m_kinds, op.kind);
        const auto number = static_cast<std::size_t>(kind == m_kinds.end() ? 0 : kind - m_kinds.begin());
        groups.push_back(number + (isFaded(groups.size()) ? m_kinds.size() : 0));
    }
    return groups;
}

TimelinePainter::Palette TimelinePainter::palette() const {
    Palette palette;
    for (const double strength : {1.0, kFadedStrength}) {
        for (const std::string& kind : m_kinds) {
            palette.ofGroup.push_back(onPaper(spanColour(kind), strength));
        }
    }
    for (std::size_t op = 0; op < m_groups.size() && !m_kinds.empty(); ++op) {
        // Three shades tell apart the ops of a loop, which are mostly of one kind.
        const int lightness = isFaded(op) ? 100 : 100 + (kShadeStep * static_cast<int>(op % 3));
        palette.fills.push_back(palette.ofGroup[m_groups[op]].lighter(lightness));
        palette.inks.push_back(isFaded(op) ? colours().muted : textOn(palette.fills.back()));
    }
    return palette;
}

void TimelinePainter::paint(QPainter& painter, const TimelineGeometry& geometry, const TimelineFocus& focus) const {
    paintRuler(painter, geometry);
    painter.save();
    painter.setClipRect(geometry.lanes(), Qt::IntersectClip);
    paintLanes(painter, geometry);
    painter.setClipRect(geometry.spans(), Qt::IntersectClip);
    painter.setFont(m_font);
    const Palette colouring = palette();
    for (std::size_t row = 0; row < m_layout->rows().size(); ++row) {
        if (geometry.row(row).intersects(geometry.spans())) {
            paintRow(painter, geometry, row, colouring);
        }
    }
    if (focus.hovered) {
        paintOutline(painter, geometry.span(*focus.hovered), colours().text, 1);
    }
    if (focus.current) {
        paintOutline(painter, geometry.span(*focus.current), colours().text, 2);
    }
    const bool hasAllArrows = paintArrows(painter, geometry, focus);
    painter.restore();
    if (focus.band) {
        paintBand(painter, geometry, *focus.band);
    }
    paintFooter(painter, geometry, hasAllArrows);
}

void TimelinePainter::paintLanes(QPainter& painter, const TimelineGeometry& geometry) const {
    const QRectF spans = geometry.spans();
    for (std::size_t index = 0; const TimelineLane& lane : m_layout->record().lanes) {
        const QRectF box = geometry.lane(index);
        const QRectF firstRow = geometry.row(m_layout->rowsOf(index++).first);
        if (!box.intersects(geometry.lanes())) {
            continue;
        }
        const QRectF name(box.left(), firstRow.top(), spans.left() - box.left() - kLabelMargin, firstRow.height());
        drawLine(painter, name, toQt(lane.name), textFont(12, QFont::Medium),
                 lane.kind == LaneKind::Thread ? colours().text : deviceColour(lane.device));
        const double cutX = lane.cutAtNs ? geometry.xOf(static_cast<double>(*lane.cutAtNs)) : spans.right();
        if (cutX < spans.right()) {
            const QRectF lost(QPointF(std::max(cutX, spans.left()), box.top()), box.bottomRight());
            painter.fillRect(lost, colours().warningTint);
            drawLine(painter, lost.adjusted(kLabelMargin, 0, 0, 0), QObject::tr("not kept"), m_font, colours().warning,
                     Qt::AlignHCenter);
        }
        painter.fillRect(QRectF(box.left(), box.bottom() - 1, box.width(), 1), colours().faint);
    }
}

void TimelinePainter::paintRow(QPainter& painter, const TimelineGeometry& geometry, std::size_t row,
                               const Palette& palette) const {
    constexpr double kLeastWidthForGap = 4;
    const QRectF strip = geometry.row(row);
    const RowDetail detail = m_detail.of(row, geometry.range(), strip.width());
    paintCrowds(painter, strip, detail.shares, palette.ofGroup);
    for (const std::size_t index : detail.spans) {
        const std::size_t op = m_layout->span({row, index}).op;
        QRectF box = geometry.span({row, index});
        if (box.width() >= kLeastWidthForGap) {
            box.setRight(box.right() - 1); // It sets the span off from one that follows at once.
        }
        box = box.intersected(strip);
        if (!box.isEmpty()) {
            painter.fillRect(box, palette.fills[op]);
            paintLabel(painter, box, op, palette.inks[op]);
        }
    }
}

void TimelinePainter::paintLabel(QPainter& painter, const QRectF& box, std::size_t op, const QColor& colour) const {
    constexpr double kLeastRoomForPart = 56;
    const double room = box.width() - (2 * kLabelMargin);
    const std::vector<Label>& labels = m_labels[op];
    const auto whole = std::ranges::find_if(labels, [room](const Label& label) { return label.width <= room; });
    if (whole != labels.end() || room >= kLeastRoomForPart) {
        painter.setPen(colour);
        painter.drawText(QPointF(box.left() + kLabelMargin, box.center().y() + (0.36 * kFontPixels)),
                         whole != labels.end()
                             ? whole->text
                             : QFontMetricsF(m_font).elidedText(labels.back().text, Qt::ElideRight, room));
    }
}

bool TimelinePainter::paintArrows(QPainter& painter, const TimelineGeometry& geometry,
                                  const TimelineFocus& focus) const {
    const auto paintAll = [&](const std::vector<Arrow>& arrows, const QColor& colour, double width) {
        painter.setPen(QPen(colour, width));
        painter.setBrush(colour);
        for (const Arrow& arrow : arrows) {
            paintArrow(painter, geometry, *m_layout, arrow);
        }
    };
    const auto most = static_cast<std::size_t>(geometry.spans().width() / kPixelsPerArrow);
    std::optional<std::vector<Arrow>> inSight = m_layout->arrowsIn(geometry.range(), most);
    painter.setRenderHint(QPainter::Antialiasing);
    if (inSight) {
        const auto faded =
            std::ranges::partition(*inSight, [&](const Arrow& arrow) { return !isFaded(m_layout->span(arrow.to).op); });
        paintAll({faded.begin(), faded.end()}, colours().border, 1);
        paintAll({inSight->begin(), faded.begin()}, colours().muted, 1);
    }
    for (const std::optional<SpanRef>& ref : {focus.hovered, focus.current}) {
        if (ref) {
            paintAll(m_layout->arrowsOf(*ref), colours().text, 1.6);
        }
    }
    return inSight.has_value();
}

void TimelinePainter::paintFooter(QPainter& painter, const TimelineGeometry& geometry, bool hasAllArrows) const {
    const QRectF keyLine = geometry.footerLine(0);
    if (geometry.lanesHeight() > geometry.spans().height()) {
        painter.fillRect(QRectF(keyLine.left(), geometry.spans().bottom(), keyLine.width(), 1), colours().border);
    }
    m_key.paint(painter, keyLine);
    if (!hasAllArrows) {
        drawLine(painter, keyLine.adjusted(m_key.width(), 0, 0, 0), QObject::tr("Arrows show at a closer zoom"), m_font,
                 colours().muted, Qt::AlignRight);
    }
    drawLine(painter, geometry.footerLine(1), m_callNote, m_font, colours().muted);
    if (!m_gapNote.isEmpty()) {
        drawLine(painter, geometry.footerLine(2), m_gapNote, m_font, colours().warning);
    }
}

} // namespace opscope::views
