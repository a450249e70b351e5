#include "engine/check/inspect.h"

#include "engine/check/file_sources.h"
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
    inspection.problems = unreadFiles(checker.check());
    inspection.problems.insert(inspection.problems.begin(), checker.problems().begin(), checker.problems().end());
    return inspection;
}

} // namespace opscope
