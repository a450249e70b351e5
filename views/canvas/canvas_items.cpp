#include "views/canvas/canvas_items.h"

#include "engine/analysis/scaling.h"
#include "views/theme/theme.h"

#include <QPainter>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr double kMargin = 13;
constexpr double kLineHeight = 18;
constexpr double kPortRadius = 4.5;
constexpr double kCaptionWidth = 96;
constexpr int kSmall = 11;

void fillRounded(QPainter& painter, const QRectF& area, double radius, const QColor& fill,
                 const QPen& pen = Qt::NoPen) {
    painter.setPen(pen);
    painter.setBrush(fill);
    painter.drawRoundedRect(area, radius, radius);
}

QFont badgeFont() {
    return textFont(10, QFont::DemiBold);
}

/// At the right end of the line. Returns its width.
double paintDeviceBadge(QPainter& painter, const QRectF& line, const QString& text) {
    const QFont font = badgeFont();
    const QColor colour = deviceColour(text.toStdString());
    const double width = std::min(QFontMetricsF(font).horizontalAdvance(text) + 18, line.width() / 2);
    const QRectF pill(line.right() - width, line.top(), width, line.height());
    fillRounded(painter, pill, pill.height() / 2, QColor(colour.red(), colour.green(), colour.blue(), 0x24));
    drawLine(painter, pill, text, font, colour, Qt::AlignHCenter);
    return width;
}

void paintShareBar(QPainter& painter, QRectF track, const NodeLook& look) {
    const double radius = track.height() / 2;
    fillRounded(painter, track, radius, colours().faint);
    if (look.share && *look.share > 0) {
        track.setWidth(std::clamp(*look.share * track.width(), track.height(), track.width()));
        fillRounded(painter, track, radius, look.shareColour);
    }
}

/// Wraps the text, and ends it with an ellipsis where the area is full.
void paintProblem(QPainter& painter, const QRectF& area, const QString& problem) {
    const QFont font = textFont(kSmall);
    const QFontMetricsF metrics(font);
    QString shown = problem.simplified().left(200);
    while (metrics.boundingRect(area, Qt::TextWordWrap, shown).height() > area.height() && shown.contains(' ')) {
        shown = shown.section(' ', 0, -2) + "…";
    }
    painter.setFont(font);
    painter.setPen(colours().danger);
    painter.drawText(area, Qt::TextWordWrap, shown);
}

} // namespace

NodeItem::NodeItem(NodeLook look) : m_look(std::move(look)) {}

QRectF NodeItem::boundingRect() const {
    return m_look.box.adjusted(-2, -2, 2, 2);
}

void NodeItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    paintFrame(*painter);
    if (m_look.isContainer) {
        paintContainer(*painter);
    } else {
        paintCard(*painter);
    }
}

QRectF NodeItem::line(double top) const {
    return {m_look.box.left() + kMargin, m_look.box.top() + top, m_look.box.width() - (2 * kMargin), kLineHeight};
}

void NodeItem::paintFrame(QPainter& painter) const {
    QPen pen(m_look.isContainer ? colours().containerBorder : colours().cardBorder, 1.2);
    QColor fill = colours().paper;
    if (m_look.isSelected) {
        pen = QPen(colours().accent, 2);
    }
    if (!m_look.problem.isEmpty()) {
        pen = QPen(colours().danger, m_look.isSelected ? 2.4 : 1.2);
        fill = colours().dangerTint;
    }
    fillRounded(painter, m_look.box, m_look.isContainer ? 11 : 7, m_look.isContainer ? colours().containerFill : fill,
                pen);
}

QRectF NodeItem::paintTitle(QPainter& painter) const {
    QRectF rest = line(9);
    if (!m_look.device.isEmpty()) {
        rest.setRight(rest.right() - paintDeviceBadge(painter, rest, m_look.device) - 8);
    }
    rest.setLeft(rest.left() + drawLine(painter, rest, m_look.title, textFont(13, QFont::DemiBold), colours().text) +
                 8);
    return rest;
}

void NodeItem::paintCard(QPainter& painter) const {
    drawLine(painter, paintTitle(painter), m_look.op, textFont(kSmall), colours().muted);
    drawLine(painter, line(30), m_look.formula, codeFont(kSmall), colours().text);
    if (!m_look.problem.isEmpty()) {
        paintProblem(painter, line(51).adjusted(0, 0, 0, m_look.box.height() - 73), m_look.problem);
        return;
    }
    drawLine(painter, line(48), m_look.type, codeFont(kSmall), colours().muted);
    const QRectF footer = line(m_look.box.height() - 25);
    paintShareBar(painter, QRectF(footer.left(), footer.top() - 8, footer.width(), 5), m_look);
    drawLine(painter, footer, m_look.footer, textFont(kSmall), colours().muted);
}

void NodeItem::paintContainer(QPainter& painter) const {
    drawLine(painter, paintTitle(painter), m_look.formula, codeFont(kSmall), colours().text);
    QRectF second = line(29);
    if (m_look.problem.isEmpty()) {
        second.setRight(second.right() - 10 -
                        drawLine(painter, second, m_look.footer, textFont(kSmall), colours().muted, Qt::AlignRight));
        drawLine(painter, second, m_look.type, codeFont(kSmall), colours().muted);
    } else {
        paintProblem(painter, second.adjusted(0, -1, 0, 11), m_look.problem);
    }
    for (const auto& [area, role] : m_look.branches) {
        painter.setPen(QPen(colours().containerBorder, 1, Qt::DashLine));
        painter.drawLine(area.topLeft(), area.topRight());
        const QRectF caption(area.left() + kMargin, area.top() + 3, area.width() / 2, kLineHeight);
        drawLine(painter, caption, role, textFont(kSmall, QFont::DemiBold), colours().accent);
    }
    for (const auto& [area, name] : m_look.args) {
        fillRounded(painter, area, area.height() / 2, colours().paper, QPen(colours().containerBorder, 1));
        drawLine(painter, area, name, codeFont(kSmall), colours().text, Qt::AlignHCenter);
    }
}

PortItem::PortItem(QPointF centre, PortState state, QString caption) : m_state(state), m_caption(std::move(caption)) {
    setPos(centre);
    setZValue(kPortLayer);
}

QRectF PortItem::boundingRect() const {
    return QRectF(-8, -8, 16, 16).adjusted(m_caption.isEmpty() ? 0 : -kCaptionWidth, -10, 0, 0);
}

QPainterPath PortItem::shape() const {
    QPainterPath path;
    path.addEllipse(QPointF(), 8, 8);
    return path;
}

void PortItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    QColor colour = m_state == PortState::Missing ? colours().danger : colours().muted;
    const double top = m_state == PortState::Wired ? -17 : -8;
    drawLine(*painter, QRectF(-kCaptionWidth - 8, top, kCaptionWidth, 16), m_caption, codeFont(10), colour,
             Qt::AlignRight);
    if (m_state == PortState::Spare) {
        colour = colours().wire.lighter(112);
    }
    const bool isFilled = m_state == PortState::Wired;
    painter->setPen(QPen(isFilled ? colours().paper : colour, isFilled ? 1 : 1.2));
    painter->setBrush(isFilled ? colour : colours().paper);
    painter->drawEllipse(QPointF(), kPortRadius + 0.5, kPortRadius + 0.5);
    if (m_state == PortState::Spare) {
        painter->drawLine(QLineF(-2, 0, 2, 0));
        painter->drawLine(QLineF(0, -2, 0, 2));
    }
}

OutputsItem::OutputsItem(const QRectF& box) : m_box(box) {
    setZValue(kCardLayer);
}

QRectF OutputsItem::boundingRect() const {
    return m_box.adjusted(-1, -1, 1, 1);
}

void OutputsItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    fillRounded(*painter, m_box, 7, colours().faint, QPen(colours().cardBorder, 1));
    drawLine(*painter, m_box.adjusted(6, 0, 0, 0), QObject::tr("outputs"), textFont(12, QFont::DemiBold),
             colours().muted, Qt::AlignHCenter);
}

CopiesItem::CopiesItem(const QPainterPath& route, std::int64_t count)
    : m_count(toQt(groupedDigits(count))), m_word(count == 1 ? QObject::tr("copy") : QObject::tr("copies")),
      m_width(QFontMetricsF(badgeFont()).horizontalAdvance(text()) + 2),
      m_isSplit(m_width + (2 * kPortRadius) > route.boundingRect().width()) {
    setPos(route.pointAtPercent(0.5));
    setZValue(kWireLayer);
}

QRectF CopiesItem::boundingRect() const {
    return {-m_width / 2, -kLineHeight, m_width, 2 * kLineHeight};
}

void CopiesItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    const QRectF above = boundingRect().adjusted(0, 0, 0, -kLineHeight);
    drawLine(*painter, above, m_isSplit ? m_count : text(), badgeFont(), colours().copy, Qt::AlignHCenter);
    drawLine(*painter, above.translated(0, kLineHeight), m_isSplit ? m_word : "", badgeFont(), colours().copy,
             Qt::AlignHCenter);
}

QPen wirePen(bool isStream, bool isSelected, bool isCopied) {
    const QColor plain = isStream ? colours().streamWire : colours().wire;
    return {isSelected ? colours().accent : (isCopied ? colours().copy : plain),
            (isStream ? 4.5 : 1.6) + (isSelected ? 1 : 0), isCopied ? Qt::DashLine : Qt::SolidLine};
}

} // namespace opscope::views
