#include "engine/streams/stream_traits.h"

#include "kernels/ops/op_table.h"

#include <algorithm>

namespace opscope {
namespace {

bool usesStateAmong(const Node& node, const ValueIds& values) {
    return containsNode(node, [&](const Node& inner) {
        return isStage(inner) && inner.detailAs<StageDetail>().hasState &&
               std::ranges::find(values, inner.inputs.back()) != values.end();
    });
}

} // namespace

bool isStage(const Node& node) {
    return opDef(node.op).kind == OpKind::Stage;
}

bool isSink(const Node& node) {
    return opDef(node.op).kind == OpKind::Sink;
}

std::vector<const Node*> stagesOf(const Block& block) {
    std::vector<const Node*> stages;
    for (const Node& node : block.nodes) {
        if (isStage(node)) {
            stages.push_back(&node);
        }
    }
    return stages;
}

bool asksForThreads(const Node& stage) {
    return stage.op == OpCode::DataPrefetch || stage.detailAs<StageDetail>().parallel != 1;
}

bool waits(const Node& node) {
    return containsNode(node, [](const Node& inner) {
        return inner.op == OpCode::Sleep || (isStage(inner) && inner.detailAs<StageDetail>().format != nullptr);
    });
}

bool sharesStreamState(const Node& node) {
    return usesStateAmong(node, node.captures);
}

bool couldRaceToCache(std::span<const Node* const> chain, const Node& sink) {
    bool isReshuffled = false;
    const auto cachesAnOrder = [&](const Node& node) {
        isReshuffled = isReshuffled || (node.op == OpCode::DataShuffle && node.detailAs<StageDetail>().hasState);
        return isReshuffled && node.op == OpCode::DataCache;
    };
    const auto leavesPassesOpen = [](const Node& node) {
        return node.op == OpCode::DataTake || node.op == OpCode::DataInterleave;
    };
    return std::ranges::any_of(chain, [&](const Node* stage) { return containsNode(*stage, cachesAnOrder); }) &&
           containsNode(sink, leavesPassesOpen);
}

bool stagesShareStreamState(const Node& sink) {
    return containsNode(sink, [](const Node& stage) {
        return isStage(stage) && containsNode(stage, [&](const Node& inner) {
                   return isSink(inner) && usesStateAmong(inner, stage.captures);
               });
    });
}

} // namespace opscope
