#include "engine/execute/planner.h"

#include "engine/streams/stream_traits.h"
#include "kernels/ops/op_table.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace opscope {
namespace {

/// Below this, going to the pool costs more than sharing a buffer gains in cache.
constexpr std::int64_t kLargestKeptBytes = 2048;

class ReleaseStep final : public Step {
public:
    ReleaseStep(SiteId site, std::vector<Tensor*> tensors) : Step(site), m_tensors(std::move(tensors)) {}

    void run(Lane& lane) override { releaseAll(lane, m_tensors); }

private:
    std::vector<Tensor*> m_tensors;
};

/// When each value that a block owns is read for the last time.
class Lifetimes {
public:
    Lifetimes(const Block& block, const BlockOptions& options) {
        m_lives.reserve(block.nodes.size() + options.ownedArgs);
        for (const auto owned : {std::span(block.args).first(options.ownedArgs), options.ownedCaptures}) {
            std::ranges::for_each(owned, [this](ValueId value) { m_lives[value].isArg = true; });
        }
        for (const Node& node : block.nodes) {
            if (isStage(node)) {
                forEachOperand(node, [&](ValueId value) { keepForStream(value); });
                continue;
            }
            forEachOperand(node, [&](ValueId value) {
                if (Life* life = find(value)) {
                    life->readsByLast = life->last == &node ? life->readsByLast + 1 : 1;
                    life->last = &node;
                }
            });
            if (node.op != OpCode::Const) {
                const OpKind kind = opDef(node.op).kind;
                for (const ValueId output : node.outputs) {
                    m_lives[output] = {.last = &node, .isAlias = kind == OpKind::View || kind == OpKind::Delay};
                }
            }
        }
        for (const ValueId output : block.outputs) {
            if (Life* life = find(output)) {
                ++life->timesReturned;
            }
        }
    }

    struct Life {
        const Node* last = nullptr;
        int readsByLast = 0;
        int timesReturned = 0;
        bool isArg = false;
        /// It refers to another value's buffer, which that one can only reuse once this lets go.
        bool isAlias = false;

        bool endsAt(const Node& node) const { return last == &node && timesReturned == 0; }
    };

    /// Null for a value that the block does not own.
    Life* find(ValueId value) {
        const auto found = m_lives.find(value);
        return found == m_lives.end() ? nullptr : &found->second;
    }

    NodeContext contextOf(const Node& node) {
        const auto isLastUse = [&](ValueId value) {
            const Life* life = find(value);
            return life != nullptr && life->endsAt(node) && life->readsByLast == 1;
        };
        NodeContext context{node, {}};
        std::ranges::transform(node.inputs, std::back_inserter(context.isLastUse), isLastUse);
        if (node.op == OpCode::Cond) {
            std::ranges::copy_if(node.captures, std::back_inserter(context.lastCaptures), isLastUse);
        }
        return context;
    }

    /// Those that the node is the last to need and that pass the test, each once.
    template <class Test>
    ValueIds endAt(const Node& node, const Test& test) {
        ValueIds ended;
        const auto noteEnd = [&](ValueId value) {
            if (Life* life = find(value); life != nullptr && life->endsAt(node) && test(value)) {
                life->last = nullptr;
                ended.push_back(value);
            }
        };
        forEachOperand(node, noteEnd);
        std::ranges::for_each(node.outputs, noteEnd);
        return ended;
    }

    /// The values that stages read, which they do after all other nodes have run.
    const ValueIds& keptForStream() const { return m_keptForStream; }

private:
    void keepForStream(ValueId value) {
        if (Life* life = find(value)) {
            ++life->timesReturned;
            m_keptForStream.push_back(value);
        }
    }

    std::unordered_map<ValueId, Life> m_lives;
    ValueIds m_keptForStream;
};

} // namespace

Planner::Planner(PlanContext& context, Dispatch dispatch, std::size_t places)
    : m_context(&context), m_dispatch(dispatch), m_places(places) {}

PlannedBlock Planner::block(const Block& block, const BlockOptions& options) {
    Lifetimes lifetimes(block, options);
    const auto needsRelease = [&](ValueId value) {
        return lifetimes.find(value)->isAlias || !keepsBuffer(values().type(value));
    };
    PlannedBlock planned{.args = tensors(block.args), .isPlaced = std::vector<bool>(block.outputs.size())};
    planned.steps.reserve(block.nodes.size());
    for (const Node& node : block.nodes) {
        if (node.op == OpCode::Const) {
            placeConstant(node);
        }
        if (node.op == OpCode::Const || isStage(node)) {
            continue;
        }
        NodeContext context = lifetimes.contextOf(node);
        const bool isKnownOp = canPlaceOutput(*this, node);
        if (options.placesOutputs && isKnownOp && lifetimes.find(node.outputs[0])->timesReturned == 1) {
            const auto position = std::ranges::find(block.outputs, node.outputs[0]) - block.outputs.begin();
            // A loop's next values come first, and are not stacked.
            context.isPlaced = static_cast<std::size_t>(position) >= options.ownedArgs;
            planned.isPlaced[static_cast<std::size_t>(position)] = context.isPlaced;
        }
        if (isKnownOp && node.place == Place::Host) {
            planned.steps.add(timed(node.site), planKnownOp(*this, context));
        } else {
            planned.steps.add(step(context));
        }

        if (const ValueIds ended = lifetimes.endAt(node, needsRelease); !ended.empty()) {
            planned.steps.add(std::make_unique<ReleaseStep>(node.site, tensors(ended)));
        }
    }
    planned.outputs = tensors(block.outputs);
    for (const ValueId output : block.outputs) {
        const Lifetimes::Life* life = lifetimes.find(output);
        planned.isTakeable.push_back(life != nullptr && life->timesReturned == 1);
        if (life != nullptr && !life->isArg && needsRelease(output)) {
            planned.leftovers.push_back(&tensor(output));
        }
    }
    std::ranges::transform(lifetimes.keptForStream() | std::views::filter(needsRelease),
                           std::back_inserter(planned.leftovers), [this](ValueId value) { return &tensor(value); });
    return planned;
}

/// Its tensor has no owner, so nothing writes to it.
void Planner::placeConstant(const Node& node) {
    static std::byte nothing{};
    const std::vector<std::byte>& bytes = node.constant->bytes;
    Tensor& target = tensor(node.outputs.front());
    target.data = bytes.empty() ? &nothing : const_cast<std::byte*>(bytes.data());
    if (node.place == Place::Host) {
        return;
    }
    const Tensor*& uploaded = m_context->uploadedConstants[{node.constant.get(), node.place}];
    if (uploaded == nullptr) {
        Tensor& copy = temporary(target.type, node.place);
        runtime().lane(0).provide(copy, std::ssize(bytes));
        runtime().queue(node.place).uploadUntimed(copy.data, bytes.data(), std::ssize(bytes));
        uploaded = &copy;
    }
    target.data = uploaded->data;
}

PlannedBlock Planner::closedBlock(const Block& block, const BlockOptions& options, bool holdsLock) {
    const Dispatch outerDispatch = std::exchange(m_dispatch, Dispatch::PerOp);
    const bool outerHoldsLock = std::exchange(m_holdsLock, m_holdsLock || holdsLock);
    PlannedBlock planned = this->block(block, options);
    m_dispatch = outerDispatch;
    m_holdsLock = outerHoldsLock;
    return planned;
}

Planner Planner::forWorker() const {
    Planner worker = forCopy();
    worker.m_isInWorker = true;
    return worker;
}

Planner Planner::forCopy() const {
    Planner copy(*m_context, m_dispatch, 0);
    copy.m_isInWorker = m_isInWorker;
    copy.m_holdsLock = m_holdsLock;
    return copy;
}

std::unique_ptr<Step> Planner::step(const NodeContext& context) {
    if (isCaptured() && (context.node.op == OpCode::While || context.node.op == OpCode::Cond)) {
        return planCapturedControl(*this, context);
    }
    switch (context.node.op) {
    case OpCode::Copy:
        return planCopy(*this, context);
    case OpCode::Map:
    case OpCode::BatchedMap:
        return planMap(*this, context);
    case OpCode::Unstack:
    case OpCode::Stack:
        return planStacking(*this, context);
    case OpCode::While:
    case OpCode::Scan:
        return planLoop(*this, context);
    case OpCode::Cond:
    case OpCode::Call:
    case OpCode::HostCall:
        return planCall(*this, context);
    case OpCode::BatchedWhile:
    case OpCode::BatchedCond:
        return planBatchedControl(*this, context);
    case OpCode::DataCollect:
    case OpCode::DataReduce:
        return planSink(*this, context);
    case OpCode::StreamState:
        return planStreamState(*this, context);
    case OpCode::MapSpec:
        return planMapSpec(*this, context);
    case OpCode::Fused:
        return planFused(*this, context);
    default:
        return planOp(*this, context);
    }
}

Tensor*& Planner::placeOf(ValueId value) {
    return m_places.empty() ? m_placesOfCopy[value] : m_places[static_cast<std::size_t>(value)];
}

Tensor& Planner::tensor(ValueId value) {
    Tensor*& place = placeOf(value);
    if (place == nullptr) {
        place = &temporary(values().type(value), values()[value].place);
    }
    return *place;
}

std::vector<Tensor*> Planner::tensors(std::span<const ValueId> values) {
    std::vector<Tensor*> places;
    places.reserve(values.size());
    for (const ValueId value : values) {
        places.push_back(&tensor(value));
    }
    return places;
}

Tensor& Planner::temporary(const TensorType& type, Place place) {
    return m_context->tensors.emplace_back(Tensor{.type = type, .place = place});
}

Link Planner::link(Tensor& from, Tensor& to, bool mayTake) const {
    const bool areKnown = from.type.shape.isKnown() && to.type.shape.isKnown();
    const Link::Kind taking = areKnown && keepsBuffer(from.type) ? Link::Kind::Swap : Link::Kind::Move;
    return {&from, &to, mayTake ? taking : Link::Kind::Share, !areKnown};
}

Links Planner::linkInputs(const NodeContext& context, std::span<Tensor* const> targets) {
    Links links;
    for (std::size_t index = 0; index < targets.size(); ++index) {
        links.push_back(link(tensor(context.node.inputs[index]), *targets[index], context.isLastUse[index]));
    }
    return links;
}

Links Planner::linkOutputs(const PlannedBlock& body, std::span<Tensor* const> targets) const {
    Links links;
    for (std::size_t index = 0; index < targets.size(); ++index) {
        links.push_back(link(*body.outputs[index], *targets[index], body.isTakeable[index]));
    }
    return links;
}

SiteId Planner::timed(SiteId site, SpanKind kind) const {
    Site& row = sites()[site];
    row.kind = kind;
    row.isReported = row.isTimed = true;
    return site;
}

SiteId Planner::counted(SiteId site) const {
    Site& row = sites()[site];
    row.kind = row.isTimed ? row.kind : SpanKind::Dispatch;
    row.isReported = true;
    return site;
}

KernelSite Planner::kernelSite(SiteId site, Place place) const {
    sites()[timed(site)].placement.used = place;
    if (place == Place::Host) {
        return {site};
    }
    const SiteId launch = sites().part(site, sites()[site].op, SpanKind::Launch);
    sites()[launch].placement = {.used = place};
    return {site, isCaptured() ? launch : timed(launch, SpanKind::Launch), &runtime().queue(place)};
}

KernelSite Planner::stackingKernel(SiteId whole, Place place) const {
    return helperKernel(whole, place == Place::Host && runtime().usesAccelerators() ? "stack on host" : "stack", place);
}

SiteId Planner::transferSite(SiteId whole, std::string_view op, Place place) const {
    const SiteId site = sites().part(whole, op, SpanKind::Transfer);
    sites()[site].placement = {.used = place};
    return timed(site, SpanKind::Transfer);
}

SiteId Planner::waitSite(SiteId whole, Place place) const {
    const SiteId site = sites().part(whole, "sync", SpanKind::Sync);
    sites()[site].placement = {.used = place};
    return timed(site, SpanKind::Sync);
}

bool Planner::keepsBuffer(const TensorType& type) const {
    return m_dispatch == Dispatch::Planned && type.shape.isKnown() && type.bytes() <= kLargestKeptBytes;
}

} // namespace opscope
