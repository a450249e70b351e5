#include "engine/execute/step.h"

#include "engine/errors.h"
#include "kernels/tensor/errors.h"

namespace opscope {

void Sequence::rethrowAt(Lane& lane, SiteId site) {
    const std::string& node = lane.runtime().sites()[site].node;
    try {
        throw;
    } catch (const OperandError& error) {
        throw RunError(node, error.what());
    } catch (const KernelError& error) {
        throw RunError(node, error.what());
    } catch (const std::bad_alloc&) {
        throw Unavailable(node, "the machine has no memory left");
    }
}

void releaseAll(Lane& lane, const std::vector<Tensor*>& tensors) {
    for (Tensor* tensor : tensors) {
        const Tracer::Span span(tensor->owner.isOnlyOwner() ? lane.allocationTracer() : nullptr,
                                lane.runtime().releaseSite());
        tensor->owner.reset();
    }
}

} // namespace opscope
