#pragma once

#include "tests/gui/window_test.h"

namespace opscope {

/// A window on a stored sweep of n (1, 16, 256, 4096) and w (4, 8) whose figures are known. `graph` takes 100 ns and
/// 1 ns an element, and is skipped at the largest size; `fused` takes 1,000 ns and 0.125 ns an element.
class StoredSweep : public WindowTest {
protected:
    void openSweep(const QString& tab) const;
    PointId idOf(const std::string& strategy, std::int64_t n, std::int64_t w = 4) const;
    PointId selected() const { return window().results().point()->id; }

    /// Walks a list to the entry of that name with the arrow keys.
    void chooseEntry(const QString& list, const QString& entry) const;
    /// What `opscope --export` writes, or else its message.
    std::string exported(const char* view, const char* file, const QStringList& choices = {}) const;
};

} // namespace opscope
