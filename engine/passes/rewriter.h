#pragma once

#include "engine/check/site_table.h"
#include "kernels/ir/builder.h"

namespace opscope {

/// Copies a graph node by node. A pass overrides `rewrite` for the nodes that it changes.
class Rewriter {
public:
    Rewriter(const Graph& source, SiteTable& sites);
    virtual ~Rewriter() = default;
    Rewriter(const Rewriter&) = delete;
    Rewriter& operator=(const Rewriter&) = delete;

    Graph run();

    Builder& builder() { return m_builder; }
    SiteTable& sites() const { return m_sites; }
    const Graph& source() const { return m_source; }
    const ValueTable& oldValues() const { return m_source.values; }

    /// The new value that stands for an old one.
    ValueId mapped(ValueId old) const { return m_mapping[static_cast<std::size_t>(old)]; }
    ValueIds mapped(const ValueIds& old) const;
    void bind(ValueId old, ValueId replacement) { m_mapping[static_cast<std::size_t>(old)] = replacement; }
    void bind(const ValueIds& old, const ValueIds& replacements);

    /// Adds the node as it is, with its bodies rewritten.
    void copy(const Node& node);
    std::vector<Block> copyBodies(const Node& node);
    /// Rewrites a body's nodes into the block that is being built, and gives its outputs.
    ValueIds inlineBody(const Block& body, const ValueIds& args);
    /// New values of the same types.
    ValueIds cloneValues(const ValueIds& old);
    std::vector<ValueInfo> infosOf(const ValueIds& old) const;

protected:
    virtual void rewrite(const Node& node) { copy(node); }
    virtual void rewriteNodes(const Block& block);

private:
    const Graph& m_source;
    SiteTable& m_sites;
    Graph m_result;
    Builder m_builder;
    ValueIds m_mapping;
    /// Inside a host_call or a generated kernel, where nodes are only copied.
    bool m_isClosed = false;
};

/// Binds old values anew for a while, as for a body that takes what it captures as args.
class Rebinding {
public:
    Rebinding(Rewriter& rewriter, ValueIds old, const ValueIds& replacements)
        : m_rewriter(rewriter), m_old(std::move(old)), m_before(rewriter.mapped(m_old)) {
        rewriter.bind(m_old, replacements);
    }
    ~Rebinding() { m_rewriter.bind(m_old, m_before); }
    Rebinding(const Rebinding&) = delete;
    Rebinding& operator=(const Rebinding&) = delete;

private:
    Rewriter& m_rewriter;
    ValueIds m_old;
    ValueIds m_before;
};

/// The node's op, site and attributes, on these inputs and without bodies.
Node withInputs(const Node& node, ValueIds inputs);

/// Drops the constants and helper ops that a pass made or left behind and that nothing reads.
Graph withoutUnusedHelpers(Graph graph);

} // namespace opscope
