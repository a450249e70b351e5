#include "engine/passes/passes.h"
#include "engine/passes/rewriter.h"

namespace opscope {
namespace {

class CallInliner final : public Rewriter {
public:
    using Rewriter::Rewriter;

private:
    void rewrite(const Node& node) override {
        if (node.op == OpCode::Call) {
            bind(node.outputs, inlineBody(node.bodies[0], mapped(node.inputs)));
        } else {
            copy(node);
        }
    }
};

} // namespace

Graph inlineCalls(const Graph& graph, SiteTable& sites) {
    return CallInliner(graph, sites).run();
}

} // namespace opscope
