#include "engine/measure/disturbances.h"

#include "engine/measure/units.h"

#include <fmt/core.h>

namespace opscope {
namespace {

/// Shares of the time of all cores.
constexpr double kNotableLoad = 0.2;
constexpr double kNotableSteal = 0.05;
/// The system counts in ticks of 10 ms, so less than this for each core may be rounding.
constexpr double kLeastNs = 30e6;

} // namespace

std::vector<Disturbance> disturbancesBetween(const MachineState& start, const MachineState& end,
                                             std::string_view buildType) {
    const auto grown = [&](double MachineState::* field) { return end.*field - start.*field; };
    const double stolenNs = grown(&MachineState::stolenNs);
    const double allNs = grown(&MachineState::busyNs) + grown(&MachineState::idleNs) + stolenNs;
    const double othersNs = grown(&MachineState::busyNs) - grown(&MachineState::ownNs);
    const auto isNotable = [&](double ns, double share) { return ns > kLeastNs * end.cores && ns >= share * allNs; };

    std::vector<Disturbance> found;
    if (isNotable(othersNs, kNotableLoad)) {
        found.push_back({"load", fmt::format("Other programs kept {:.1f} of {} cores busy.",
                                             end.cores * othersNs / allNs, end.cores)});
    }
    if (isNotable(stolenNs, kNotableSteal)) {
        found.push_back({"steal", fmt::format("The host of this virtual machine withheld {:.0f}% of the cores' time.",
                                              100 * stolenNs / allNs)});
    }
    if (const std::string& saving = end.powerSaving.empty() ? start.powerSaving : end.powerSaving; !saving.empty()) {
        found.push_back({"power_saving", fmt::format("Power saving was on: {}.", saving)});
    }
    if (const double waitNs = grown(&MachineState::quotaWaitNs); end.thermalEvents > start.thermalEvents) {
        found.push_back({"throttling", "The processor was slowed down because it was too hot."});
    } else if (waitNs > 0) {
        found.push_back(
            {"throttling", fmt::format("A quota of processor time held the run back for {}.", formatDuration(waitNs))});
    }
    if (buildType != "Release" && buildType != "RelWithDebInfo") {
        found.push_back({"debug_build", "This build of Opscope is not optimised for speed."});
    }
    return found;
}

} // namespace opscope
