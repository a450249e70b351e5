#pragma once

#include "engine/passes/code_listing.h"
#include "engine/store/packed_timeline.h"

namespace opscope {

/// What the first round of a point keeps of how it ran. No later round changes it.
struct Recording {
    PackedTimeline timeline;
    std::vector<CodeListing> code;
};

} // namespace opscope
