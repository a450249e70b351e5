#pragma once

#include "engine/workload/workload.h"

namespace opscope {

/// The formulas that stand for numbers in a node's attributes, such as "n * 2" in its `shape`.
std::vector<const std::string*> attributeFormulas(const DrawnNode& node);
std::vector<std::string*> attributeFormulas(DrawnNode& node);

} // namespace opscope
