#pragma once

#include <cstdint>
#include <string>

namespace opscope {

struct TimelineRecord;

/// A TimelineRecord in the form in which it travels and is stored: a few bytes for each span.
struct PackedTimeline {
    std::int64_t spans = 0;
    std::int64_t droppedSpans = 0;
    /// Empty if there is no timeline.
    std::string bytes;
};

PackedTimeline pack(const TimelineRecord& record);
/// Throws InputError if the bytes are damaged.
TimelineRecord unpack(const PackedTimeline& packed);

} // namespace opscope
