#pragma once

#include "kernels/ir/graph.h"

#include <array>
#include <span>
#include <string_view>

namespace opscope {

enum class Executor : std::uint8_t { Serial, Threads, Processes };
enum class Storage : std::uint8_t { Memory, Disk };

/// In the order of the two enums.
inline constexpr std::array<std::string_view, 3> kExecutorNames{"serial", "threads", "processes"};
inline constexpr std::array<std::string_view, 2> kStorageNames{"memory", "disk"};

/// How a MapSpec node reads one input. The checker has moved the indexed axes to the front, in the order of the
/// spec's right side, so each slice is contiguous.
struct SweepInput {
    std::string name;
    /// For each of those axes, a position in SweepDetail::indices. A diagonal has the same one twice.
    std::vector<int> indices;
};

struct SweepDetail final : NodeDetail {
    /// The leading axes of every output.
    std::vector<std::string> indices;
    std::vector<SweepInput> inputs;
    Executor executor = Executor::Serial;
    Storage storage = Storage::Memory;
    /// 0 for the run's threads.
    std::int64_t workers = 0;
    /// Iterations in one task.
    std::int64_t chunk = 1;

    /// The size of each index, given the shapes of the inputs. Throws ShapeError if zipped sizes differ.
    Shape sizesOf(std::span<const Shape* const> shapes) const;
};

} // namespace opscope
