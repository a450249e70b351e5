#include "engine/execute/inputs.h"

#include "engine/devices/host_device.h"
#include "engine/execute/executable.h"

namespace opscope {

Inputs::Inputs(const Program& program, std::int64_t memoryCapBytes)
    : graph{program.graph.values, program.sources},
      runtime(hostDevice(), program.sites, {.memoryCapBytes = memoryCapBytes}),
      plan({graph.values, runtime}, graph.root, Dispatch::PlannedForOneCall, {}) {
    // Refuses before anything is allocated.
    const std::int64_t bytes = inputBytes(program);
    if (bytes > memoryCapBytes) {
        runtime.budget().refuse(bytes);
    }
    plan.run();
}

std::int64_t inputElements(const Program& program) {
    std::int64_t total = 0;
    for (const ValueId source : program.sources.outputs) {
        total += program.graph.values.shape(source).count();
    }
    return total;
}

std::int64_t inputBytes(const Program& program) {
    std::int64_t total = 0;
    for (const ValueId source : program.sources.outputs) {
        total += program.graph.values.type(source).bytes();
    }
    return total;
}

std::vector<OutputView> viewInputs(const Inputs& inputs) {
    std::vector<OutputView> views;
    for (const Tensor* input : inputs.plan.outputs()) {
        views.push_back({input->type, input->data, {}});
    }
    return views;
}

std::shared_ptr<const Inputs> makeInputs(const Program& program, std::int64_t memoryCapBytes) {
    return std::make_shared<const Inputs>(program, memoryCapBytes);
}

} // namespace opscope
