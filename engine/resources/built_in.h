#pragma once

#include <span>
#include <string_view>

namespace opscope {

/// A file from resources/.
struct Resource {
    /// Such as "examples/square.json".
    std::string_view path;
    /// Its bytes, which under "examples/data/" and "recorded/" need not be text.
    std::string_view text;
};

/// Those of one folder are in the order of their paths.
std::span<const Resource> builtInResources();

struct BuildInfo {
    std::string_view version;
    std::string_view compiler;
    /// CMake's, such as "Release".
    std::string_view type;
};

BuildInfo buildInfo();

} // namespace opscope
