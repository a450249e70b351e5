#include "app/cli/progress_bar.h"

#include "app/cli/output.h"
#include "engine/platform/terminal.h"

#include <fmt/core.h>

#include <iostream>
#include <utility>

namespace opscope::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

} // namespace

ProgressBar::~ProgressBar() {
    clear();
}

void ProgressBar::clear() {
    if (std::exchange(m_isShown, false)) {
        std::cerr << kClearLine;
    }
}

void ProgressBar::show(const Progress& progress) {
    constexpr std::int64_t kBarWidth = 24;
    const std::optional<int> columns = errorTerminalWidth();
    if (!columns) {
        return;
    }
    const std::string filled(static_cast<std::size_t>(kBarWidth * progress.done / progress.total), '#');
    const std::string line = fmt::format("[{:.<{}}] {:3}%  {}", filled, kBarWidth, 100 * progress.done / progress.total,
                                         onOneLine(progress.text));
    // A line that wraps cannot be redrawn.
    std::cerr << fmt::format("{}{:.{}}", kClearLine, line, *columns - 1);
    m_isShown = true;
}

} // namespace opscope::cli
