#pragma once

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
    void add(std::unique_ptr<Step> step) { m_steps.push_back(std::move(step)); }

    /// Throws RunError, which names the node.
    void run(Lane& lane) const {
        for (const std::unique_ptr<Step>& step : m_steps) {
            try {
                step->run(lane);
            } catch (...) {
                rethrowAt(lane, step->site());
            }
        }
    }

    /// Throws the exception that is being handled, as a RunError of the site's node unless it has a node already.
    [[noreturn]] static void rethrowAt(Lane& lane, SiteId site);

private:
    std::vector<std::unique_ptr<Step>> m_steps;
};

/// Lets go of the tensors' buffers.
void releaseAll(Lane& lane, const std::vector<Tensor*>& tensors);

} // namespace opscope
