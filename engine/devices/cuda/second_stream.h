#pragma once

#include "engine/devices/cuda/queue.h"

namespace opscope::cuda {

/// Uploads on a non-blocking stream of its own, which a copy engine can serve while the queue's kernels run.
std::unique_ptr<StagingQueue> openSecondStream(std::shared_ptr<Queue> queue);

} // namespace opscope::cuda
