#pragma once

#include "engine/readers/csv/sample.h"

namespace opscope {

struct TableStart {
    const SampleRow* header = nullptr;
    /// The sample's rows below the titles and the header.
    std::span<const SampleRow> data;
};

/// Tells titles, header and data apart in a sample that has rows. Throws InputError where a row may be either.
TableStart findHeader(const Prefix& prefix, const Sample& sample);

} // namespace opscope
