#pragma once

#include <QPushButton>

namespace opscope::views {

/// A chip of the run bar that opens a menu.
class MenuChip : public QPushButton {
protected:
    MenuChip(const QString& name, const QString& accessibleName);

    /// Whether something other than the default is chosen.
    void setOn(bool isOn);
};

} // namespace opscope::views
