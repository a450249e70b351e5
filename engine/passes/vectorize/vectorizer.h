#pragma once

#include "engine/passes/rewriter.h"
#include "engine/passes/vectorize/batch.h"

namespace opscope {

/// Rewrites the body of each map for all its slices at once. A node that cannot be rewritten runs in a loop over the
/// slices; if its results could differ in shape, the whole map stays a loop.
class Vectorizer final : public Rewriter {
public:
    Vectorizer(const Graph& graph, SiteTable& sites) : Rewriter(graph, sites), m_batch(builder(), sites) {}

private:
    void rewrite(const Node& node) override;

    /// Keeps what `build` adds only if it gets to its end. Throws NotBatchable.
    template <class Build>
    void tentatively(const Node& node, const Build& build);
    void batchNode(const Node& node);
    void copyUnbatched(const Node& node);
    void loopOverSlices(const Node& node);
    /// The old operands of a node whose new values are batched, each once.
    ValueIds batchedAmong(const ValueIds& old) const;

    void outerMap(const Node& map);
    void chunkedMap(const Node& map);
    void inlineMap(const Node& map);
    ValueIds expandedOutputs(const Block& body, const ValueIds& args, SiteId site);

    // In vectorize_control.cpp.
    void whileLoop(const Node& loop);
    void scan(const Node& loop);
    void cond(const Node& branch);
    bool tryLockstepLoop(const Node& loop, const ValueIds& slicedInputs, const ValueIds& sliceArgs);
    std::vector<Block> lockstepBodies(const Node& loop, const ValueIds& sliceArgs, std::vector<bool>& isBatched);
    void addLockstepLoop(const Node& loop, Node batched);
    void divergent(const Node& node, OpCode batchedOp);

    BatchBuilder m_batch;
};

} // namespace opscope
