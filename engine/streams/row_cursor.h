#pragma once

#include "engine/execute/slicing.h"

namespace opscope {

/// Steps through the slices of tensors that have one size on axis 0.
class RowCursor {
public:
    RowCursor(std::vector<Tensor*> wholes, const std::vector<Tensor*>& slices) : m_wholes(std::move(wholes)) {
        for (std::size_t index = 0; index < slices.size(); ++index) {
            m_slicers.emplace_back(*m_wholes[index], *slices[index]);
        }
    }

    /// Takes up the tensors' present shapes. Throws ShapeError.
    void begin() {
        m_row = 0;
        m_count = commonRowCount(m_wholes);
        for (Slicer& slicer : m_slicers) {
            slicer.begin(false);
        }
    }

    void clear() { m_count = 0; }

    bool next() {
        if (m_row >= m_count) {
            return false;
        }
        for (const Slicer& slicer : m_slicers) {
            slicer.select(m_row);
        }
        ++m_row;
        return true;
    }

private:
    std::vector<Tensor*> m_wholes;
    std::vector<Slicer> m_slicers;
    std::int64_t m_row = 0;
    std::int64_t m_count = 0;
};

} // namespace opscope
