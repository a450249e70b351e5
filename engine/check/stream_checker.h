#pragma once

#include "engine/check/checked_stream.h"
#include "engine/check/control_checker.h"

namespace opscope {

/// Checks a node that gives a stream. Only the tensors that it needs go to the block that is being built.
StreamRef checkStage(GraphChecker& checker, const ControlNode& node);

/// Checks data.collect and adds it to the block that is being built.
ValueIds checkCollect(GraphChecker& checker, const ControlNode& node);

/// The first input of a stage or a sink. Throws OperandError if that is no stream.
StreamRef inputStream(const OpChecker& ops, const ControlNode& node);

} // namespace opscope
