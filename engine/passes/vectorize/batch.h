#pragma once

#include "engine/check/site_table.h"
#include "kernels/ir/builder.h"

#include <stdexcept>
#include <unordered_map>

namespace opscope {

/// Says why a node cannot run on all slices at once.
class NotBatchable : public std::runtime_error {
public:
    NotBatchable(SiteId site, const std::string& reason) : std::runtime_error(reason), m_site(site) {}

    SiteId site() const { return m_site; }

private:
    SiteId m_site;
};

/// The maps that are being vectorized round the present node: one leading axis for each, outermost first.
struct Batch {
    Shape shape;
    /// An empty tensor of the shape [shape..., 0], which carries these sizes at run time.
    ValueId extent{};
    /// For the loops over slices that remain.
    std::int64_t parallel = 1;

    int rank() const { return shape.rank(); }
};

/// Builds ops on batched values. A value's level is the number of batch axes that it has in front: 0 if all slices
/// share it, and at most the batch's rank. Each such axis has the batch's size, or 1 where the value does not vary.
class BatchBuilder {
public:
    BatchBuilder(Builder& builder, SiteTable& sites) : m_builder(builder), m_sites(sites) {}

    /// Makes a batch the present one while it lives.
    class Entered {
    public:
        Entered(BatchBuilder& owner, const Batch& batch)
            : m_owner(owner), m_outer(std::exchange(owner.m_batch, batch)) {}
        ~Entered() { m_owner.m_batch = m_outer; }
        Entered(const Entered&) = delete;
        Entered& operator=(const Entered&) = delete;

    private:
        BatchBuilder& m_owner;
        Batch m_outer;
    };

    const Batch& batch() const { return m_batch; }
    /// The present batch with one more axis, of a known size.
    Batch extended(Dim count, SiteId site);
    /// The batch of the rows of one tensor.
    Batch overRows(ValueId tensor, std::int64_t parallel, SiteId site);

    int level(ValueId value) const;
    ValueId atLevel(ValueId value, int level);
    /// The same tensor at another level, as when it enters or leaves a map. It has to be another value, since
    /// whatever else reads the tensor still sees it at the old level.
    ValueId relevel(ValueId value, int level, SiteId site);
    int sliceRank(ValueId value) const { return m_builder.type(value).rank() - level(value); }
    /// The type of a value that has all the batch's axes in front of a slice's.
    TensorType batched(const TensorType& slice) const;

    ValueId op(OpCode code, ValueIds inputs, const OpAttributes& attributes, SiteId site, int level);
    /// An op that vectorizing adds, which is charged to `site` under its own name.
    ValueId helper(OpCode code, ValueIds inputs, const OpAttributes& attributes, SiteId site, int level);

    /// With axes of size 1 added, so that it has this level and its slices this rank.
    ValueId align(ValueId value, int level, int sliceRank, SiteId site);
    ValueId lift(ValueId value, int level, SiteId site) { return align(value, level, sliceRank(value), site); }
    /// With every batch axis at its full size.
    ValueId expand(ValueId value, SiteId site);
    /// Expanded, with the batch axes merged into one.
    ValueId flatten(ValueId value, SiteId site);
    ValueId unflatten(ValueId value, SiteId site);
    ValueId moveAxis(ValueId value, int from, int to, SiteId site, int level);

private:
    ValueId emptyTensor(const Shape& leading, SiteId site);

    Builder& m_builder;
    SiteTable& m_sites;
    Batch m_batch;
    std::unordered_map<ValueId, int> m_levels;
};

} // namespace opscope
