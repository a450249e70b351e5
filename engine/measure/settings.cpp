#include "engine/measure/settings.h"

#include "engine/platform/system_info.h"

namespace opscope {

std::int64_t defaultMemoryCapBytes() {
    return usableMemoryBytes() / 2;
}

JsonObject describeSettings(const RunSettings& settings) {
    JsonList names;
    for (const Strategy strategy : settings.strategies) {
        names.emplace_back(std::string(strategyName(strategy)));
    }
    JsonList threads;
    for (const int count : settings.threads) {
        threads.emplace_back(std::int64_t{count});
    }
    return {
        {"strategies", names},
        {"devices", JsonList(settings.devices.begin(), settings.devices.end())},
        {"threads", threads},
        {"data", JsonList(settings.dataModes.begin(), settings.dataModes.end())},
        {"budget_ns", settings.budgetNs},
        {"rounds", std::int64_t{settings.rounds}},
        {"max_rounds", std::int64_t{settings.maxRounds}},
        {"precision", settings.precision},
        {"memory_cap_bytes", settings.memoryCapBytes},
        {"check", settings.checksOutputs},
        {"strict_placement", settings.isPlacementStrict},
        {"timeline_events", std::int64_t{settings.timelineEvents}},
    };
}

} // namespace opscope
