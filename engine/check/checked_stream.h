#pragma once

#include "engine/check/scope.h"
#include "kernels/ir/builder.h"

namespace opscope {

struct StreamPart {
    TensorType type;
    bool isPath = false;
};

using StreamParts = std::vector<StreamPart>;

/// A stage that has been checked. It is in no block until a consumer takes a copy of it.
struct CheckedStream {
    /// Its inputs are only its own tensors, and it has no outputs.
    Node stage;
    StreamParts parts;
    /// Null for a source.
    StreamRef input;
    /// Of a copy, with those in bodies.
    std::size_t stageCount = 1;
    std::size_t nodeCount = 1;
};

/// Throws OperandError if the stream is too large.
StreamRef makeStream(Node stage, StreamParts parts, StreamRef input);

/// Adds a copy of the stream's stages to the block that is being built, and gives the parts of the last.
ValueIds addStages(Builder& builder, const CheckedStream& stream);

/// New values for one element, as a body takes it. They are added to `args`.
Operands elementArgs(ValueTable& values, const StreamParts& parts, ValueIds& args);

} // namespace opscope
