#include "engine/execute/carry.h"

#include <algorithm>

namespace opscope {

Carry::Carry(Planner& planner, const NodeContext& context, const PlannedBlock& body) {
    const std::span<Tensor* const> args = std::span(body.args).first(context.node.loop.carried);
    m_entry = planner.linkInputs(context, args);

    // A next value that is another carried arg has to be set aside before that arg is replaced.
    Links last;
    for (std::size_t index = 0; index < args.size(); ++index) {
        Tensor& next = *body.outputs[index];
        if (&next == args[index]) {
            continue;
        }
        if (std::ranges::find(args, &next) == args.end()) {
            last.push_back(planner.link(next, *args[index], body.isTakeable[index]));
            continue;
        }
        Tensor& aside = planner.temporary(next.type, next.place);
        m_advance.push_back(planner.link(next, aside, false));
        last.push_back(planner.link(aside, *args[index], true));
    }
    m_advance.insert(m_advance.end(), last.begin(), last.end());

    for (std::size_t index = 0; index < args.size(); ++index) {
        m_exit.push_back(planner.link(*args[index], planner.tensor(context.node.outputs[index]), true));
    }
}

} // namespace opscope
