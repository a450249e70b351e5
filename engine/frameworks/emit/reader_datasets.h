#pragma once

#include "engine/frameworks/emit/script_writer.h"

namespace opscope::emit {

/// The tf.data dataset of a reader node, whose file is one of `candidates`.
Expr readerDataset(ScriptWriter& writer, const Node& node, const Expr& path, const Names& candidates);

} // namespace opscope::emit
