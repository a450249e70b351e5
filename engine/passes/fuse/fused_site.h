#pragma once

#include "engine/check/site_table.h"

#include <span>

namespace opscope {

/// Past this many elements in one tensor, library kernels on several threads beat one thread in a generated kernel.
inline constexpr std::int64_t kSmallTensorElements = 16384;
/// An empty axis counts as 1, since a kernel still loops over the others.
bool isSmallTensor(const Shape& shape);

/// The site of a kernel made of these nodes. Its time goes to the drawn node of `owner`, and each member says so.
SiteId addFusedSite(SiteTable& sites, SiteId owner, std::span<const Node* const> members);

/// Whether generated code holds this constant's value. It takes every other one as an argument.
bool isBakedIn(const Node& constant, const ValueTable& values);

} // namespace opscope
