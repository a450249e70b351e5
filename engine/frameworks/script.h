#pragma once

#include "engine/frameworks/ways.h"
#include "engine/passes/code_listing.h"

namespace opscope {

/// Where a script is to run.
struct ScriptTarget {
    std::string device = "cpu";
    /// For pipefunc's executors. 0 leaves their number to Python.
    int threads = 0;
};

/// The program as a Python module: `setup()` gives the inputs, and `run` takes them and gives the outputs. Throws
/// Unavailable, with the reason and the node, if the way cannot express the program on that device.
std::string writeScript(const Program& program, const Way& way, const ScriptTarget& target = {});

/// The script of a named way, or else of the most usual way of the framework that can express the program. Throws
/// InputError for a wrong choice, and Unavailable.
struct ChosenScript {
    const Way* way = nullptr;
    std::string text;
};
ChosenScript chooseScript(const Program& program, std::string_view choice, const ScriptTarget& target = {});

CodeListing listingOf(const Way& way, std::string script);

} // namespace opscope
