#pragma once

#include "kernels/ir/graph.h"

#include <utility>

namespace opscope {

/// Appends typed nodes to the block that is being built.
class Builder {
public:
    explicit Builder(ValueTable& values) : m_values(&values) {}

    ValueTable& values() const { return *m_values; }
    const TensorType& type(ValueId value) const { return m_values->type(value); }
    const Shape& shape(ValueId value) const { return m_values->shape(value); }

    /// Builds a block, to which nodes go until `fill` returns the block's outputs.
    template <class Fill>
    Block block(ValueIds args, const Fill& fill) {
        Block built{std::move(args), {}, {}};
        const Redirect redirect(*this, built);
        built.outputs = fill();
        return built;
    }

    /// How many blocks are open.
    std::size_t depth() const { return m_blocks.size(); }
    /// Sends the nodes that `fill` adds to the open block at this depth, so in front of the node being built there.
    template <class Fill>
    auto atDepth(std::size_t depth, const Fill& fill) {
        const Redirect redirect(*this, *m_blocks[depth - 1]);
        return fill();
    }

    /// An op without bodies. Throws OperandError.
    ValueId op(OpCode code, ValueIds inputs, const OpAttributes& attributes, SiteId site);
    ValueId constant(const TensorType& type, std::shared_ptr<const Constant> data, SiteId site);
    /// Any node, with the types of its outputs given. Its captures are worked out here.
    ValueIds node(Node node, const std::vector<ValueInfo>& outputs);
    /// Nodes whose outputs and captures are set.
    void append(std::vector<Node> nodes);

private:
    class Redirect {
    public:
        Redirect(Builder& builder, Block& block) : m_builder(builder) { builder.m_blocks.push_back(&block); }
        ~Redirect() { m_builder.m_blocks.pop_back(); }
        Redirect(const Redirect&) = delete;
        Redirect& operator=(const Redirect&) = delete;

    private:
        Builder& m_builder;
    };

    ValueTable* m_values;
    std::vector<Block*> m_blocks;
};

} // namespace opscope
