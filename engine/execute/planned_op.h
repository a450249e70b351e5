#pragma once

#include "engine/execute/lane.h"

namespace opscope {

/// Gives the output the buffer of a donor that has its shape and no other owner, or else one of its own.
void provideOutput(Lane& lane, Tensor& output, std::int64_t bytes, const std::vector<Tensor*>& donors);

/// An op on the host whose shapes were known when it was planned.
struct PlannedOp {
    static constexpr std::size_t kMostInputs = 3;

    enum class Memory : std::uint8_t {
        Own,
        /// That of a donor, if it can be had.
        Donated,
        /// The caller of the block has said where.
        Placed,
    };

    void run(Lane& lane, SiteId site) const {
        const std::array<const void*, kMostInputs> data{inputs[0]->data, inputs[1]->data, inputs[2]->data};
        Tensor& result = *output;
        if (memory == Memory::Own) {
            lane.provide(result, bytes);
        } else if (memory == Memory::Donated) [[unlikely]] {
            provideOutput(lane, result, bytes, donors);
        }
        lane.launch(site, kernel, data.data(), result.data);
    }

    /// Those that the op does not have are the output, which saves a test.
    std::array<const Tensor*, kMostInputs> inputs{};
    Tensor* output = nullptr;
    std::int64_t bytes = 0;
    Memory memory = Memory::Own;
    HostKernel kernel;
    std::vector<Tensor*> donors;
};

} // namespace opscope
