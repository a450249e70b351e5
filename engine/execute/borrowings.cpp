#include "engine/execute/borrowings.h"

#include "engine/execute/planner.h"

namespace opscope {

void Borrowings::add(Planner& outer, Planner& own, std::span<const ValueId> values) {
    for (const ValueId value : values) {
        m_tensors.emplace_back(&outer.tensor(value), &own.tensor(value));
    }
}

void Borrowings::refresh() const {
    for (const auto& [outer, own] : m_tensors) {
        *own = {outer->data, {}, outer->type, outer->rowStarts, outer->place};
    }
}

} // namespace opscope
