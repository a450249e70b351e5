#pragma once

#include "engine/execute/device_queue.h"
#include "engine/execute/step.h"
#include "kernels/ir/graph.h"

#include <deque>
#include <map>
#include <span>
#include <unordered_map>

namespace opscope {

class DeviceFusedKernel;
class FusedKernels;

enum class Dispatch : std::uint8_t {
    /// Each op is looked up, checked and allocated whenever it runs.
    PerOp,
    /// The plan runs once, so no step keeps a buffer for next time.
    PlannedForOneCall,
    Planned,
    /// The plan runs once, into a graph of an accelerator, so nothing on the host may depend on data.
    Captured,
};

/// What the planners of one plan share.
struct PlanContext {
    const ValueTable& values;
    Runtime& runtime;
    /// Null if the graph has no Fused nodes.
    const FusedKernels* fusedKernels = nullptr;
    /// The places of all values, which the steps point into.
    std::deque<Tensor> tensors;
    /// Each constant is uploaded to each device once, while planning.
    std::map<std::pair<const Constant*, Place>, const Tensor*> uploadedConstants;
    /// Those of the steps that run Fused nodes on accelerators.
    std::multimap<const Node*, const DeviceFusedKernel*> deviceKernels;
};

struct BlockOptions {
    /// The block may overwrite and release this many leading args once it has read them.
    std::size_t ownedArgs = 0;
    /// The caller would like to say where the outputs are written, to save copying them.
    bool placesOutputs = false;
    /// It may do with these outer values as with its owned args.
    std::span<const ValueId> ownedCaptures;
};

struct PlannedBlock {
    Sequence steps;
    std::vector<Tensor*> args;
    std::vector<Tensor*> outputs;
    /// For each output: the block is done with it, so its buffer may be taken.
    std::vector<bool> isTakeable;
    /// For each output: its kernel writes to wherever the caller points its `data`.
    std::vector<bool> isPlaced;
    /// The outputs that the caller should release if it only copies them.
    std::vector<Tensor*> leftovers;
};

/// A node, with what its block knows about it.
struct NodeContext {
    const Node& node;
    /// For each input: nothing reads it afterwards, so the step may take its buffer.
    std::vector<bool> isLastUse;
    bool isPlaced = false;
    /// The captures of a cond that nothing reads afterwards.
    ValueIds lastCaptures;
};

/// Binds the nodes of a graph to places and kernels. The graph has to outlive the steps.
class Planner {
public:
    Planner(PlanContext& context, Dispatch dispatch) : Planner(context, dispatch, context.values.size()) {}

    /// Leaves out the stages of a stream, whose tensors become leftovers.
    PlannedBlock block(const Block& block, const BlockOptions& options = {});
    /// Plans the body of a host_call, to which no optimisation applies.
    PlannedBlock closedBlock(const Block& block, const BlockOptions& options, bool holdsLock);
    /// A planner with places of its own, for one thread of a parallel map or stage.
    Planner forWorker() const;
    /// The same for one more copy of a body on this thread.
    Planner forCopy() const;

    Tensor& tensor(ValueId value);
    /// Gives a value that has no place yet that of another.
    void setTensor(ValueId value, Tensor& place) { placeOf(value) = &place; }
    std::vector<Tensor*> tensors(std::span<const ValueId> values);
    Tensor& temporary(const TensorType& type, Place place = Place::Host);

    Link link(Tensor& from, Tensor& to, bool mayTake) const;
    /// From the leading inputs to the places of a body's args.
    Links linkInputs(const NodeContext& context, std::span<Tensor* const> targets);
    /// From the leading outputs of a body to places outside it.
    Links linkOutputs(const PlannedBlock& body, std::span<Tensor* const> targets) const;

    /// Gives the site a row in traces: with a time, or with only a count.
    SiteId timed(SiteId site, SpanKind kind = SpanKind::Kernel) const;
    SiteId counted(SiteId site) const;
    /// Gives work at this place its rows: one for the kernel and, on an accelerator, one for its launch.
    KernelSite kernelSite(SiteId site, Place place) const;
    KernelSite helperKernel(SiteId whole, std::string_view op, Place place) const {
        return kernelSite(sites().part(whole, op), place);
    }
    KernelSite stackingKernel(SiteId whole, Place place) const;
    /// The sites of a copy that `whole` makes to or from an accelerator, and of the wait for one.
    SiteId transferSite(SiteId whole, std::string_view op, Place place) const;
    SiteId waitSite(SiteId whole, Place place) const;

    /// Whether such a tensor keeps its buffer from one run of its step to the next.
    bool keepsBuffer(const TensorType& type) const;
    bool isPerOp() const { return m_dispatch == Dispatch::PerOp; }
    bool isCaptured() const { return m_dispatch == Dispatch::Captured; }
    bool isInWorker() const { return m_isInWorker; }
    bool holdsLock() const { return m_holdsLock; }

    PlanContext& context() const { return *m_context; }
    Runtime& runtime() const { return m_context->runtime; }
    const ValueTable& values() const { return m_context->values; }
    SiteTable& sites() const { return m_context->runtime.sites(); }

private:
    Planner(PlanContext& context, Dispatch dispatch, std::size_t places);

    std::unique_ptr<Step> step(const NodeContext& context);
    void placeConstant(const Node& node);
    Tensor*& placeOf(ValueId value);

    PlanContext* m_context;
    Dispatch m_dispatch;
    bool m_isInWorker = false;
    bool m_holdsLock = false;
    /// By value. A copy plans one body of a graph that may be far larger, so it has the map instead.
    std::vector<Tensor*> m_places;
    std::unordered_map<ValueId, Tensor*> m_placesOfCopy;
};

/// Each of these plans one family of nodes.
std::unique_ptr<Step> planOp(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planDeviceOp(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planCopy(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planCapturedControl(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planMap(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planStacking(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planLoop(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planCall(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planBatchedControl(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planMapSpec(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planSink(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planStreamState(Planner& planner, const NodeContext& context);
std::unique_ptr<Step> planFused(Planner& planner, const NodeContext& context);

/// Whether the node is an op that can write to a place given from outside.
bool canPlaceOutput(const Planner& planner, const Node& node);
/// For such an op on the host.
PlannedOp planKnownOp(Planner& planner, const NodeContext& context);

} // namespace opscope
