#include "engine/execute/planned_op.h"

namespace opscope {

void provideOutput(Lane& lane, Tensor& output, std::int64_t bytes, const std::vector<Tensor*>& donors) {
    for (Tensor* donor : donors) {
        if (donor->owner.isOnlyOwner() && sameShape(donor->type.shape, output.type.shape)) {
            output.data = donor->data;
            output.owner = std::move(donor->owner);
            return;
        }
    }
    lane.provide(output, bytes);
}

} // namespace opscope
