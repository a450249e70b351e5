#include "engine/findings/finding.h"

#include "engine/edit/edits.h"
#include "engine/edit/paths.h"

#include <array>

namespace opscope {
namespace {

struct CauseInfo {
    std::string_view name;
    std::string_view title;
};

/// In the order of the enum.
constexpr std::array<CauseInfo, 17> kCauses{{
    {"dispatch", "Dispatching ops"},
    {"graph_building", "Building the graph"},
    {"compile", "Compiling"},
    {"launch", "Launching kernels"},
    {"sync", "Waiting for read-backs"},
    {"transfer", "Copying data"},
    {"host_call", "A call on the host"},
    {"placement", "Fell back to the host"},
    {"vectorize_fallback", "Not vectorized"},
    {"memory", "Memory"},
    {"too_small", "Too little work"},
    {"bottleneck", "A slow stage"},
    {"lock", "A lock"},
    {"ordering", "Waiting to keep the order"},
    {"executor", "Handing out tasks"},
    {"storage", "Storing results"},
    {"noise", "Noise"},
}};

} // namespace

std::string_view causeName(Cause cause) {
    return kCauses.at(static_cast<std::size_t>(cause)).name;
}

std::string_view causeTitle(Cause cause) {
    return kCauses.at(static_cast<std::size_t>(cause)).title;
}

void applyEdits(const Remedy& remedy, Workload& workload) {
    for (const NodeEdit& edit : remedy.edits) {
        if (edit.key == "op") {
            nodeAt(workload, edit.node).op = std::get<std::string>(edit.value);
        } else {
            setAttribute(workload, edit.node, edit.key, edit.value);
        }
    }
}

Point pointAfter(const Remedy& remedy, const Point& before) {
    return {.strategy = remedy.strategy.empty() ? before.strategy : remedy.strategy,
            .device = remedy.device.empty() ? before.device : remedy.device,
            .threads = remedy.threads == 0 ? before.threads : remedy.threads,
            .data = remedy.data.empty() ? before.data : remedy.data,
            .params = before.params};
}

} // namespace opscope
