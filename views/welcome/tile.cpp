#include "views/welcome/tile.h"

#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>

namespace opscope::views {
namespace {

constexpr int kCardHeight = 108;
constexpr int kRowHeight = 44;
constexpr int kShortRowHeight = 28;
constexpr int kSketchRoom = 108;
constexpr int kNarrowestWithSketch = 250;

void paintBox(QPainter& painter, const QRectF& box, const QColor& colour) {
    painter.setPen(QPen(colour, 1.6));
    painter.setBrush(withAlpha(colour, 0x30));
    painter.drawRoundedRect(box, 3, 3);
}

void paintArrow(QPainter& painter, const QPolygonF& way) {
    painter.setPen(QPen(colours().wire, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(way);
    const QPointF tip = way.back();
    painter.drawPolyline(QPolygonF{tip + QPointF(-4, -3), tip, tip + QPointF(-4, 3)});
}

/// About the origin, some 80 pixels wide.
void paintSketch(QPainter& painter, Sketch sketch) {
    if (sketch == Sketch::Map) {
        for (const double y : {-20.0, 0.0, 20.0}) {
            paintBox(painter, {-38, y - 6, 24, 12}, colours().muted);
            paintArrow(painter, QPolygonF{{-9, y}, {9, y}});
            paintBox(painter, {14, y - 6, 24, 12}, strategyColour("vectorized"));
        }
    } else if (sketch == Sketch::Loop) {
        paintArrow(painter, QPolygonF{{18, 10}, {36, 10}, {36, -20}, {-36, -20}, {-36, 10}, {-21, 10}});
        paintBox(painter, {-18, -3, 36, 26}, strategyColour("eager"));
    } else {
        for (const double x : {-32.0, 0.0, 32.0}) {
            paintBox(painter, {x - 8, -14, 16, 28}, strategyColour("fused"));
        }
        paintArrow(painter, QPolygonF{{-21, 0}, {-11, 0}});
        paintArrow(painter, QPolygonF{{11, 0}, {21, 0}});
    }
}

} // namespace

Tile::Tile(const QString& title, const QString& detail, Sketch sketch, QString mark)
    : m_title(title), m_detail(detail), m_sketch(sketch), m_mark(std::move(mark)) {
    setAccessibleName(title);
    setAccessibleDescription(detail);
    setToolTip(sketch == Sketch::None ? plainToolTip((title + "\n" + detail).trimmed()) : QString());
    setFocusPolicy(Qt::TabFocus);
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

QSize Tile::sizeHint() const {
    const int rowHeight = m_detail.isEmpty() ? kShortRowHeight : kRowHeight;
    return {240, m_sketch == Sketch::None ? rowHeight : kCardHeight};
}

QSize Tile::minimumSizeHint() const {
    return {100, sizeHint().height()};
}

void Tile::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        click();
    } else {
        QAbstractButton::keyPressEvent(event);
    }
}

void Tile::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const bool isCard = m_sketch != Sketch::None;
    const bool isLit = underMouse() || hasFocus();
    if (isCard || isLit) {
        const QColor edge = isCard ? colours().cardBorder : colours().tint;
        painter.setPen(QPen(hasFocus() || (isCard && isLit) ? colours().accent : edge, 1));
        painter.setBrush(isLit ? colours().tint : colours().card);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
    }
    if (isCard) {
        paintCard(painter);
    } else {
        paintRow(painter);
    }
}

void Tile::paintCard(QPainter& painter) const {
    const bool hasRoom = width() >= kNarrowestWithSketch;
    const QRectF text = QRectF(rect()).adjusted(hasRoom ? kSketchRoom : 12, 12, -10, -10);
    drawLine(painter, QRectF(text.topLeft(), QSizeF(text.width(), 22)), m_title, textFont(16, QFont::DemiBold),
             colours().text);
    drawLine(painter, text.adjusted(0, text.height() - 18, 0, 0), tr("Open and run"), textFont(12, QFont::DemiBold),
             colours().accent);
    painter.setFont(textFont(12));
    painter.setPen(colours().muted);
    painter.drawText(text.adjusted(0, 26, 0, -20), Qt::TextWordWrap, m_detail);
    if (hasRoom) {
        painter.translate(kSketchRoom / 2.0, height() / 2.0);
        paintSketch(painter, m_sketch);
    }
}

void Tile::paintRow(QPainter& painter) const {
    QRectF text = QRectF(rect()).adjusted(8, 4, -8, -4);
    if (!m_mark.isEmpty()) {
        const QRectF disc(text.left(), text.center().y() - 12, 24, 24);
        painter.setPen(Qt::NoPen);
        painter.setBrush(withAlpha(colours().accent, 0x24));
        painter.drawEllipse(disc);
        drawLine(painter, disc, m_mark, textFont(11, QFont::DemiBold), colours().accent, Qt::AlignHCenter);
        text.setLeft(disc.right() + 10);
    }
    const double half = m_detail.isEmpty() ? 0 : text.height() / 2;
    drawLine(painter, text.adjusted(0, 1, 0, -half), m_title, textFont(13, QFont::Medium), colours().text);
    drawLine(painter, text.adjusted(0, half, 0, -1), m_detail, textFont(12), colours().muted);
}

} // namespace opscope::views
