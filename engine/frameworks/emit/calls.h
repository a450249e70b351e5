#pragma once

#include "engine/frameworks/emit/script_writer.h"

namespace opscope::emit {

/// Writes the choice between a node's two bodies, and assigns the result to `names`. `branch` writes one body.
void writeBranches(ScriptWriter& writer, const Node& node, ValueId test, const Names& names,
                   const std::function<Exprs(const Block&)>& branch);

} // namespace opscope::emit
