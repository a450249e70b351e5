#pragma once

#include <optional>

namespace opscope {

/// The number of columns of the terminal that standard error goes to, if it goes to one that can redraw a line.
std::optional<int> errorTerminalWidth();

} // namespace opscope
