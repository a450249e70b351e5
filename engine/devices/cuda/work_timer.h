#pragma once

#include "engine/devices/cuda/library_search.h"

#include <cuda.h>

namespace opscope::cuda {

class Queue;

enum class WorkKind : std::uint8_t { Queued, Captured, Graph };

/// Times a queue's work on the device, from its construction to `finish`.
class WorkTimer {
public:
    virtual ~WorkTimer() = default;

    /// Calls `queueWork`, and notes that what it queues on the stream belongs to `tag`. Two threads may call it at
    /// once, for different streams.
    virtual void time(std::int32_t tag, WorkKind kind, CUstream stream, const std::function<void()>& queueWork) = 0;
    /// The queue has to be idle.
    virtual DeviceTrace finish() = 0;
};

/// Nothing if a CUPTI is installed whose records can be read.
std::string whyNoCupti(const LibrarySearch& search, Version driver);
/// Throws Unavailable if CUPTI is missing, is of another version or is in use.
std::unique_ptr<WorkTimer> startCuptiTimer(const LibrarySearch& search, Version driver);
/// The queue has to be idle.
std::unique_ptr<WorkTimer> startEventTimer(const Queue& queue, std::string cuptiProblem);

} // namespace opscope::cuda
