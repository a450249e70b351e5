#pragma once

#include "engine/streams/element.h"

#include <atomic>
#include <mutex>
#include <optional>

namespace opscope {

/// What all passes over one cache or shuffle share. It starts afresh whenever the graph that holds the drawn stage
/// runs. The tensor of a StreamState node has no elements, and its `data` points here.
struct StreamState {
    /// The sinks that have read the stream.
    std::atomic<std::int64_t> readings = 0;
    /// For a stage in the body of another, the Pass::key with which that one opened it.
    std::uint64_t firstPassKey = 0;

    std::mutex cacheLock;
    /// Never changes once it is set.
    std::optional<std::vector<Element>> cached;
};

} // namespace opscope
