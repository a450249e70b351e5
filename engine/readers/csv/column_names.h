#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// A header's cells as UTF-8, without padding or doubled quotes. What is not UTF-8 is taken for Latin-1.
std::vector<std::string> toColumnNames(std::span<const std::string_view> cells);

/// The positions of the names that equal `wanted`, or failing that, of those that differ only in case and spacing.
std::vector<std::size_t> findColumn(std::span<const std::string> names, std::string_view wanted);

} // namespace opscope
