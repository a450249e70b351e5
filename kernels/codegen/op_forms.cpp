#include "kernels/codegen/op_forms.h"

#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace opscope {
namespace {

/// Above this many multiplications, the library's blocked product wins.
constexpr std::int64_t kLargestInlineProduct = 16384;

bool isSmallProduct(const Node& node, const ValueTable& values) {
    const Shape& a = values.shape(node.inputs[0]);
    const Shape& b = values.shape(node.inputs[1]);
    const double columns = b.rank() == 2 ? static_cast<double>(b.size(1)) : 1;
    return a.rank() <= 2 && b.rank() <= 2 && static_cast<double>(a.count()) * columns <= kLargestInlineProduct;
}

} // namespace

bool canGenerate(const Node& node, const ValueTable& values) {
    switch (opDef(node.op).kind) {
    case OpKind::Constant:
    case OpKind::Pointwise:
    case OpKind::Reduction:
    case OpKind::ArgReduction:
    case OpKind::View:
    case OpKind::Transpose:
    case OpKind::Concat:
    case OpKind::Range:
    case OpKind::Length:
        return true;
    case OpKind::Source:
        return node.op == OpCode::Fill;
    case OpKind::Selection:
        return node.op == OpCode::Slice;
    case OpKind::Gather:
    case OpKind::Update:
        return node.attributes.batchRank == 0;
    case OpKind::MatMul:
        return isSmallProduct(node, values);
    case OpKind::Control:
        return node.op != OpCode::Call && node.op != OpCode::HostCall;
    default:
        return node.op == OpCode::Expand;
    }
}

namespace codegen {
namespace {

template <class T>
std::string spell(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        if (std::isfinite(value)) {
            return fmt::format("{:a}{}", static_cast<double>(value), std::is_same_v<T, float> ? "f" : "");
        }
        return std::isnan(value) ? "NAN" : fmt::format("{}INFINITY", value < 0 ? "-" : "");
    } else {
        // No suffix means 64 bits in all dialects, but a literal without one is as wide as it has to be.
        // The smallest int64 is no literal, but the negative of one too large.
        const auto wide = static_cast<std::int64_t>(value);
        return wide < 0 ? fmt::format("({} - 1)", wide + 1) : std::to_string(wide);
    }
}

Element constant(const OpUse& use) {
    return visitDType(use.output.dtype, [&](auto value) {
        std::memcpy(&value, use.node.constant->bytes.data(), sizeof value);
        return Element{use.output, fmt::format("(({}){})", typeName(use.output.dtype), spell(value))};
    });
}

Element deferred(const OpUse& use, std::function<std::string(const Index&)> formula) {
    int depth = 0;
    for (const Element& input : use.inputs) {
        depth = std::max(depth, input.depth);
    }
    return {use.output, {}, {}, std::move(formula), depth + 1};
}

Element pointwise(KernelWriter& writer, const OpUse& use) {
    const OpDef& op = opDef(use.node.op);
    const DType dtype = use.inputs.back().type.dtype;
    const auto applying = [&writer, inputs = use.inputs, shape = use.output.shape](
                              const std::string& name, DType result, const std::string& formula) {
        return [=, &writer](const Index& index) {
            std::vector<DType> types;
            std::vector<std::string> operands;
            for (const Element& input : inputs) {
                types.push_back(input.type.dtype);
                operands.push_back(writer.broadcastAt(input, shape, index));
            }
            return writer.call(name, result, formula, types, operands);
        };
    };
    if (op.code == OpCode::Cast) {
        const DType to = use.output.dtype;
        return deferred(use, applying(fmt::format("{}_of", typeName(to)), to, device::castFormula(dtype, to, "a")));
    }
    if (op.canFault(dtype)) {
        const auto fault = applying(fmt::format("{}_fault", op.name), DType::Bool, std::string(op.formula.fault));
        writer.failIfAny(use.output.shape, fault, use.node.site, std::string(op.formula.faultMessage));
    }
    return deferred(use, applying(std::string(op.name), use.output.dtype, writer.dialect().formula(op.code, dtype)));
}

Element transpose(KernelWriter& writer, const OpUse& use) {
    return deferred(use, [&writer, x = use.inputs[0], axes = use.node.attributes.axes](const Index& index) {
        Index source(index.size());
        for (std::size_t axis = 0; axis < index.size(); ++axis) {
            source[static_cast<std::size_t>(static_cast<unsigned char>(axes[axis]))] = index[axis];
        }
        return writer.at(x, source);
    });
}

Index shifted(Index index, int axis, std::string_view offset) {
    std::string& position = index[static_cast<std::size_t>(axis)];
    position = fmt::format("({} + {})", position, offset);
    return index;
}

Element concat(KernelWriter& writer, const OpUse& use) {
    const int axis = use.node.attributes.axis;
    Element result = writer.declare(use.output);
    std::string offset = "0";
    for (const Element& input : use.inputs) {
        writer.writeEach(input.type.shape, [&](const Index& index) {
            const std::string value = writer.at(input, index);
            writer.line("{} = {};", writer.at(result, shifted(index, axis, offset)), value);
        });
        offset = writer.bind(DType::Int64, fmt::format("{} + {}", offset, writer.size(input.type.shape[axis])));
    }
    return result;
}

std::string fromEitherEnd(KernelWriter& writer, const std::string& position, const std::string& size) {
    return writer.call("from_either_end", DType::Int64, "a < 0 ? a + b : a", {DType::Int64, DType::Int64},
                       {position, size});
}

void checkIndices(KernelWriter& writer, const OpUse& use) {
    const std::string size = writer.size(use.inputs[0].type.shape[0]);
    const auto isOutside = [&](const Index& index) {
        return fmt::format("{0} < -{1} || {0} >= {1}", writer.at(use.inputs[1], index), size);
    };
    writer.failIfAny(use.inputs[1].type.shape, isOutside, use.node.site,
                     fmt::format("an index is out of range for {} rows", use.inputs[0].type.shape.size(0)));
}

Element slice(KernelWriter& writer, const OpUse& use) {
    const int axis = use.node.attributes.axis;
    const std::string size = writer.size(use.inputs[0].type.shape[axis]);
    const std::string start = writer.bind(DType::Int64, fromEitherEnd(writer, writer.at(use.inputs[1], {}), size));
    return deferred(use, [&writer, x = use.inputs[0], axis, start](const Index& index) {
        return writer.at(x, shifted(index, axis, fmt::format("({0} < 0 ? 0 : {0})", start)));
    });
}

Element gather(KernelWriter& writer, const OpUse& use) {
    checkIndices(writer, use);
    const std::string size = writer.size(use.inputs[0].type.shape[0]);
    return deferred(use, [&writer, x = use.inputs[0], rows = use.inputs[1], size](const Index& index) {
        const auto rest = index.begin() + rows.type.rank();
        Index source{fromEitherEnd(writer, writer.at(rows, {index.begin(), rest}), size)};
        source.insert(source.end(), rest, index.end());
        return writer.at(x, source);
    });
}

Element update(KernelWriter& writer, const OpUse& use) {
    OpUse onCopy = use;
    onCopy.inputs[0] = writer.declare(use.output);
    writer.store(onCopy.inputs[0], use.inputs[0]);
    writeUpdateInPlace(writer, onCopy);
    return onCopy.inputs[0];
}

Element matmul(KernelWriter& writer, const OpUse& use) {
    const Element& a = use.inputs[0];
    const Element& b = use.inputs[1];
    const Dim inner = b.type.shape[0];
    const auto with = [](Index index, const std::string& last) {
        index.push_back(last);
        return index;
    };
    Element result = writer.declare(use.output);
    if (b.type.rank() == 1 || writer.isInStep()) {
        const Shape extent = Shape().append(inner);
        storeReduced(writer, result, extent, [&](const Index& index) {
            const auto columns = index.begin() + a.type.rank() - 1;
            return writeSum(writer, use.output.dtype, extent, [&](const Index& k) {
                const std::string left = writer.at(a, with({index.begin(), columns}, k[0]));
                return fmt::format("{} * {}", left, writer.at(b, columns == index.end() ? k : with(k, *columns)));
            });
        });
        return result;
    }
    writer.forEach(a.type.shape.axes(0, a.type.rank() - 1), [&](const Index& row) {
        // Adding scaled rows of b keeps the innermost loop on adjacent memory.
        const std::string columns = writer.size(b.type.shape[1]);
        writer.loop("0", columns,
                    [&](const std::string& j) { writer.line("{} = 0;", writer.at(result, with(row, j))); });
        writer.loop("0", writer.size(inner), [&](const std::string& k) {
            const std::string scale = writer.bind(use.output.dtype, writer.at(a, with(row, k)));
            writer.loop("0", columns, [&](const std::string& j) {
                const std::string term = writer.at(b, {k, j});
                writer.line("{} += {} * {};", writer.at(result, with(row, j)), scale, term);
            });
        });
    });
    return result;
}

} // namespace

bool needsStoredOperand(const Node& node, std::size_t index, const ValueTable& values) {
    const TensorType& operand = values.type(node.inputs[index]);
    switch (opDef(node.op).kind) {
    case OpKind::Pointwise:
        return opDef(node.op).canFault(operand.dtype) || !sameShape(operand.shape, values.shape(node.outputs[0]));
    case OpKind::Reduction:
        return node.op == OpCode::Std;
    case OpKind::ArgReduction:
    case OpKind::Transpose:
    case OpKind::Concat:
        return false;
    default:
        return true;
    }
}

void writeUpdateInPlace(KernelWriter& writer, const OpUse& use) {
    checkIndices(writer, use);
    const std::string size = writer.size(use.output.shape[0]);
    const std::string row = writer.bind(DType::Int64, fromEitherEnd(writer, writer.at(use.inputs[1], {}), size));
    writer.store(writer.row(use.inputs[0], row), use.inputs[2]);
}

Element writeOp(KernelWriter& writer, const OpUse& use) {
    const std::string type(typeName(use.output.dtype));
    switch (opDef(use.node.op).kind) {
    case OpKind::Constant:
        return constant(use);
    case OpKind::Pointwise:
        return pointwise(writer, use);
    case OpKind::View:
        return {use.output, use.inputs[0].variable, use.inputs[0].pointer};
    case OpKind::Transpose:
        return transpose(writer, use);
    case OpKind::Concat:
        return concat(writer, use);
    case OpKind::Selection:
        return slice(writer, use);
    case OpKind::Gather:
        return gather(writer, use);
    case OpKind::Update:
        return update(writer, use);
    case OpKind::MatMul:
        return matmul(writer, use);
    case OpKind::Range:
        return deferred(use, [type](const Index& index) { return fmt::format("({}){}", type, index[0]); });
    case OpKind::Length:
        return {use.output, fmt::format("(i32){}", writer.size(use.inputs[0].type.shape[use.node.attributes.axis]))};
    default: // Fill and Expand repeat their first operand.
        return deferred(use, [&writer, x = use.inputs[0], shape = use.output.shape](const Index& index) {
            return writer.broadcastAt(x, shape, index);
        });
    }
}

} // namespace codegen
} // namespace opscope
