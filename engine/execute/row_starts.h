#pragma once

#include "engine/execute/tensor.h"

namespace opscope {

/// The row starts of one ragged result, in memory that its next run uses again.
class RowStarts {
public:
    /// Gives the tensor an empty list, to be filled.
    std::vector<std::int64_t>& renewFor(Tensor& tensor) {
        tensor.rowStarts.reset();
        // A tensor that the last result was passed on to lets go of its list only when it gets the next.
        std::swap(m_list, m_other);
        if (m_list.use_count() != 1) {
            m_list = std::make_shared<std::vector<std::int64_t>>();
        }
        m_list->clear();
        tensor.rowStarts = m_list;
        return *m_list;
    }

private:
    std::shared_ptr<std::vector<std::int64_t>> m_list;
    std::shared_ptr<std::vector<std::int64_t>> m_other;
};

} // namespace opscope
