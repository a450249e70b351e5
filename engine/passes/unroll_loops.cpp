#include "engine/check/literal.h"
#include "engine/passes/passes.h"
#include "engine/passes/rewriter.h"
#include "kernels/ops/op_table.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>
#include <unordered_map>

namespace opscope {
namespace {

constexpr std::int64_t kMostCopies = 256;

/// A loop that runs while `i < limit`, where i is carried and grows by `stride` from `start`.
struct Counter {
    std::size_t position = 0;
    const Node* comparison = nullptr;
    WideInteger start = 0;
    WideInteger stride = 0;
    WideInteger steps = 0;
};

bool asksForUnrolling(const Node& node) {
    return node.loop.unroll > 1;
}

class LoopUnroller final : public Rewriter {
public:
    LoopUnroller(const Graph& graph, SiteTable& sites) : Rewriter(graph, sites) {
        forEachNode(graph.root, [&](const Node& node) {
            if (node.outputs.size() == 1) {
                m_producers[node.outputs[0]] = &node;
            }
        });
    }

private:
    void rewrite(const Node& node) override {
        if (!asksForUnrolling(node)) {
            copy(node);
        } else if (const std::optional<Counter> counter = findCounter(node); counter && isCopyable(node)) {
            unroll(node, *counter);
        } else if (readsBackItsTest(node) && isCopyable(node) && canRunPastItsEnd(node)) {
            unrollGuarded(node);
        } else {
            sites().explain(node.site, "not unrolled: " + whyNotUnrolled(node));
            copy(node);
        }
    }

    bool readsBackItsTest(const Node& loop) const {
        return loop.op == OpCode::While && sites()[loop.site].placement.target != Place::Host;
    }

    std::string whyNotUnrolled(const Node& loop) const {
        if (loop.op == OpCode::Scan) {
            return "a scan has no test to save";
        }
        return readsBackItsTest(loop) ? "steps past the loop's end could fail, change a shape or take time"
                                      : "on the host, only an innermost loop of fixed shapes that counts up between "
                                        "two numbers can leave out tests";
    }

    /// Whether steps whose results are thrown away are harmless.
    bool canRunPastItsEnd(const Node& loop) const {
        return !containsNode(loop, [&](const Node& node) {
            const OpDef& op = opDef(node.op);
            const bool canFault = op.kind == OpKind::Pointwise &&
                                  op.canFault(oldValues().type(node.outputs[0]).dtype) &&
                                  integerConstant(node.inputs[1]).value_or(0) <= 0;
            return &node != &loop && (canFault || !node.bodies.empty() || op.kind == OpKind::Gather ||
                                      op.kind == OpKind::Update || op.kind == OpKind::Delay);
        });
    }

    /// Copies of a body would share the symbols of sizes that depend on data, though the sizes may differ.
    bool isCopyable(const Node& loop) const {
        return !containsNode(loop, [&](const Node& node) {
            return !hasKnownShapes(node, oldValues()) || (&node != &loop && asksForUnrolling(node));
        });
    }

    const Node* producer(ValueId value, OpCode op) const {
        const auto found = m_producers.find(value);
        return found != m_producers.end() && found->second->op == op ? found->second : nullptr;
    }

    std::optional<WideInteger> integerConstant(ValueId value) const {
        const Node* node = producer(value, OpCode::Const);
        const TensorType& type = oldValues().type(value);
        if (node == nullptr || !isInteger(type.dtype) || type.rank() != 0) {
            return std::nullopt;
        }
        return visitDType(type.dtype, [&](auto number) {
            std::memcpy(&number, node->constant->bytes.data(), sizeof number);
            return static_cast<WideInteger>(number);
        });
    }

    std::optional<Counter> findCounter(const Node& loop) const {
        if (loop.op != OpCode::While) {
            return std::nullopt;
        }
        const Block& body = loop.bodies[1];
        const Node* below = producer(loop.bodies[0].outputs[0], OpCode::Lt);
        const Node* comparison = below != nullptr ? below : producer(loop.bodies[0].outputs[0], OpCode::Le);
        const auto arg = comparison != nullptr ? std::ranges::find(body.args, comparison->inputs[0]) : body.args.end();
        if (arg == body.args.end()) {
            return std::nullopt;
        }
        const auto position = static_cast<std::size_t>(arg - body.args.begin());
        const Node* increment = producer(body.outputs[position], OpCode::Add);
        if (increment == nullptr || std::ranges::count(increment->inputs, *arg) != 1) {
            return std::nullopt;
        }
        const std::optional<WideInteger> start = integerConstant(loop.inputs[position]);
        const std::optional<WideInteger> bound = integerConstant(comparison->inputs[1]);
        const std::optional<WideInteger> stride =
            integerConstant(increment->inputs[increment->inputs[0] == *arg ? 1 : 0]);
        if (!start || !bound || !stride || *stride <= 0) {
            return std::nullopt;
        }
        const WideInteger distance = *bound + (below != nullptr ? 0 : 1) - *start;
        const WideInteger steps = distance > 0 ? (distance - 1) / *stride + 1 : 0;
        const WideInteger largest = oldValues().type(*arg).dtype == DType::Int32
                                        ? std::numeric_limits<std::int32_t>::max()
                                        : std::numeric_limits<std::int64_t>::max();
        if (steps > loop.loop.maxSteps || *start + steps * *stride > largest) {
            return std::nullopt;
        }
        return Counter{position, comparison, *start, *stride, steps};
    }

    void unroll(const Node& loop, const Counter& counter) {
        const std::int64_t copies = std::min(loop.loop.unroll, kMostCopies);
        const ValueIds args = cloneValues(loop.bodies[0].args);
        const TensorType& counterType = builder().type(args[counter.position]);
        Constant limit{{}, true};
        appendElement(limit.bytes, Literal{counter.start + counter.steps / copies * copies * counter.stride},
                      counterType.dtype, Conversion::Strict);

        Node unrolled = withInputs(loop, mapped(loop.inputs));
        unrolled.site = sites().part(loop.site, "while (unrolled)");
        unrolled.loop.unroll = 1;
        unrolled.bodies.push_back(builder().block(args, [&] {
            const SiteId site = counter.comparison->site;
            const ValueId end = builder().constant(counterType, std::make_shared<const Constant>(limit), site);
            return ValueIds{builder().op(OpCode::Lt, {args[counter.position], end}, {}, site)};
        }));
        unrolled.bodies.push_back(builder().block(args, [&] {
            ValueIds carried = args;
            for (std::int64_t step = 0; step < copies; ++step) {
                carried = inlineBody(loop.bodies[1], carried);
            }
            return carried;
        }));

        finish(loop, withInputs(loop, builder().node(std::move(unrolled), infosOf(loop.outputs))));
    }

    /// Once the test fails, the values stop changing, so it goes on failing.
    void unrollGuarded(const Node& loop) {
        const std::int64_t copies = std::min(loop.loop.unroll, kMostCopies);
        const ValueIds args = cloneValues(loop.bodies[0].args);
        Node unrolled = withInputs(loop, mapped(loop.inputs));
        unrolled.loop.maxSteps = loop.loop.maxSteps / copies;
        unrolled.loop.endsAtMaxSteps = loop.loop.maxSteps % copies != 0;
        unrolled.bodies.push_back(builder().block(args, [&] { return inlineBody(loop.bodies[0], args); }));
        unrolled.bodies.push_back(builder().block(args, [&] {
            ValueIds carried = inlineBody(loop.bodies[1], args);
            for (std::int64_t step = 1; step < copies; ++step) {
                const ValueId goesOn = inlineBody(loop.bodies[0], carried)[0];
                const ValueIds next = inlineBody(loop.bodies[1], carried);
                for (std::size_t index = 0; index < next.size(); ++index) {
                    carried[index] = builder().op(OpCode::Where, {goesOn, next[index], carried[index]}, {},
                                                  sites().part(loop.site, "where"));
                }
            }
            return carried;
        }));
        const bool leavesSteps = unrolled.loop.endsAtMaxSteps;
        const ValueIds results = builder().node(std::move(unrolled), infosOf(loop.outputs));
        if (!leavesSteps) {
            bind(loop.outputs, results);
            return;
        }
        Node rest = withInputs(loop, results);
        rest.loop.maxSteps %= copies;
        finish(loop, std::move(rest));
    }

    /// Adds the loop for the steps that are left over.
    void finish(const Node& loop, Node rest) {
        rest.bodies = copyBodies(loop);
        bind(loop.outputs, builder().node(std::move(rest), infosOf(loop.outputs)));
    }

    std::unordered_map<ValueId, const Node*> m_producers;
};

} // namespace

Graph unrollLoops(const Graph& graph, SiteTable& sites) {
    return LoopUnroller(graph, sites).run();
}

} // namespace opscope
