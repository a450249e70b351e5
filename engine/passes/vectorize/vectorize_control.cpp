#include "engine/passes/vectorize/vectorizer.h"

#include <algorithm>

// The batching rules for loops and branches. While all slices take the same path, the node stays as it is and only
// its values grow. Where they diverge, a batched node sorts the rows at run time.
namespace opscope {

void Vectorizer::whileLoop(const Node& loop) {
    if (tryLockstepLoop(loop, {}, {})) {
        return;
    }
    const Block& body = loop.bodies[1];
    for (std::size_t index = 0; index < body.args.size(); ++index) {
        if (!sameShape(oldValues().shape(body.args[index]), oldValues().shape(body.outputs[index]))) {
            throw NotBatchable(loop.site, "slices take different numbers of steps, and the steps change a shape");
        }
    }
    divergent(loop, OpCode::BatchedWhile);
}

void Vectorizer::scan(const Node& loop) {
    ValueIds inputs;
    ValueIds args;
    for (std::size_t index = loop.loop.carried; index < loop.inputs.size(); ++index) {
        if (oldValues().shape(loop.inputs[index]).size(0) <= 0) {
            throw NotBatchable(loop.site, "the scan may have no steps");
        }
        const ValueId input = mapped(loop.inputs[index]);
        const int level = m_batch.level(input);
        const TensorType& stepsFirst =
            builder().type(inputs.emplace_back(m_batch.moveAxis(input, level, 0, loop.site, 0)));
        args.push_back(m_batch.atLevel(builder().values().add({{stepsFirst.dtype, stepsFirst.shape.from(1)}}), level));
    }
    tryLockstepLoop(loop, inputs, args);
}

/// False, with nothing added, if the test of a while loop differs between slices.
bool Vectorizer::tryLockstepLoop(const Node& loop, const ValueIds& slicedInputs, const ValueIds& sliceArgs) {
    std::vector<bool> isBatched(loop.loop.carried);
    for (std::size_t index = 0; index < isBatched.size(); ++index) {
        isBatched[index] = m_batch.level(mapped(loop.inputs[index])) > 0;
    }
    // A shared value becomes batched once a step mixes a batched one into it, so build until none changes.
    Node batched = withInputs(loop, {});
    std::vector<bool> wasBatched;
    do {
        wasBatched = isBatched;
        batched.bodies = lockstepBodies(loop, sliceArgs, isBatched);
    } while (wasBatched != isBatched);
    if (batched.bodies.empty()) {
        return false;
    }
    for (std::size_t index = 0; index < isBatched.size(); ++index) {
        const ValueId initial = mapped(loop.inputs[index]);
        batched.inputs.push_back(isBatched[index] ? m_batch.expand(initial, loop.site) : initial);
    }
    batched.inputs.insert(batched.inputs.end(), slicedInputs.begin(), slicedInputs.end());
    addLockstepLoop(loop, std::move(batched));
    return true;
}

/// Marks each further carried value that turns out to be batched. Gives no bodies if the test is batched.
std::vector<Block> Vectorizer::lockstepBodies(const Node& loop, const ValueIds& sliceArgs,
                                              std::vector<bool>& isBatched) {
    const Block& oldBody = loop.bodies.back();
    ValueIds args;
    for (std::size_t index = 0; index < isBatched.size(); ++index) {
        const TensorType& type = oldValues().type(oldBody.args[index]);
        const ValueId arg = builder().values().add({isBatched[index] ? m_batch.batched(type) : type});
        args.push_back(m_batch.atLevel(arg, isBatched[index] ? m_batch.batch().rank() : 0));
    }
    args.insert(args.end(), sliceArgs.begin(), sliceArgs.end());
    std::vector<Block> bodies;
    if (loop.op == OpCode::While) {
        bodies.push_back(builder().block(args, [&] { return inlineBody(loop.bodies[0], args); }));
        if (m_batch.level(bodies[0].outputs[0]) > 0) {
            return {};
        }
    }
    bodies.push_back(builder().block(args, [&] {
        ValueIds outputs = inlineBody(oldBody, args);
        for (std::size_t index = 0; index < isBatched.size(); ++index) {
            outputs[index] = isBatched[index] ? m_batch.expand(outputs[index], loop.site) : outputs[index];
            isBatched[index] = m_batch.level(outputs[index]) > 0;
        }
        return outputs;
    }));
    return bodies;
}

/// A scan stacks along its steps, so that axis then moves behind those of the batch.
void Vectorizer::addLockstepLoop(const Node& loop, Node batched) {
    const std::size_t carried = loop.loop.carried;
    const ValueIds steps = batched.bodies.back().outputs;
    std::vector<ValueInfo> infos = infosOf(loop.outputs);
    for (std::size_t index = 0; index < steps.size(); ++index) {
        Shape& shape = infos[index].type.shape;
        const Shape batchAxes = builder().shape(steps[index]).axes(0, m_batch.level(steps[index]));
        const int leading = index < carried ? 0 : 1;
        shape = shape.axes(0, leading).append(batchAxes).append(shape.from(leading));
    }
    const ValueIds results = builder().node(std::move(batched), infos);
    for (std::size_t index = 0; index < results.size(); ++index) {
        const int level = m_batch.level(steps[index]);
        bind(loop.outputs[index], index < carried ? m_batch.atLevel(results[index], level)
                                                  : m_batch.moveAxis(results[index], 0, level, loop.site, level));
    }
}

void Vectorizer::cond(const Node& branch) {
    if (m_batch.level(mapped(branch.inputs[0])) > 0) {
        for (std::size_t index = 0; index < branch.outputs.size(); ++index) {
            if (!sameShape(oldValues().shape(branch.bodies[0].outputs[index]),
                           oldValues().shape(branch.bodies[1].outputs[index]))) {
                throw NotBatchable(branch.site, "slices take different branches, whose results may differ in shape");
            }
        }
        divergent(branch, OpCode::BatchedCond);
        return;
    }
    Node shared = withInputs(branch, mapped(branch.inputs));
    for (const Block& body : branch.bodies) {
        shared.bodies.push_back(builder().block({}, [&] { return expandedOutputs(body, {}, branch.site); }));
    }
    std::vector<ValueInfo> infos = infosOf(branch.outputs);
    for (ValueInfo& info : infos) {
        info.type = m_batch.batched(info.type);
    }
    bind(branch.outputs, builder().node(std::move(shared), infos));
    for (const ValueId output : branch.outputs) {
        m_batch.atLevel(mapped(output), m_batch.batch().rank());
    }
}

/// The bodies get the rows that are in them as a batch of their own, so each batched value that they capture has to
/// come in as an arg. So does the batch's extent, as the last.
void Vectorizer::divergent(const Node& node, OpCode batchedOp) {
    const ValueIds captured = batchedAmong(node.captures);
    ValueIds operands = mapped(node.inputs);
    std::ranges::copy(mapped(captured), std::back_inserter(operands));
    operands.push_back(m_batch.batch().extent);

    Node batched = withInputs(node, {});
    batched.op = batchedOp;
    for (const ValueId operand : operands) {
        batched.inputs.push_back(m_batch.flatten(operand, node.site));
    }
    const std::size_t firstArg = batchedOp == OpCode::BatchedCond ? 1 : 0;
    ValueIds args;
    for (const Block& body : node.bodies) {
        if (args.empty() || batchedOp == OpCode::BatchedCond) {
            const Dim rows{Dim::kUnknown, builder().values().newSymbol()};
            args.clear();
            for (const ValueId input : std::span(batched.inputs).subspan(firstArg)) {
                TensorType type = builder().type(input);
                type.shape[0] = rows;
                args.push_back(m_batch.atLevel(builder().values().add({type}), 1));
            }
        }
        const Rebinding toArgs(*this, captured, {args.begin() + std::ssize(body.args), args.end()});
        const BatchBuilder::Entered inside(
            m_batch, {builder().shape(args[0]).axes(0, 1), args.back(), m_batch.batch().parallel});
        batched.bodies.push_back(builder().block(args, [&] { return expandedOutputs(body, args, node.site); }));
    }
    std::vector<ValueInfo> infos = infosOf(node.outputs);
    for (ValueInfo& info : infos) {
        info.type.shape = info.type.shape.withLeading(builder().shape(batched.inputs.back())[0]);
    }
    const ValueIds results = builder().node(std::move(batched), infos);
    for (std::size_t index = 0; index < results.size(); ++index) {
        bind(node.outputs[index], m_batch.unflatten(results[index], node.site));
    }
}

} // namespace opscope
