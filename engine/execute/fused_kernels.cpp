#include "engine/execute/fused_kernels.h"

namespace opscope {

FusedKernels::FusedKernels(const Graph& graph) {
    const Dialect& dialect = hostDialect();
    std::string source = kernelPrelude(dialect);
    forEachNode(graph.root, [&](const Node& node) {
        if (node.op == OpCode::Fused && node.place == Place::Host) {
            GeneratedKernel kernel = generateKernel(node, graph.values, dialect, "kernel" + std::to_string(count()));
            source += kernel.source;
            m_kernels[&node].generated = std::move(kernel);
        }
    });
    if (m_kernels.empty()) {
        return;
    }
    m_module = compileForHost(source);
    for (auto& [node, kernel] : m_kernels) {
        kernel.entry = m_module->entry(kernel.generated.name);
    }
}

} // namespace opscope
