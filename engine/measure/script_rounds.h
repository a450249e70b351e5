#pragma once

#include "engine/frameworks/script_host.h"
#include "engine/frameworks/ways.h"
#include "engine/measure/round.h"

#include <functional>
#include <map>

namespace opscope {

/// Measures the rounds of points that run in Python, in one process for each framework.
class ScriptRounds {
public:
    /// Compares the outputs, and sets the result's status if they differ.
    using OutputCheck = std::function<void(std::span<const OutputView>)>;

    /// Gives the time that counts against the point's budget. Throws Error.
    double measure(const RoundRequest& request, const Program& program, const OutputCheck& check, RoundResult& result);

    /// What a round with this budget takes at most, since this stops a Python that takes longer.
    static double longestRoundNs(double budgetNs);

private:
    double measureOwnFunction(const RoundRequest& request, RoundResult& result);
    double measureWay(const Way& way, const RoundRequest& request, const Program& program, const OutputCheck& check,
                      RoundResult& result);
    ScriptHost& hostFor(const RoundRequest& request, std::string_view framework);
    void logPlacement(const RoundRequest& request, const std::string& script, RoundResult& result);

    std::map<HostSettings, std::unique_ptr<ScriptHost>> m_hosts;
};

} // namespace opscope
