#pragma once

#include <QPushButton>

namespace opscope::views {

/// One line of the user's text for a menu or a button, which would otherwise read its & and its tabs.
QString menuText(const QWidget& widget, const QString& text, int width, Qt::TextElideMode cut);

/// A chip of the run bar that opens a menu.
class MenuChip : public QPushButton {
protected:
    MenuChip(const QString& name, const QString& accessibleName);

    /// Whether something other than the default is chosen.
    void setOn(bool isOn);
};

} // namespace opscope::views
