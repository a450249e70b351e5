#include "engine/measure/profile_times.h"

#include <algorithm>

namespace opscope {
namespace {

bool haveSameRows(const PipelineProfile& a, const PipelineProfile& b) {
    return std::ranges::equal(a.stages, b.stages, {}, &StageProfile::node, &StageProfile::node) &&
           std::ranges::equal(a.functions, b.functions, {}, &FunctionProfile::node, &FunctionProfile::node);
}

/// Which lane gets which element changes from call to call, so one call's split is applied to the combined time.
void splitAmongShares(StageProfile& stage) {
    double sumNs = 0;
    for (const StageShare& share : stage.shares) {
        sumNs += std::max(share.ownNs, 0.0);
    }
    for (StageShare& share : stage.shares) {
        share.ownNs = sumNs > 0 ? stage.ownNs * std::max(share.ownNs, 0.0) / sumNs : 0;
    }
}

} // namespace

PipelineProfile combineProfiles(std::span<const PipelineProfile* const> profiles,
                                const std::function<double(std::vector<double>)>& combine) {
    PipelineProfile result = *profiles.front();
    const auto combined = [&](auto rows, std::size_t row, auto field) {
        std::vector<double> values;
        for (const PipelineProfile* profile : profiles) {
            if (haveSameRows(*profile, result)) {
                values.push_back((profile->*rows)[row].*field);
            }
        }
        return std::max(combine(std::move(values)), 0.0);
    };
    for (std::size_t row = 0; row < result.stages.size(); ++row) {
        for (const auto field :
             {&StageProfile::ownNs, &StageProfile::starvedNs, &StageProfile::blockedNs, &StageProfile::queueFill}) {
            result.stages[row].*field = combined(&PipelineProfile::stages, row, field);
        }
        splitAmongShares(result.stages[row]);
    }
    for (std::size_t row = 0; row < result.functions.size(); ++row) {
        for (const auto field : {&FunctionProfile::wallNs, &FunctionProfile::overheadNs, &FunctionProfile::cpuNs}) {
            result.functions[row].*field = combined(&PipelineProfile::functions, row, field);
        }
    }
    return result;
}

} // namespace opscope
