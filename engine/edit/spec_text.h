#pragma once

#include <string>
#include <string_view>

// Edits to the text of a mapspec's `spec`. They keep its spacing, and put up with one that is half typed.

namespace opscope {

/// With one more name on the left, under a new index that the right side gains too. `label` starts a right side.
std::string specWithName(std::string_view spec, std::string_view name, std::string_view label);
/// The right side's label is replaced if it is `label`.
std::string specWithLabel(std::string_view spec, std::string_view label, std::string_view newLabel);

} // namespace opscope
