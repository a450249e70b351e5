#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// What --version prints: the program and its version on the first line, then its commit and its back ends.
std::string versionText(std::string_view program);

} // namespace opscope
