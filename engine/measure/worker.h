#pragma once

#include "engine/measure/round.h"

#include <functional>
#include <memory>

namespace opscope {

/// Measures rounds of one workload, one after another.
class Worker {
public:
    Worker() = default;
    virtual ~Worker() = default;
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// What goes wrong with the point is in the result's status. A worker that can be stopped is, after `limitNs`.
    virtual RoundResult measure(const RoundRequest& request, double limitNs) = 0;
    /// After its last round.
    virtual void finish() {}
    /// False once it has crashed, been stopped or lost its device.
    virtual bool isUsable() const = 0;
    /// Whether something outside the run ended it, such as a user or a lack of memory.
    virtual bool wasKilled() const { return false; }
};

using WorkerFactory = std::function<std::unique_ptr<Worker>()>;

} // namespace opscope
