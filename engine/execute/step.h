#pragma once

#include "engine/execute/planned_op.h"
#include "engine/execute/runtime.h"

#include <memory>
#include <vector>

namespace opscope {

/// One node of a plan, bound to the places of its operands and results.
class Step {
public:
    explicit Step(SiteId site) : m_site(site) {}
    virtual ~Step() = default;
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;

    virtual void run(Lane& lane) = 0;

    SiteId site() const { return m_site; }

private:
    SiteId m_site;
};

/// The steps of one block.
class Sequence {
public:
    void add(std::unique_ptr<Step> step) { m_items.push_back({step->site(), std::move(step), {}}); }
    void add(SiteId site, PlannedOp op) { m_items.push_back({site, nullptr, std::move(op)}); }
    void reserve(std::size_t steps) { m_items.reserve(steps); }

    /// Throws RunError, which names the node.
    [[gnu::always_inline]] void run(Lane& lane) const {
        for (const Item& item : m_items) {
            try {
                item.step ? item.step->run(lane) : item.op.run(lane, item.site);
            } catch (...) {
                rethrowAt(lane, item.site);
            }
        }
    }

    /// Throws the exception that is being handled, as a RunError of the site's node unless it has a node already.
    [[noreturn]] static void rethrowAt(Lane& lane, SiteId site);

private:
    /// Most steps are planned ops. They lie here in a row, so a tiny kernel waits for no pointer and no virtual call.
    struct Item {
        SiteId site{};
        /// Null for a planned op.
        std::unique_ptr<Step> step;
        PlannedOp op;
    };

    std::vector<Item> m_items;
};

/// Lets go of the tensors' buffers.
void releaseAll(Lane& lane, const std::vector<Tensor*>& tensors);

} // namespace opscope
