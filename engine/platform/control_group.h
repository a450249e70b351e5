#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace opscope {

/// The folder of this process's control group: of version 2, or of version 1 for a `controller` such as "memory".
/// `root` stands for "/", above proc and sys.
std::filesystem::path controlGroupFolder(const std::filesystem::path& root, std::string_view controller = {});

/// The least limit of that group and those above it, as a container, Slurm or systemd sets them.
std::optional<std::int64_t> memoryLimitBytes(const std::filesystem::path& root = "/");

} // namespace opscope
