#pragma once

#include "engine/execute/boundary.h"
#include "engine/execute/fused_kernels.h"
#include "engine/execute/replay.h"
#include "engine/passes/named_passes.h"
#include "engine/passes/placement.h"

namespace opscope {

/// A program taken through one strategy: its passes, placement, plan and, for replay, its captured graph.
class Runner {
public:
    Runner(std::shared_ptr<const Program> program, std::shared_ptr<const Inputs> inputs,
           const ExecutionOptions& options);

    void call() {
        if (m_buildSite) {
            rebuild();
        }
        if (m_runtime.usesAccelerators()) {
            callAcrossDevices();
        } else {
            m_plan->run();
        }
    }

    /// Under retrace, the lanes and sites of a plan exist only once one has been built.
    void ensureBuilt();
    std::vector<OutputView> outputs() { return m_boundary.outputs(*m_plan); }

    Runtime& runtime() { return m_runtime; }
    const Boundary& boundary() const { return m_boundary; }
    /// Null unless the plan has been captured.
    Replay* replay() const { return m_replay.get(); }
    CompileCounts compileCounts() const;
    std::vector<CodeListing> code();

private:
    /// A strategy is a list of passes and a way to launch.
    struct Recipe {
        std::vector<GraphPass> passes;
        Dispatch dispatch = Dispatch::Planned;
        bool compiles = false;
    };

    static Recipe recipeOf(Strategy strategy);

    const Graph& transform(const Recipe& recipe, Steering steering);
    void build(const Recipe& recipe);
    void rebuild();
    /// Gives the reason if the program cannot be captured.
    std::optional<CaptureObstacle> tryCapture();
    void refuseFallbacks() const;
    void callAcrossDevices();
    CompileCounts deviceCompileCounts() const;

    std::shared_ptr<const Program> m_program;
    std::shared_ptr<const Inputs> m_inputs;
    Recipe m_recipe;
    SiteTable m_sites;
    DeviceSet m_devices;
    Place m_runPlace;
    CompileCounts m_compiledBefore;
    Runtime m_runtime;
    Boundary m_boundary;
    /// Set if every call builds its graph.
    std::optional<SiteId> m_buildSite;
    Graph m_transformed;
    std::unique_ptr<FusedKernels> m_kernels;
    std::unique_ptr<Plan> m_plan;
    std::unique_ptr<Replay> m_replay;
};

} // namespace opscope
