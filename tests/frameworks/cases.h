#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace opscope {

inline const std::filesystem::path kCasesFolder = "tests/cases";

/// Those that give values, such as "maps/affine".
inline std::set<std::string> valueCases() {
    std::set<std::string> names;
    for (const char* group : {"maps", "loops", "streams"}) {
        for (const std::filesystem::path& path : std::filesystem::directory_iterator(kCasesFolder / group)) {
            if (path.extension() == ".expected") {
                names.insert(group / path.stem());
            }
        }
    }
    return names;
}

} // namespace opscope
