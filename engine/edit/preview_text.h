#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// The corner of each tensor that `opscope-cli eval` printed, in columns.
std::string previewText(std::string_view printed);

} // namespace opscope
