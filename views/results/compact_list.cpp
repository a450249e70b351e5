#include "views/results/compact_list.h"

#include <QAbstractItemView>
#include <QStylePainter>

#include <algorithm>

namespace opscope::views {
namespace {

/// Round the text: the style sheet's border, padding and arrow.
constexpr int kFrameRoom = 38;
constexpr int kLeastWidth = 56;

} // namespace

CompactList::CompactList(QWidget* parent) : QComboBox(parent) {
    setMaxVisibleItems(20);
    connect(this, &QComboBox::currentTextChanged, this, &QWidget::updateGeometry);
}

QSize CompactList::sizeHint() const {
    const int height = QComboBox::sizeHint().height(); // This also applies the style sheet's font.
    return {fontMetrics().horizontalAdvance(currentIndex() < 0 ? placeholderText() : currentText()) + kFrameRoom,
            height};
}

QSize CompactList::minimumSizeHint() const {
    // In proportion, so that short entries stay whole for longest.
    const QSize wanted = sizeHint();
    return {std::min(wanted.width(), kLeastWidth + (wanted.width() / 5)), wanted.height()};
}

void CompactList::showPopup() {
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + kFrameRoom);
    QComboBox::showPopup();
}

void CompactList::paintEvent(QPaintEvent* /*event*/) {
    QStylePainter painter(this);
    QStyleOptionComboBox option;
    initStyleOption(&option);
    option.currentText = fontMetrics().elidedText(currentIndex() < 0 ? placeholderText() : option.currentText,
                                                  Qt::ElideRight, width() - kFrameRoom + 2);
    painter.drawComplexControl(QStyle::CC_ComboBox, option);
    painter.drawControl(QStyle::CE_ComboBoxLabel, option);
}

} // namespace opscope::views
