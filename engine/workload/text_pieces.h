#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opscope {

std::string_view trimmed(std::string_view text);
/// Empty pieces too, so there is always one more than there are separators.
std::vector<std::string_view> splitAt(std::string_view text, char separator);

/// Whether the text starts with a character that can drive a terminal, which U+0080 to U+009F can too.
bool startsWithControl(std::string_view text);
/// With `standIn` in place of each of those, except for the ones in `kept`.
std::string withoutControls(std::string_view text, std::string_view standIn, std::string_view kept = {});

} // namespace opscope
