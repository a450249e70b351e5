#include "engine/measure/yardstick.h"

#include "kernels/host/pool_use.h"
#include "kernels/host/threads.h"

#include <array>
#include <chrono>
#include <cstdint>

// Comparisons rely on the time of this work across releases, so it must never change.

namespace opscope {
namespace {

/// Each function starts on a cache line, so that its speed does not depend on where the linker puts it.
constexpr std::size_t kLineBytes = 64;

using Cells = std::array<std::uint64_t, 32>;

/// Makes the compiler do every read and write of the object that comes before.
void keep(const void* object) {
    asm volatile("" : : "r"(object) : "memory");
}

template <std::size_t Cell>
[[gnu::noinline, gnu::aligned(kLineBytes)]] void step(Cells& cells, std::uint64_t count) {
    cells[Cell] = cells[Cell + 8] + count;
    keep(&cells);
    if (cells[Cell + 16] != 1) {
        cells[Cell + 24] = (cells[Cell + 12] ^ count) + cells[Cell + 17];
    }
}

[[gnu::noinline, gnu::aligned(kLineBytes)]] void callThroughTable() {
    constexpr std::uint64_t kPasses = 500;
    alignas(kLineBytes) Cells cells{};
    std::array steps{step<0>, step<1>, step<2>, step<3>};
    for (std::uint64_t pass = 0; pass < kPasses; ++pass) {
        keep(&steps);
        steps[0](cells, pass);
        steps[1](cells, pass);
        steps[2](cells, pass);
        steps[3](cells, pass);
    }
}

[[gnu::noinline, gnu::aligned(kLineBytes)]] void scaleFloats() {
    constexpr int kPasses = 15;
    struct alignas(kLineBytes) {
        std::array<float, 2048> from{};
        std::array<float, 2048> to{};
    } floats;
    for (int pass = 0; pass < kPasses; ++pass) {
        keep(&floats);
        for (std::size_t index = 0; index < floats.to.size(); ++index) {
            floats.to[index] = (floats.from[index] * 0.5F) + 1;
        }
        keep(&floats);
    }
}

} // namespace

double timeYardstickNs() {
    // Several pieces, so that threads share them as they share a kernel's: a slow or absent one leaves more to the
    // rest.
    constexpr std::int64_t kPiecesPerThread = 4;
    const auto work = [](std::int64_t begin, std::int64_t end) {
        for (std::int64_t piece = begin; piece < end; ++piece) {
            callThroughTable();
            scaleFloats();
        }
    };
    const auto start = std::chrono::steady_clock::now();
    // Waking the pool for a call that does not use it would disturb that call.
    if (host::takePoolUse()) {
        host::parallelFor(kPiecesPerThread * host::threadLimit(), 1, work);
        host::takePoolUse();
    } else {
        work(0, kPiecesPerThread);
    }
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

} // namespace opscope
