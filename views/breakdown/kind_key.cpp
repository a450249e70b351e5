#include "views/breakdown/kind_key.h"

#include "views/breakdown/stack_bars.h"
#include "views/results/kinds.h"
#include "views/theme/theme.h"

#include <QPainter>

namespace opscope::views {
namespace {

constexpr int kLineHeight = 16;
constexpr int kInset = 4;
constexpr int kSwatchRoom = 15;
constexpr int kGap = 14;

} // namespace

KindKey::KindKey() : PaintedPlot("kinds", tr("The kinds of parts")) {
    setFocusPolicy(Qt::NoFocus);
}

void KindKey::present(std::vector<std::string> kinds) {
    m_kinds = std::move(kinds);
    QStringList meanings;
    for (const std::string& kind : m_kinds) {
        meanings += kindTitle(kind) + ": " + kindMeaning(kind);
    }
    setAccessibleDescription(meanings.join('\n'));
    updateGeometry();
    update();
}

std::vector<QRectF> KindKey::boxesAt(int width) const {
    std::vector<QRectF> boxes;
    QPointF corner(kInset, 0);
    for (const std::string& kind : m_kinds) {
        const double room = kSwatchRoom + QFontMetricsF(textFont(11)).horizontalAdvance(kindTitle(kind)) + kGap;
        if (corner.x() > kInset && corner.x() + room - kGap > width) {
            corner = {kInset, corner.y() + kLineHeight};
        }
        boxes.emplace_back(corner, QSizeF(room, kLineHeight));
        corner.rx() += room;
    }
    return boxes;
}

int KindKey::heightForWidth(int width) const {
    return m_kinds.empty() ? 0 : static_cast<int>(boxesAt(width).back().bottom());
}

void KindKey::paint(QPainter& painter) const {
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t index = 0; const QRectF& box : boxesAt(width())) {
        const std::string& kind = m_kinds[index++];
        paintKind(painter, QRectF(box.left(), box.center().y() - 5, 10, 10), kind);
        drawLine(painter, box.adjusted(kSwatchRoom, 0, 0, 0), kindTitle(kind), textFont(11), colours().text);
    }
}

QString KindKey::toolTipAt(QPointF position) const {
    for (std::size_t index = 0; const QRectF& box : boxesAt(width())) {
        if (box.contains(position)) {
            return kindMeaning(m_kinds[index]);
        }
        ++index;
    }
    return {};
}

} // namespace opscope::views
