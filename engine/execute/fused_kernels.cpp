#include "engine/execute/fused_kernels.h"

#include "kernels/ops/op_table.h"

namespace opscope {
namespace {

bool callsMaths(const Node& node, const ValueTable& values) {
    const OpDef& op = opDef(node.op);
    return op.kind == OpKind::Pointwise && op.cost >= opDef(OpCode::Exp).cost &&
           isFloat(values.type(node.outputs[0]).dtype);
}

} // namespace

FusedKernels::FusedKernels(const Graph& graph) {
    const Dialect& dialect = hostDialect();
    std::string source = kernelPrelude(dialect);
    MathsUse maths = MathsUse::None;
    forEachNode(graph.root, [&](const Node& node) {
        if (node.op == OpCode::Fused && node.place == Place::Host) {
            GeneratedKernel kernel = generateKernel(node, graph.values, dialect, "kernel" + std::to_string(count()));
            source += kernel.source;
            if (containsNode(node, [&](const Node& inner) { return callsMaths(inner, graph.values); })) {
                maths = MathsUse::Some;
            }
            m_kernels[&node].generated = std::move(kernel);
        }
    });
    if (m_kernels.empty()) {
        return;
    }
    m_module = compileForHost(source, maths);
    for (auto& [node, kernel] : m_kernels) {
        kernel.entry = m_module->entry(kernel.generated.name);
    }
}

} // namespace opscope
