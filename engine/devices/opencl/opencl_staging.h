#pragma once

#include "engine/devices/opencl/opencl_memory.h"
#include "engine/devices/opencl/opencl_trace.h"

namespace opscope::opencl {

/// What a staging queue shares with its device. Both threads may call it.
class StagingOwner {
public:
    virtual ~StagingOwner() = default;

    virtual Memory& memory() = 0;
    /// The queue on which kernels run now.
    virtual cl_command_queue queue() const = 0;
    /// Null unless tracing.
    virtual EventTrace* trace() const = 0;
    /// The engine's error for a failed call.
    virtual std::exception_ptr errorFor(const CallError& error) = 0;

    template <class Work>
    std::invoke_result_t<Work> translated(const Work& work) {
        try {
            return work();
        } catch (const CallError& error) {
            std::rethrow_exception(errorFor(error));
        }
    }
};

/// `uploads` is a second queue of the owner's context, which can be profiled.
std::unique_ptr<StagingQueue> makeStagingQueue(const Api& api, cl_context context, Owned<cl_command_queue> uploads,
                                               StagingOwner& owner);

} // namespace opscope::opencl
