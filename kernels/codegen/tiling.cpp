#include "kernels/codegen/tiling.h"

#include "kernels/ops/op_table.h"

#include <algorithm>
#include <unordered_map>

namespace opscope::codegen {
namespace {

/// A tile of such rows stays in the first-level cache.
constexpr std::int64_t kWidestRow = 256;
/// Of all the values of one row. Those that are stored lie on the stack.
constexpr std::int64_t kMostRowBytes = 16384;
/// A multiple of the rows that one fold takes.
constexpr std::int64_t kTileRows = 16;
/// The copies by columns lie on the stack too.
constexpr std::int64_t kMostCopiedBytes = 65536;
constexpr std::size_t kMostCopies = 4;

bool isReduction(const Node& node) {
    const OpKind kind = opDef(node.op).kind;
    return kind == OpKind::Reduction || kind == OpKind::ArgReduction;
}

bool gainsByTiles(const Node& fused, const ValueTable& values) {
    const Block& body = fused.bodies[0];
    if (fused.attributes.batchRank == 0 || std::ranges::none_of(body.nodes, isReduction)) {
        return false;
    }
    const auto isNarrow = [&](ValueId value) {
        return isBounded(values.shape(value)) && values.shape(value).count() <= kWidestRow;
    };
    std::int64_t bytes = 0;
    for (const Node& node : body.nodes) {
        if (!node.bodies.empty() || !std::ranges::all_of(node.inputs, isNarrow) || !isNarrow(node.outputs[0])) {
            return false;
        }
        bytes += values.type(node.outputs[0]).bytes();
    }
    return bytes <= kMostRowBytes;
}

} // namespace

bool isBounded(const Shape& shape) {
    return std::ranges::all_of(shape, [](Dim dim) { return dim.isConstant() || dim.symbol == kTileSymbol; });
}

std::optional<TiledKernel> tileRows(const Node& fused, const ValueTable& values) {
    if (!gainsByTiles(fused, values)) {
        return std::nullopt;
    }
    TiledKernel tiled{fused, values.successor(), kTileRows};
    std::unordered_map<ValueId, ValueId> renamed;
    const auto define = [&](ValueIds& ids, bool isByRow) {
        for (ValueId& id : ids) {
            TensorType type = values.type(id);
            type.shape = isByRow ? type.shape.withLeading({kTileRows, kTileSymbol}) : type.shape;
            id = renamed[id] = tiled.values.add({type});
        }
    };
    const auto use = [&](ValueIds& ids) {
        std::ranges::transform(ids, ids.begin(), [&](ValueId id) { return renamed.at(id); });
    };
    Block& body = tiled.fused.bodies[0];
    define(tiled.fused.captures, false);
    define(body.args, true);
    // In a chain every op reads a row of its own rank, so what all rows share still broadcasts as it did.
    for (Node& node : body.nodes) {
        use(node.inputs);
        define(node.outputs, node.op != OpCode::Const);
        ++node.attributes.axis;
    }
    use(body.outputs);
    return tiled;
}

bool isBestReadByColumn(ValueId capture, const Node& fused, const ValueTable& values) {
    constexpr std::int64_t kMostColumns = 7;
    constexpr std::int64_t kFewestPoints = 16;
    const TensorType& table = values.type(capture);
    const std::int64_t columns = table.rank() < 2 ? 0 : table.shape.size(table.rank() - 1);
    if (fused.attributes.batchRank == 0 || !isBounded(table.shape) || columns < 2 || columns > kMostColumns ||
        table.shape.count() < kFewestPoints * columns || table.bytes() > kMostCopiedBytes ||
        fused.captures.size() > kMostCopies) {
        return false;
    }
    const Block& body = fused.bodies[0];
    const auto isInChain = [](const Node& node) { return node.bodies.empty(); };
    const auto reducesPoints = [&](const Node& node) {
        return isReduction(node) && node.attributes.axis == values.shape(node.inputs[0]).rank() - 1;
    };
    const auto holdsNoPoints = [&](ValueId output) {
        return values.shape(output).rank() == 0 || (values.shape(output).end() - 1)->size != columns;
    };
    return std::ranges::all_of(body.nodes, isInChain) && std::ranges::any_of(body.nodes, reducesPoints) &&
           std::ranges::all_of(body.outputs, holdsNoPoints);
}

} // namespace opscope::codegen
