#pragma once

#include "engine/workload/source_text.h"

#include <optional>
#include <string_view>

namespace opscope {

class Error;

/// Where a node starts in the text of a workload, which must be JSON. Nothing if there is no such node.
std::optional<TextPosition> placeOfNode(std::string_view text, std::string_view path);
/// The line and column that an error of parseWorkload() names.
std::optional<TextPosition> placeOfError(const Error& error);

} // namespace opscope
