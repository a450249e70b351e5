#include "engine/passes/vectorize/vectorizer.h"

#include "engine/passes/passes.h"
#include "engine/passes/vectorize/batching_rules.h"
#include "engine/streams/stream_traits.h"
#include "kernels/ops/op_table.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// Such a node runs for each slice even if all slices give it the same values.
bool mustRunForEachSlice(const Node& node) {
    return node.op == OpCode::HostCall || node.op == OpCode::MapSpec || node.op == OpCode::StreamState ||
           opDef(node.op).kind == OpKind::Delay;
}

/// Takes out the views with which values changed their level, as they change nothing else.
class RelevelRemover final : public Rewriter {
public:
    using Rewriter::Rewriter;

private:
    void rewrite(const Node& node) override {
        if (node.op == OpCode::InsertAxes && node.attributes.axisCount == 0) {
            bind(node.outputs, mapped(node.inputs));
        } else {
            copy(node);
        }
    }
};

} // namespace

void Vectorizer::rewrite(const Node& node) {
    if (m_batch.batch().rank() == 0) {
        if (node.op == OpCode::Map) {
            outerMap(node);
        } else {
            copy(node);
        }
        return;
    }
    if (node.op == OpCode::StreamState) {
        throw NotBatchable(node.site, "each slice has a cache or a shuffle of its own");
    }
    if (batchedAmong(node.inputs).empty() && batchedAmong(node.captures).empty() &&
        !containsNode(node, mustRunForEachSlice)) {
        copyUnbatched(node);
        return;
    }
    try {
        tentatively(node, [&] { batchNode(node); });
    } catch (const NotBatchable& obstacle) {
        if (!std::ranges::all_of(node.outputs, [&](ValueId output) { return oldValues().shape(output).isKnown(); })) {
            throw;
        }
        sites().explain(node.site, fmt::format("not vectorized, so it runs once for each slice: {}", obstacle.what()));
        loopOverSlices(node);
    }
}

template <class Build>
void Vectorizer::tentatively(const Node& node, const Build& build) {
    try {
        Block built = builder().block({}, [&] {
            build();
            return ValueIds{};
        });
        builder().append(std::move(built.nodes));
    } catch (const ShapeError&) {
        throw NotBatchable(node.site, "its tensors would have too many axes or elements with all slices in them");
    }
}

void Vectorizer::batchNode(const Node& node) {
    switch (node.op) {
    case OpCode::Map:
        inlineMap(node);
        break;
    case OpCode::While:
        whileLoop(node);
        break;
    case OpCode::Scan:
        scan(node);
        break;
    case OpCode::Cond:
        cond(node);
        break;
    case OpCode::HostCall:
        throw NotBatchable(node.site, "host_call is closed to every optimisation");
    case OpCode::MapSpec:
        throw NotBatchable(node.site, "mapspec keeps its executor and storage");
    case OpCode::DataCollect:
    case OpCode::DataReduce:
        throw NotBatchable(node.site, "each slice makes its own pass over the stream");
    case OpCode::Spin:
    case OpCode::Sleep:
        throw NotBatchable(node.site, fmt::format("{} takes its time for each slice", opDef(node.op).name));
    default:
        bind(node.outputs[0], batchOp(m_batch, node, mapped(node.inputs)));
    }
}

void Vectorizer::copyUnbatched(const Node& node) {
    const BatchBuilder::Entered outside(m_batch, {});
    rewrite(node);
}

ValueIds Vectorizer::batchedAmong(const ValueIds& old) const {
    ValueIds batched;
    for (const ValueId value : old) {
        if (m_batch.level(mapped(value)) > 0 && std::ranges::find(batched, value) == batched.end()) {
            batched.push_back(value);
        }
    }
    return batched;
}

void Vectorizer::loopOverSlices(const Node& node) {
    ValueIds operands;
    forEachOperand(node, [&](ValueId value) { operands.push_back(value); });
    operands = batchedAmong(operands);

    Node loop{
        .op = OpCode::Map, .site = sites().part(node.site, "map"), .loop = {.parallel = m_batch.batch().parallel}};
    ValueIds sliced = mapped(operands);
    if (sliced.empty()) {
        sliced.push_back(m_batch.batch().extent);
    }
    ValueIds args;
    for (const ValueId value : sliced) {
        const TensorType& type = builder().type(loop.inputs.emplace_back(m_batch.flatten(value, node.site)));
        args.push_back(builder().values().add({{type.dtype, type.shape.from(1)}}));
    }
    loop.bodies.push_back(builder().block(args, [&] {
        const Rebinding toSlices(*this, operands, args);
        copyUnbatched(node);
        return mapped(node.outputs);
    }));
    std::vector<ValueInfo> stacked = infosOf(node.outputs);
    for (ValueInfo& output : stacked) {
        output.type.shape = output.type.shape.withLeading(builder().shape(loop.inputs[0])[0]);
    }
    const ValueIds results = builder().node(std::move(loop), stacked);
    for (std::size_t index = 0; index < results.size(); ++index) {
        bind(node.outputs[index], m_batch.unflatten(results[index], node.site));
    }
}

void Vectorizer::outerMap(const Node& map) {
    try {
        if (sharesStreamState(map)) {
            throw NotBatchable(map.site, "it reads a stream whose passes keep their order");
        }
        tentatively(map, [&] {
            const Dim count = oldValues().shape(map.inputs[0])[0];
            const bool isOnePiece = std::ranges::all_of(map.inputs, [&](ValueId input) {
                return count.size > 0 && oldValues().shape(input).size(0) == count.size;
            });
            if (isOnePiece && (map.loop.chunk == 0 || map.loop.chunk >= count.size)) {
                inlineMap(map);
            } else {
                chunkedMap(map);
            }
        });
    } catch (const NotBatchable& obstacle) {
        const std::string culprit = obstacle.site() == map.site ? "" : "in " + sites()[obstacle.site()].node + ", ";
        sites().explain(map.site, fmt::format("not vectorized, so it stays a loop: {}{}", culprit, obstacle.what()));
        copy(map);
    }
}

ValueIds Vectorizer::expandedOutputs(const Block& body, const ValueIds& args, SiteId site) {
    ValueIds outputs = inlineBody(body, args);
    for (ValueId& output : outputs) {
        output = m_batch.expand(output, site);
    }
    return outputs;
}

/// For a map with `chunk`, and for one that may have no slices, whose body must then not run at all.
void Vectorizer::chunkedMap(const Node& map) {
    Node chunked = withInputs(map, mapped(map.inputs));
    chunked.op = OpCode::BatchedMap;
    chunked.loop.parallel = map.loop.chunk > 0 ? map.loop.parallel : 1;
    const Dim rows{Dim::kUnknown, builder().values().newSymbol()};
    ValueIds args;
    for (const ValueId input : chunked.inputs) {
        ValueInfo piece = builder().values()[input];
        if (piece.mayBeRagged) {
            throw NotBatchable(map.site, "its input may be ragged");
        }
        piece.type.shape[0] = rows;
        args.push_back(m_batch.atLevel(builder().values().add(piece), 1));
    }
    chunked.bodies.push_back(builder().block(args, [&] {
        const std::int64_t innerParallel = map.loop.chunk > 0 ? 1 : map.loop.parallel;
        const BatchBuilder::Entered inside(m_batch, m_batch.overRows(args[0], innerParallel, map.site));
        return expandedOutputs(map.bodies[0], args, map.site);
    }));
    std::vector<ValueInfo> outputs = infosOf(map.outputs);
    for (ValueInfo& output : outputs) {
        output.mayBeRagged = false;
    }
    bind(map.outputs, builder().node(std::move(chunked), outputs));
}

/// Adds the map's axis to the batch, after those of the maps around it.
void Vectorizer::inlineMap(const Node& map) {
    const Dim count = oldValues().shape(map.inputs[0])[0];
    const int outerRank = m_batch.batch().rank();
    ValueIds args;
    for (const ValueId old : map.inputs) {
        if (builder().values()[mapped(old)].mayBeRagged) {
            throw NotBatchable(map.site, "its input may be ragged");
        }
        if (oldValues().shape(old).size(0) <= 0) {
            throw NotBatchable(map.site, "a map inside a map may have no slices");
        }
        args.push_back(m_batch.relevel(m_batch.lift(mapped(old), outerRank, map.site), outerRank + 1, map.site));
    }
    if (map.loop.chunk > 0 && map.loop.chunk < count.size) {
        throw NotBatchable(map.site, "chunk bounds how many of an inner map's slices go at once");
    }
    Batch inner = m_batch.extended(count, map.site);
    inner.parallel = std::max(inner.parallel, map.loop.parallel);
    const BatchBuilder::Entered inside(m_batch, inner);
    const ValueIds outputs = expandedOutputs(map.bodies[0], args, map.site);
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        bind(map.outputs[index], m_batch.relevel(outputs[index], outerRank, map.site));
    }
}

Graph vectorizeMaps(const Graph& graph, SiteTable& sites) {
    const Graph vectorized = Vectorizer(graph, sites).run();
    return withoutUnusedHelpers(RelevelRemover(vectorized, sites).run());
}

} // namespace opscope
