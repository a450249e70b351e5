#include "views/bars/menu_chip.h"

#include <QStyle>

namespace opscope::views {

QString menuText(const QWidget& widget, const QString& text, int width, Qt::TextElideMode cut) {
    return widget.fontMetrics().elidedText(text.simplified(), cut, width).replace('&', "&&");
}

MenuChip::MenuChip(const QString& name, const QString& accessibleName) {
    setObjectName(name);
    setAccessibleName(accessibleName);
    setProperty("role", "chip");
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
}

void MenuChip::setOn(bool isOn) {
    setProperty("isOn", isOn);
    style()->unpolish(this);
    style()->polish(this);
}

} // namespace opscope::views
