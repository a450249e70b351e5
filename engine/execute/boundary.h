#pragma once

#include "engine/execute/executable.h"
#include "engine/execute/inputs.h"

namespace opscope {

/// The edges of a call: it keeps the inputs on their devices, waits for the accelerators at the end, and brings the
/// outputs to the host. With `startsOnHost` those copies are part of each call.
class Boundary {
public:
    Boundary(Runtime& runtime, const Inputs& inputs, bool startsOnHost);

    /// Where the plan of this placed graph finds its inputs.
    std::vector<void*> connect(const Graph& graph, const Program& program);

    void enter();
    void leave(const Plan& plan);
    std::vector<OutputView> outputs(const Plan& plan);

    /// The size of the inputs that lie both on the host and on an accelerator.
    std::int64_t residentBytes() const;

private:
    struct Resident {
        const Tensor* host = nullptr;
        Tensor device;
        SiteId uploadSite{};
    };

    SiteId addSite(std::string node, std::string op, SpanKind kind, Place place);

    Runtime& m_runtime;
    const Inputs& m_inputs;
    bool m_startsOnHost;
    /// By input.
    std::map<std::size_t, Resident> m_resident;
    /// By output.
    std::map<std::size_t, SiteId> m_downloadSites;
    std::vector<Tensor> m_hostOutputs;
    /// Outputs that were only fetched to be looked at, and so are no part of the call's memory.
    std::vector<std::vector<std::int64_t>> m_readBack;
    /// By queue.
    std::vector<SiteId> m_waitSites;
};

} // namespace opscope
