#include "views/bars/menu_chip.h"

#include <QStyle>

namespace opscope::views {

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
