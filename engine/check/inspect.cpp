#include "engine/check/inspect.h"

#include "engine/check/graph_checker.h"

namespace opscope {

Inspection inspect(const Workload& workload) {
    std::vector<std::string> names;
    names.reserve(workload.params.size());
    for (const auto& [name, value] : workload.params) {
        names.push_back(name);
    }
    Inspection inspection;
    GraphChecker checker(workload, workload.params, std::move(names), &inspection);
    checker.check();
    inspection.problems.assign(checker.problems().begin(), checker.problems().end());
    return inspection;
}

} // namespace opscope
