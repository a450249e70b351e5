#include "views/canvas/canvas_items.h"

#include "engine/measure/units.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QPainter>

#include <algorithm>
#include <utility>

namespace opscope::views {
namespace {

constexpr double kMargin = 13;
constexpr double kLineHeight = 18;
constexpr double kPortRadius = 4.5;
constexpr double kCaptionWidth = 96;
constexpr int kSmall = 11;
constexpr double kToggleWidth = 14;

/// Small type is a blur when the view is far out, and would take most of a frame's time.
bool isLegible(const QPainter& painter) {
    return painter.worldTransform().m11() >= 0.36;
}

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

double paintFooter(QPainter& painter, const QRectF& area, const NodeLook& look, Qt::Alignment side) {
    const bool standsOut = look.footerColour.isValid() && look.footerColour != colours().muted;
    return drawLine(painter, area, look.footer, textFont(kSmall, standsOut ? QFont::DemiBold : QFont::Normal),
                    standsOut ? look.footerColour : colours().muted, side);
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

QRectF NodeLook::toggleArea() const {
    return isContainer || isCollapsed ? QRectF(box.topLeft() + QPointF(6, 7), QSizeF(22, 22)) : QRectF();
}

QRectF NodeLook::titleArea() const {
    return {box.left() + 6, box.top() + 6, std::min(box.width() - 12, 240.0), kLineHeight + 6};
}

QRectF NodeLook::formulaArea() const {
    return {box.left() + 6, box.top() + (isContainer ? 4 : 26), box.width() - 12, kLineHeight + 6};
}

NodeItem::NodeItem(NodeLook look) : m_look(std::move(look)) {}

void NodeItem::mark(bool isSelected) {
    if (std::exchange(m_look.isSelected, isSelected) != isSelected) {
        update();
    }
}

QRectF NodeItem::boundingRect() const {
    return m_look.box.adjusted(-2, -2, 6, 6);
}

void NodeItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    paintFrame(*painter);
    if (!isLegible(*painter)) {
        if (painter->worldTransform().m11() >= 0.18) {
            drawLine(*painter, line(9).adjusted(0, 0, 0, 30), m_look.title, textFont(38, QFont::DemiBold),
                     colours().text);
        }
    } else if (m_look.isContainer) {
        paintContainer(*painter);
    } else {
        paintCard(*painter);
    }
}

QRectF NodeItem::line(double top) const {
    return {m_look.box.left() + kMargin, m_look.box.top() + top, m_look.box.width() - (2 * kMargin), kLineHeight};
}

void NodeItem::paintFrame(QPainter& painter) const {
    QPen pen(m_look.toggleArea().isEmpty() ? colours().cardBorder : colours().containerBorder, 1.2);
    QColor fill = m_look.isCollapsed ? colours().containerFill : colours().card;
    if (m_look.isSelected) {
        pen = QPen(colours().accent, 2);
    }
    if (!m_look.problem.isEmpty()) {
        pen = QPen(colours().danger, m_look.isSelected ? 2.4 : 1.2);
        fill = colours().dangerTint;
    }
    if (!isLegible(painter)) {
        pen.setCosmetic(true);
        pen.setWidth(m_look.isSelected ? 2 : 1);
        painter.setRenderHint(QPainter::Antialiasing, false);
        painter.setPen(pen);
        painter.setBrush(m_look.isContainer ? colours().containerFill : fill);
        painter.drawRect(m_look.box);
        return;
    }
    if (m_look.isCollapsed) {
        fillRounded(painter, m_look.box.translated(4, 4), 7, colours().containerFill,
                    QPen(colours().containerBorder, 1));
    }
    fillRounded(painter, m_look.box, m_look.isContainer ? 11 : 7, m_look.isContainer ? colours().containerFill : fill,
                pen);
}

QRectF NodeItem::paintTitle(QPainter& painter) const {
    QRectF rest = line(9);
    if (const QRectF toggle = m_look.toggleArea(); !toggle.isEmpty()) {
        const QTransform turn = QTransform().translate(toggle.center().x(), toggle.center().y());
        const QPolygonF arrow{{-4, -2}, {0, 2}, {4, -2}};
        painter.setPen(QPen(colours().muted, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.drawPolyline(QTransform(turn).rotate(m_look.isCollapsed ? -90 : 0).map(arrow));
        rest.setLeft(rest.left() + kToggleWidth);
    }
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
    paintFooter(painter, footer, m_look, Qt::AlignLeft);
}

void NodeItem::paintContainer(QPainter& painter) const {
    drawLine(painter, paintTitle(painter), m_look.formula, codeFont(kSmall), colours().text);
    QRectF second = line(29);
    if (m_look.problem.isEmpty()) {
        second.setRight(second.right() - 10 - paintFooter(painter, second, m_look, Qt::AlignRight));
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
    if (!m_caption.isEmpty()) {
        drawLine(*painter, QRectF(-kCaptionWidth - 8, top, kCaptionWidth, 16), m_caption, codeFont(10), colour,
                 Qt::AlignRight);
    }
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

NoteItem::NoteItem(const QRectF& box, QString text) : m_box(box), m_text(std::move(text)) {
    setZValue(kCardLayer);
}

QRectF NoteItem::boundingRect() const {
    return m_box.adjusted(-2, -2, 2, 2);
}

void NoteItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    fillRounded(*painter, m_box, 4, colours().warningTint,
                m_isSelected ? QPen(colours().accent, 2) : QPen(withAlpha(colours().warning, 0x50), 1));
    painter->setFont(textFont(12));
    painter->setPen(colours().text);
    QTextOption wrapping;
    wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    painter->drawText(m_box.adjusted(11, 10, -11, -2), m_text, wrapping);
}

FusedOutlineItem::FusedOutlineItem(const QRectF& nodes, QString caption)
    : m_box(nodes.adjusted(-8, -7, 8, 8)), m_caption(std::move(caption)) {
    setZValue(kOutlineLayer);
}

QRectF FusedOutlineItem::boundingRect() const {
    return m_box.adjusted(-1, -1, 1, 8);
}

void FusedOutlineItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) {
    const QColor colour = strategyColour("fused");
    fillRounded(*painter, m_box, 13, Qt::transparent, QPen(colour, 1.5, Qt::DashLine));
    const double width = QFontMetricsF(badgeFont()).horizontalAdvance(m_caption) + 14;
    const QRectF pill(m_box.right() - width - 16, m_box.bottom() - 7, width, 14);
    fillRounded(*painter, pill, 7, colours().paper, QPen(colour, 1));
    drawLine(*painter, pill, m_caption, badgeFont(), asText(colour), Qt::AlignHCenter);
}

QPen wirePen(bool isStream, bool isSelected, bool isCopied) {
    const QColor plain = isStream ? colours().streamWire : colours().wire;
    return {isSelected ? colours().accent : (isCopied ? colours().copy : plain),
            (isStream ? 4.5 : 1.6) + (isSelected ? 1 : 0), isCopied ? Qt::DashLine : Qt::SolidLine};
}

} // namespace opscope::views
