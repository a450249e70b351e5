#pragma once

#include "engine/check/program.h"
#include "engine/sweeps/wire.h"

namespace opscope {

/// The body of a mapspec as the passes left it, in a form that another process can plan.
struct PackedBody {
    /// Equal for the copies of a body that unrolling or retracing make.
    std::string structure;
    /// The ops' attributes, which follow from their sites. They hold padding, so they cannot be compared as bytes.
    std::string attributes;
    /// Only a checker can make the format of a stream's reader.
    bool needsProgram = false;
};

PackedBody packBody(const Node& mapspec, const ValueTable& values);

/// The args of the root are the slices, and then the captured values. `program` may be null unless the body needs it.
Graph unpackBody(PackedBody& packed, const Program* program);

void putSites(WireWriter& writer, const SiteTable& sites);
SiteTable getSites(WireReader& reader);

} // namespace opscope
