#include "engine/sweeps/sweep_results.h"

#include "engine/platform/scratch_folder.h"
#include "kernels/ops/shape_rules.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

namespace opscope {
namespace {

TensorType typeOfOneResult(const Planner& planner, const Node& node, std::size_t output) {
    const TensorType& whole = planner.values().type(node.outputs[output]);
    const int ownRank = planner.values().type(node.bodies[0].outputs[output]).rank();
    return {whole.dtype, whole.shape.from(whole.rank() - ownRank)};
}

} // namespace

SweepResult::SweepResult(Planner& planner, const Node& node, std::size_t output)
    : m_output(planner.tensor(node.outputs[output])), m_type(typeOfOneResult(planner, node, output)),
      m_flat(planner.temporary({m_type.dtype, m_type.shape.withLeading(Dim::unknown())}, m_output.place)),
      m_stacker(m_flat, {m_flat.type}, node.site), m_piece{.type = m_type} {}

void SweepResult::begin(Lane& lane, std::int64_t count) {
    m_flat.owner = std::move(m_output.owner);
    m_stacker.begin(lane, count);
}

void SweepResult::read(Lane& lane, WireReader& reader, std::int64_t row) {
    reader.lendTensor(m_piece);
    const auto* from = m_piece.as<std::byte>();
    const std::int64_t bytes = m_piece.type.bytes();
    if (!m_type.shape.isKnown()) {
        lane.provide(m_piece, bytes);
        m_stacker.put(lane, m_piece, row);
        m_piece.owner.reset();
    } else if (sameShape(m_piece.type.shape, m_type.shape)) {
        m_stacker.place(m_piece, row);
    } else {
        throw KernelError("a stored or sent result is damaged");
    }
    std::copy_n(from, bytes, m_piece.as<std::byte>());
}

void SweepResult::finish(Lane& lane, const Shape& sizes) {
    m_stacker.finish(lane);
    m_output.type.shape = Shape(sizes).append(m_flat.type.shape.from(1));
    checkElementCount(m_output.type.shape);
    m_output.data = m_flat.data;
    m_output.owner = std::move(m_flat.owner);
}

std::string resultFile(const std::string& folder, std::size_t output, std::int64_t row) {
    return fmt::format("{}/{}.{}", folder, row, output);
}

void storeResults(const std::string& folder, std::span<Tensor* const> outputs, std::int64_t row, WireWriter& buffer) {
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        buffer.clear();
        buffer.putTensor(*outputs[output]);
        if (const std::error_code error = writeNewFile(resultFile(folder, output, row), buffer.bytes())) {
            throw KernelError(fmt::format("cannot store a result in '{}': {}; set TMPDIR to a folder with room, or "
                                          "use the storage memory",
                                          folder, error.message()));
        }
    }
}

} // namespace opscope
