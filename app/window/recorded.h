#pragma once

#include <string_view>

class QMenu;

namespace opscope {

class MainWindow;

/// Stores a built-in session unless the database has it, and opens it.
void openRecorded(MainWindow& window, std::string_view key);
void addRecordedMenu(QMenu& menu, MainWindow& window);

} // namespace opscope
