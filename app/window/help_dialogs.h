#pragma once

#include <filesystem>

class QMainWindow;

namespace opscope {

/// Lists the keys of the window's menus, so it cannot fall behind them.
void showShortcuts(QMainWindow& window);
void showAbout(QMainWindow& window, const std::filesystem::path& database);

} // namespace opscope
