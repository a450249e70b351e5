#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opscope::fuzz {

/// A reader of users' input. Anything but a result or an Error is a fault.
struct Parser {
    std::string_view name;
    void (*read)(std::string_view bytes);
    /// Sound inputs. Some are read from the project's root, which has to be the working folder.
    std::vector<std::string> (*seeds)();

    /// False if it refuses the input.
    bool accepts(std::string_view bytes) const;
};

std::span<const Parser> parsers();

std::vector<std::string> workloadSeeds();
std::vector<std::string> expressionSeeds();
std::vector<std::string> mapSpecSeeds();
std::vector<std::string> csvSeeds();
std::vector<std::string> tfRecordSeeds();
std::vector<std::string> npySeeds();
std::vector<std::string> traceSeeds();

} // namespace opscope::fuzz
