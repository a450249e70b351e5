#include "engine/sweeps/grid.h"

namespace opscope {

Grid::Grid(const SweepDetail& sweep, const std::vector<Tensor*>& inputs) : m_sweep(sweep) {
    for (const Tensor* input : inputs) {
        m_inputs.push_back({input});
        m_shapes.push_back(&input->type.shape);
    }
}

void Grid::begin() {
    m_sizes = m_sweep.sizesOf(m_shapes);
    m_count = m_sizes.count();
    for (std::size_t position = 0; position < m_inputs.size(); ++position) {
        Input& input = m_inputs[position];
        const TensorType& type = input.whole->type;
        input.strideBytes = {};
        int axis = 0;
        for (const int index : m_sweep.inputs[position].indices) {
            input.strideBytes.at(static_cast<std::size_t>(index)) +=
                type.shape.count(++axis, type.rank()) * elementBytes(type.dtype);
        }
        input.stepBytes = input.strideBytes.at(m_sweep.indices.size() - 1);
    }
}

void Grid::shape(std::span<Tensor* const> slices) const {
    for (std::size_t input = 0; input < slices.size(); ++input) {
        slices[input]->type.shape = m_shapes[input]->from(static_cast<int>(m_sweep.inputs[input].indices.size()));
    }
}

std::int64_t Grid::seek(std::int64_t row, std::span<Tensor* const> slices) const {
    for (std::size_t input = 0; input < slices.size(); ++input) {
        slices[input]->data = m_inputs[input].whole->data;
    }
    const int last = m_sizes.rank() - 1;
    const std::int64_t ahead = m_sizes.size(last) - (row % m_sizes.size(last));
    for (int index = last; row > 0; --index) {
        const std::int64_t position = row % m_sizes.size(index);
        row /= m_sizes.size(index);
        for (std::size_t input = 0; input < slices.size(); ++input) {
            slices[input]->data = slices[input]->as<std::byte>() +
                                  (position * m_inputs[input].strideBytes[static_cast<std::size_t>(index)]);
        }
    }
    return ahead;
}

} // namespace opscope
