#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// "; did you mean 'row'?" if a candidate is close to the word, else nothing.
std::string didYouMean(std::string_view word, const std::vector<std::string_view>& candidates);

} // namespace opscope
