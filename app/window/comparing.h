#pragma once

namespace opscope {

class MainWindow;

/// Has the window do what the Compare and History views ask: raise a comparison, open a session, run sessions again.
void connectComparing(MainWindow& window);

} // namespace opscope
