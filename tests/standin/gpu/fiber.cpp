#include "tests/standin/gpu/fiber.h"

#include <ucontext.h>

#include <utility>

namespace opscope::standin {
namespace {

// swapcontext makes a system call each time, and the C library's longjmp may refuse to change stacks.
[[gnu::noinline]] void jump(void** buffer) {
    __builtin_longjmp(buffer, 1);
}

[[gnu::noinline]] void start(void (*body)(), const Range& stack) {
    ucontext_t context{};
    getcontext(&context);
    context.uc_stack.ss_sp = pointerTo(stack.start);
    context.uc_stack.ss_size = stack.bytes;
    makecontext(&context, body, 0);
    setcontext(&context);
}

} // namespace

void Fiber::resume(void (*body)()) {
    if (__builtin_setjmp(m_outside.data()) != 0) {
        return;
    }
    if (std::exchange(m_isStarted, true)) {
        jump(m_inside.data());
    }
    start(body, stack());
}

void Fiber::suspend() {
    if (__builtin_setjmp(m_inside.data()) == 0) {
        jump(m_outside.data());
    }
}

} // namespace opscope::standin
