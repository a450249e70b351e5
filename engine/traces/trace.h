#pragma once

#include "engine/workload/json_value.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// Of spans with one start and end, those that come first here are taken to enclose the others.
enum class TraceCategory : std::uint8_t { Python, Annotation, HostOp, ApiCall, Kernel, Copy, Memset };

constexpr bool isDeviceWork(TraceCategory category) {
    return category >= TraceCategory::Kernel;
}

/// A thread of the host, or a stream of a device.
struct TraceTrack {
    /// The id of the process, or the number of the device.
    std::string owner;
    std::string id;
    bool isStream = false;
};

struct TraceSpan {
    static constexpr std::int64_t kNoCorrelation = -1;

    std::int64_t startNs = 0;
    std::int64_t durationNs = 0;
    /// The same for an API call and for the work that it queued.
    std::int64_t correlation = kNoCorrelation;
    std::int64_t bytes = 0;
    /// They index Trace::names and Trace::tracks.
    std::uint32_t name = 0;
    std::uint32_t track = 0;
    TraceCategory category = TraceCategory::HostOp;
    /// False where the profiler lost its time. It still counts, but has no place on the timeline.
    bool isTimed = true;

    std::int64_t endNs() const { return startNs + durationNs; }
};

/// What a profiler recorded, before any of it is tied together.
struct Trace {
    std::vector<std::string> names;
    std::vector<TraceTrack> tracks;
    /// In the order of the file.
    std::vector<TraceSpan> spans;
    /// When the profiler stopped, if it says.
    std::optional<std::int64_t> stopNs;
    /// What to add to a time to have it count from 1970.
    std::int64_t baseNs = 0;
    /// The file's versions and options, and the properties of each device, under the profiler's own keys.
    JsonObject facts;
    std::vector<JsonObject> devices;
};

} // namespace opscope
