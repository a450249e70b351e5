#pragma once

#include <span>
#include <string_view>

namespace opscope {

/// A text file from resources/.
struct Resource {
    /// Such as "examples/square.json".
    std::string_view path;
    std::string_view text;
};

/// In the order of their paths.
std::span<const Resource> builtInResources();

struct BuildInfo {
    std::string_view version;
    std::string_view compiler;
    /// "Release" or "Debug".
    std::string_view type;
};

BuildInfo buildInfo();

} // namespace opscope
