#pragma once

#include "engine/workload/workload.h"

namespace opscope {

struct Inspection;

struct Completion {
    /// A function's ends with its opening bracket, and a keyword's with its equals sign.
    std::string text;
    /// Its type, its value or its operands.
    std::string detail;
};

/// The part of a name that stands before the cursor.
std::string_view wordAtEnd(std::string_view beforeCursor);
/// What could finish that word in the node's formula: keywords of the call round it, the names in sight from the
/// nearest on, then functions.
std::vector<Completion> completionsFor(const Workload& workload, const Inspection& inspection, const std::string& path,
                                       std::string_view beforeCursor);

} // namespace opscope
