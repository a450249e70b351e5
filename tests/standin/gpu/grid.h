#pragma once

#include "tests/standin/gpu/kernel.h"

#include <functional>

namespace opscope::standin {

struct Dim3 {
    unsigned x = 1;
    unsigned y = 1;
    unsigned z = 1;

    std::int64_t count() const { return std::int64_t{x} * y * z; }
};

struct Launch {
    const Kernel* kernel = nullptr;
    Dim3 grid;
    Dim3 block;
    /// Copies, as the caller's own may change as soon as the launch is queued.
    std::vector<std::vector<std::byte>> parameters;
};

/// What a running kernel can reach.
struct Surroundings {
    /// The live block that holds these bytes, or null.
    std::function<const Range*(std::uintptr_t address, std::size_t bytes)> findMemory;
    /// False if the handle is not one of the graph that is running.
    std::function<bool(std::uint64_t handle, unsigned value)> setConditional;
};

/// Runs each thread of each block, as a fiber that goes on until a barrier or a shuffle stops it.
/// Throws Refusal at the first thing that a thread must not do.
void runGrid(const Launch& launch, const Surroundings& surroundings);

} // namespace opscope::standin
