#pragma once

#include "kernels/ir/graph.h"

#include <string>
#include <vector>

/// A graph has no values that are streams. Each sink holds its own copy of its stream as its first body: a chain of
/// stage nodes, whose outputs stand for the parts of one element. A stage's inputs are the parts of the stage before
/// it, then its own tensors, and the block's outputs are the parts of its last stage. The bodies of flat_map,
/// interleave and DataChoose are such blocks too; their other nodes run when the stream is opened.
///
/// A path is an int32 that indexes `files`. A cache, and a shuffle that reshuffles, have as their last input the result
/// of a StreamState node. That lies where the stage was drawn, so all copies of the stage share it.
namespace opscope {

class RecordFormat;

inline constexpr std::int64_t kTunedParallel = 0;
inline constexpr std::int64_t kNoEnd = -1;

struct StageDetail : NodeDetail {
    /// How many leading inputs are the parts of the stage before it. 0 for a source.
    std::size_t inputParts = 0;
    /// Of take, skip and repeat, where it may be kNoEnd; of data.files.
    std::int64_t count = 0;
    /// Of a batch, a window, or the buffer of shuffle and prefetch.
    std::int64_t size = 1;
    std::int64_t shift = 1;
    std::int64_t cycle = 1;
    std::int64_t block = 1;
    std::int64_t parallel = 1;
    std::uint64_t seed = 0;
    bool isOrdered = true;
    bool dropsRemainder = false;
    bool hasState = false;
    bool givesPaths = false;

    /// All files of the workload. data.files starts at `firstFile`, and a reader without an input reads that one.
    std::shared_ptr<const std::vector<std::string>> files;
    std::int32_t firstFile = 0;
    std::shared_ptr<const RecordFormat> format;
};

} // namespace opscope
