#include "engine/check/lower.h"

#include "engine/check/file_sources.h"
#include "engine/check/graph_checker.h"
#include "engine/errors.h"

namespace opscope {

std::shared_ptr<const Program> lower(const Workload& workload, const Params& params) {
    std::vector<std::string> swept;
    swept.reserve(workload.sweep.size());
    for (const SweepAxis& axis : workload.sweep) {
        swept.push_back(axis.param);
    }
    GraphChecker checker(workload, params, std::move(swept), nullptr);
    auto program = std::make_shared<Program>(checker.check());
    if (!checker.problems().empty()) {
        throw InputError(checker.problems().front().node, checker.problems().front().message);
    }
    if (const std::vector<Problem> unread = unreadFiles(*program); !unread.empty()) {
        throw RunError(unread.front().node, unread.front().message);
    }
    auto checked = std::make_shared<Workload>(workload);
    checked->params = params;
    program->workload = std::move(checked);
    return program;
}

} // namespace opscope
