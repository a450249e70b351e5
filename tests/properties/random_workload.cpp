#include "tests/properties/random_workload.h"

#include "tests/properties/draft.h"

namespace opscope::test {

void addRandomNodes(Draft& draft, int count) {
    constexpr std::array kControlPercentByDepth{40, 28, 18, 0};
    for (int i = 0; i < count; ++i) {
        if (draft.mayNest() && draft.chance(kControlPercentByDepth.at(static_cast<std::size_t>(draft.depth())))) {
            addControl(draft);
        } else {
            addTensorOp(draft);
        }
    }
}

Workload randomWorkload(std::uint64_t seed) {
    Draft draft(seed);
    for (int source = draft.between(1, 2); source > 0; --source) {
        draft.offer(draft.source(draft.randomDType(), draft.randomSizes(draft.between(1, 3))));
    }
    addRandomNodes(draft, draft.between(2, 9));
    return draft.finish();
}

} // namespace opscope::test
