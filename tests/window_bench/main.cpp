#include "tests/gui/private_desktop.h"
#include "tests/window_bench/timeline_frames.h"
#include "tests/window_bench/window_goals.h"
#include "views/theme/theme.h"

#include <QApplication>

#include <iostream>

/// Measures the window's goals without a display, and fails if one is missed.
int main(int argc, char** argv) {
    using namespace opscope;
    try {
        const PrivateDesktop desktop;
        const QApplication application(argc, argv);
        views::applyTheme();
        const bool areAllMet = reportGoals({
            measureCanvas,
            measureRunning,
            measureSessions,
            measureTimeline,
        });
        return areAllMet ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "opscope-window-bench: " << error.what() << '\n';
        return 1;
    }
}
