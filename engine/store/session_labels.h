#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Each gives what a user typed as it is to be stored, without the space around it, or throws InputError.
std::string checkedName(std::string_view name);
std::string checkedNotes(std::string_view notes);
std::string checkedTag(std::string_view tag);

/// The tags in texts that hold them with commas or spaces between them. Throws InputError.
std::vector<std::string> splitTags(std::span<const std::string> texts);

} // namespace opscope
