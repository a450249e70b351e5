#pragma once

#include "engine/frameworks/emit/script_writer.h"

namespace opscope::emit {

/// Names the first args of the node's last body, and gives them the values of its first inputs.
Names startCarried(ScriptWriter& writer, const Node& node);
/// After the loop, those names are the node's first outputs.
void endCarried(ScriptWriter& writer, const Node& node, const Names& carried);
void assign(ScriptWriter& writer, const Names& names, const Exprs& values);

/// A function of the carried values as one argument, and of the body's other args as another. `finish` makes its
/// result of the body's outputs.
Function stepOnTuples(ScriptWriter& writer, const Node& node, const Context& context,
                      const std::function<Expr(const Exprs&)>& finish);

} // namespace opscope::emit
