#pragma once

class QWidget;

namespace opscope {

/// Moves the focus as Tab or Shift+Tab should. Qt also stops at containers and goes on to their focus proxies, which
/// skips the controls in between, or leads back to earlier ones for ever. False if there is no other control.
bool focusNextStop(QWidget& window, bool isForward);

} // namespace opscope
