#pragma once

#include "engine/execute/tensor.h"
#include "engine/sweeps/sweep_detail.h"

#include <algorithm>

namespace opscope {

/// The iterations of one task, numbered in the row-major order of the spec's right side.
struct Task {
    std::int64_t first = 0;
    std::int64_t last = 0;
};

/// All combinations of a mapspec's indices, and where each finds its slices.
class Grid {
public:
    Grid(const SweepDetail& sweep, const std::vector<Tensor*>& inputs);

    /// Takes up the inputs' present shapes. Throws ShapeError.
    void begin();

    const Shape& sizes() const { return m_sizes; }
    std::int64_t count() const { return m_count; }
    std::int64_t taskCount() const { return m_count == 0 ? 0 : ((m_count - 1) / m_sweep.chunk) + 1; }
    Task task(std::int64_t number) const {
        const std::int64_t first = number * m_sweep.chunk;
        return {first, first + std::min(m_sweep.chunk, m_count - first)};
    }

    /// Gives a body's args the shapes of the slices.
    void shape(std::span<Tensor* const> slices) const;

    /// Points the args at the slices of each iteration in turn, and calls `visit` with its number.
    template <class Visitor>
    void forEach(Task task, std::span<Tensor* const> slices, const Visitor& visit) const {
        for (std::int64_t row = task.first; row < task.last;) {
            const std::int64_t last = std::min(task.last, row + seek(row, slices));
            for (visit(row++); row < last; visit(row++)) {
                for (std::size_t input = 0; input < slices.size(); ++input) {
                    slices[input]->data = slices[input]->as<std::byte>() + m_inputs[input].stepBytes;
                }
            }
        }
    }

private:
    struct Input {
        const Tensor* whole = nullptr;
        /// By index.
        std::array<std::int64_t, kMaxUserRank> strideBytes{};
        /// That of the last index.
        std::int64_t stepBytes = 0;
    };

    /// Gives how many iterations from here on differ only in the last index.
    std::int64_t seek(std::int64_t row, std::span<Tensor* const> slices) const;

    const SweepDetail& m_sweep;
    std::vector<Input> m_inputs;
    std::vector<const Shape*> m_shapes;
    Shape m_sizes;
    std::int64_t m_count = 0;
};

} // namespace opscope
