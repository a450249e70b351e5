#pragma once

#include "tests/standin/gpu/memory.h"

#include <array>

namespace opscope::standin {

/// A stack on which a function can be set aside and taken up again, without a call to the operating system.
class Fiber {
public:
    /// Runs `body`, which never returns, until it calls `suspend`. Later calls go on from there.
    void resume(void (*body)());
    void suspend();
    /// The next `resume` starts afresh. Nothing on the stack is destroyed.
    void abandon() { m_isStarted = false; }

    const Range& stack() const { return m_stack.range(); }

private:
    using JumpBuffer = std::array<void*, 5>;

    Reservation m_stack{std::size_t{256} << 10, true};
    JumpBuffer m_inside{};
    JumpBuffer m_outside{};
    bool m_isStarted = false;
};

} // namespace opscope::standin
