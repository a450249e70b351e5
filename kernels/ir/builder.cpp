#include "kernels/ir/builder.h"

#include "kernels/ops/op_table.h"

#include <algorithm>
#include <iterator>

namespace opscope {

ValueId Builder::op(OpCode code, ValueIds inputs, const OpAttributes& attributes, SiteId site) {
    std::vector<const TensorType*> types;
    types.reserve(inputs.size());
    for (const ValueId input : inputs) {
        types.push_back(&type(input));
    }
    const ValueId output = m_values->add({inferType(opDef(code), attributes, types)});
    m_blocks.back()->nodes.push_back({code, site, std::move(inputs), {output}, attributes});
    return output;
}

ValueId Builder::constant(const TensorType& type, std::shared_ptr<const Constant> data, SiteId site) {
    const ValueId output = m_values->add({type});
    m_blocks.back()->nodes.push_back(
        {.op = OpCode::Const, .site = site, .outputs = {output}, .constant = std::move(data)});
    return output;
}

ValueIds Builder::node(Node node, const std::vector<ValueInfo>& outputs) {
    node.outputs.clear();
    for (const ValueInfo& output : outputs) {
        node.outputs.push_back(m_values->add(output));
    }
    node.captures = freeValues(node.bodies);
    return m_blocks.back()->nodes.emplace_back(std::move(node)).outputs;
}

void Builder::append(std::vector<Node> nodes) {
    std::ranges::move(nodes, std::back_inserter(m_blocks.back()->nodes));
}

} // namespace opscope
