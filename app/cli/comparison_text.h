#pragma once

#include "engine/compare/comparison.h"

namespace opscope::cli {

enum class TextForm : std::uint8_t { Plain, Markdown };

/// Without `withOps`, only the point that changed most has its largest changes op by op.
std::string comparisonAsText(const Comparison& comparison, const SessionReader& reader, bool withOps, TextForm form);

} // namespace opscope::cli
