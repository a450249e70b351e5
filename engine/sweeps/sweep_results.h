#pragma once

#include "engine/execute/slicing.h"
#include "engine/sweeps/wire.h"

namespace opscope {

/// One output of a mapspec while it is gathered, with its iterations along a single axis.
class SweepResult {
public:
    SweepResult(Planner& planner, const Node& node, std::size_t output);

    Stacker& stacker() { return m_stacker; }

    void begin(Lane& lane, std::int64_t count);
    /// Copies one iteration's result from a message or a file.
    void read(Lane& lane, WireReader& reader, std::int64_t row);
    /// Hands the tensor to the node's output, with one axis for each index. Throws ShapeError for unequal results.
    void finish(Lane& lane, const Shape& sizes);

private:
    Tensor& m_output;
    /// Of one iteration's result, as far as it is known.
    TensorType m_type;
    Tensor& m_flat;
    Stacker m_stacker;
    Tensor m_piece;
};

/// A deque, as a Stacker cannot move.
using SweepResults = std::deque<SweepResult>;

/// The file that holds one output of one iteration.
std::string resultFile(const std::string& folder, std::size_t output, std::int64_t row);

/// Writes each output of one iteration to its file. Throws KernelError.
void storeResults(const std::string& folder, std::span<Tensor* const> outputs, std::int64_t row, WireWriter& buffer);

} // namespace opscope
