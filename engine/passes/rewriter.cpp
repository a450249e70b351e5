#include "engine/passes/rewriter.h"

#include "kernels/ops/op_table.h"

namespace opscope {

Rewriter::Rewriter(const Graph& source, SiteTable& sites)
    : m_source(source), m_sites(sites), m_result{source.values.successor(), {}}, m_builder(m_result.values),
      m_mapping(source.values.size()) {}

Graph Rewriter::run() {
    const ValueIds args = cloneValues(m_source.root.args);
    m_result.root = m_builder.block(args, [&] { return inlineBody(m_source.root, args); });
    return std::move(m_result);
}

ValueIds Rewriter::mapped(const ValueIds& old) const {
    ValueIds replacements;
    replacements.reserve(old.size());
    for (const ValueId value : old) {
        replacements.push_back(mapped(value));
    }
    return replacements;
}

void Rewriter::bind(const ValueIds& old, const ValueIds& replacements) {
    for (std::size_t index = 0; index < old.size(); ++index) {
        bind(old[index], replacements[index]);
    }
}

void Rewriter::copy(const Node& node) {
    Node copied = withInputs(node, mapped(node.inputs));
    copied.bodies = copyBodies(node);
    bind(node.outputs, m_builder.node(std::move(copied), infosOf(node.outputs)));
}

std::vector<Block> Rewriter::copyBodies(const Node& node) {
    std::vector<Block> bodies;
    const bool wasClosed = m_isClosed;
    m_isClosed = wasClosed || node.op == OpCode::HostCall || node.op == OpCode::Fused;
    for (const Block& body : node.bodies) {
        const bool sharesArgs = !bodies.empty() && body.args == node.bodies.front().args;
        const ValueIds args = sharesArgs ? bodies.front().args : cloneValues(body.args);
        bodies.push_back(m_builder.block(args, [&] { return inlineBody(body, args); }));
    }
    m_isClosed = wasClosed;
    return bodies;
}

ValueIds Rewriter::inlineBody(const Block& body, const ValueIds& args) {
    bind(body.args, args);
    if (m_isClosed) {
        for (const Node& node : body.nodes) {
            copy(node);
        }
    } else {
        rewriteNodes(body);
    }
    return mapped(body.outputs);
}

void Rewriter::rewriteNodes(const Block& block) {
    for (const Node& node : block.nodes) {
        rewrite(node);
    }
}

ValueIds Rewriter::cloneValues(const ValueIds& old) {
    ValueIds clones;
    clones.reserve(old.size());
    for (const ValueId value : old) {
        clones.push_back(m_result.values.add(oldValues()[value]));
    }
    return clones;
}

std::vector<ValueInfo> Rewriter::infosOf(const ValueIds& old) const {
    std::vector<ValueInfo> infos;
    infos.reserve(old.size());
    for (const ValueId value : old) {
        infos.push_back(oldValues()[value]);
    }
    return infos;
}

Node withInputs(const Node& node, ValueIds inputs) {
    return {node.op, node.site, std::move(inputs), {},          node.attributes, node.loop,
            {},      {},        node.constant,     Place::Host, node.detail};
}

Graph withoutUnusedHelpers(Graph graph) {
    removeUnusedNodes(graph.root, [](const Node& node) {
        const OpDef& op = opDef(node.op);
        const bool isHelperView = op.kind == OpKind::View && !op.isDrawable() && op.code != OpCode::Dense;
        return isHelperView || op.code == OpCode::Const || op.code == OpCode::Expand || op.code == OpCode::Copy;
    });
    return graph;
}

} // namespace opscope
