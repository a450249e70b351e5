#include "engine/streams/stream_traits.h"

#include <algorithm>

namespace opscope {

bool waits(const Node& node) {
    return containsNode(node, [](const Node& inner) {
        return inner.op == OpCode::Sleep || inner.op == OpCode::DataCsv || inner.op == OpCode::DataTfRecord ||
               inner.op == OpCode::DataSql;
    });
}

bool sharesStreamState(const Node& node) {
    return containsNode(node, [&](const Node& inner) {
        const bool hasState = inner.op == OpCode::DataShuffle || inner.op == OpCode::DataCache;
        return hasState && std::ranges::find(node.captures, inner.inputs.back()) != node.captures.end();
    });
}

} // namespace opscope
