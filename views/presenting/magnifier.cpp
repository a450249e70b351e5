#include "views/presenting/magnifier.h"

#include "views/scaling/scaling_chart.h"

#include <QGraphicsProxyWidget>
#include <QLineEdit>

#include <algorithm>

namespace opscope::views {
namespace {

/// The least room in which every view can still be read. Whatever the screen has beyond it goes to magnifying.
constexpr QSizeF kLeastPage(980, 550);

} // namespace

Magnifier::Magnifier() : m_page(new QWidget) {
    setScene(new QGraphicsScene(this));
    m_proxy = scene()->addWidget(m_page);
    setRenderHints(QPainter::TextAntialiasing | QPainter::SmoothPixmapTransform);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAlignment(Qt::AlignLeft | Qt::AlignTop);
    // An edge between two pixels of the screen would be left over from a partial update.
    setViewportUpdateMode(FullViewportUpdate);
}

void Magnifier::sharpen(const QWidget& widget, double magnification) {
    for (QCustomPlot* plot : widget.findChildren<QCustomPlot*>()) {
        if (auto* chart = dynamic_cast<ScalingChart*>(plot)) {
            chart->setMagnification(magnification);
        }
    }
}

bool Magnifier::hasPopup() const {
    return std::ranges::any_of(m_proxy->childItems(), &QGraphicsItem::isVisible);
}

bool Magnifier::pageNeedsKeys() const {
    const auto* field = qobject_cast<const QLineEdit*>(m_page->focusWidget());
    return hasPopup() || (field != nullptr && field->isVisible());
}

void Magnifier::resizeEvent(QResizeEvent* event) {
    const QSizeF room = viewport()->size();
    const double scale =
        std::max(1.0, std::min(room.width() / kLeastPage.width(), room.height() / kLeastPage.height()));
    setTransform(QTransform::fromScale(scale, scale));
    m_page->setFixedSize(qCeil(room.width() / scale), qCeil(room.height() / scale));
    setSceneRect(QRectF({}, (room - QSizeF(1, 1)) / scale));
    sharpen(*m_page, scale);
    QGraphicsView::resizeEvent(event);
}

} // namespace opscope::views
