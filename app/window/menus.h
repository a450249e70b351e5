#pragma once

namespace opscope {

class MainWindow;

/// Fills the menu bar. Every shortcut of the window belongs to one of its entries.
void addMenus(MainWindow& window);

} // namespace opscope
