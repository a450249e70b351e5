#include "app/window/tab_stops.h"

#include <QWidget>

namespace opscope {

bool focusNextStop(QWidget& window, bool isForward) {
    const auto after = [isForward](const QWidget* widget) {
        return isForward ? widget->nextInFocusChain() : widget->previousInFocusChain();
    };
    const QWidget* start = window.focusWidget() != nullptr ? window.focusWidget() : &window;
    for (QWidget* widget = after(start); widget != start; widget = after(widget)) {
        if (widget->window() == &window && widget->isVisible() && widget->isEnabled() &&
            widget->focusProxy() == nullptr && (widget->focusPolicy() & Qt::TabFocus) != 0) {
            window.setAttribute(Qt::WA_KeyboardFocusChange);
            widget->setFocus(isForward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
            return true;
        }
    }
    return false;
}

} // namespace opscope
