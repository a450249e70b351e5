#pragma once

#include "engine/edit/names.h"

#include <string_view>

namespace opscope {

struct OpDef;

/// A node with a fresh id, its required attributes and bodies that work once it is wired. Its names go into `taken`.
DrawnNode starterNode(const Workload& workload, const OpDef& op, NameSet& taken);
/// Has a data.flat_map or data.interleave read the files of `pattern`, if its body is still the one it started with.
void startReading(const Workload& workload, DrawnNode& stage, std::string_view pattern, NameSet& taken);

} // namespace opscope
