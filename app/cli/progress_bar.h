#pragma once

#include "engine/measure/coordinator.h"

namespace opscope::cli {

/// One line on standard error that redraws itself and goes with the object. Without a terminal it shows nothing.
class ProgressBar {
public:
    ProgressBar() = default;
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    void show(const Progress& progress);
    /// Makes room for other text, until the next show().
    void clear();

private:
    bool m_isShown = false;
};

} // namespace opscope::cli
