#include "kernels/codegen/op_forms.h"

#include <fmt/core.h>

namespace opscope::codegen {
namespace {

/// Terms are added straight within a block, spread over the vector lanes, and the blocks' sums pairwise.
constexpr std::int64_t kBlockTerms = 256;
constexpr std::int64_t kNestedBlockTerms = 16;

using Term = std::function<std::string(const Index&)>;

std::string reductionClause(const KernelWriter& writer, std::string_view op, std::string_view variable) {
    return fmt::format(fmt::runtime(writer.dialect().reduceInto), op, variable);
}

void announceVectorLoop(KernelWriter& writer, std::string_view clauses) {
    writer.addLine(fmt::format(fmt::runtime(writer.dialect().vectorLoop), clauses));
}

/// Over the axes of `extent` that `index` does not hold yet.
std::string sumOver(KernelWriter& writer, DType dtype, const Shape& extent, const Index& index, const Term& term) {
    const auto axis = static_cast<int>(index.size());
    if (axis == extent.rank()) {
        return term(index);
    }
    return writeSum(writer, dtype, extent[axis], axis + 1 == extent.rank(), [&](const std::string& position) {
        Index inner = index;
        inner.push_back(position);
        return sumOver(writer, dtype, extent, inner, term);
    });
}

std::string extremeOver(KernelWriter& writer, DType dtype, const Shape& extent, bool isMax, const Term& term) {
    if (extent.rank() == 0) {
        return term({});
    }
    const std::string best = writer.newName("best");
    const std::string sawNan = writer.newName("nan");
    writer.line("{} {} = {};", cType(dtype), best, term(Index(static_cast<std::size_t>(extent.rank()), "0")));
    writer.line("i32 {} = 0;", sawNan);
    const int last = extent.rank() - 1;
    writer.forEach(extent.axes(0, last), [&](const Index& outer) {
        const std::string count = writer.size(extent[last]);
        announceVectorLoop(writer,
                           reductionClause(writer, isMax ? "max" : "min", best) + reductionClause(writer, "|", sawNan));
        writer.loop("0", count, [&](const std::string& position) {
            Index index = outer;
            index.push_back(position);
            const std::string value = writer.bind(dtype, term(index));
            writer.line("{0} = {1} {2} {0} ? {1} : {0};", best, value, isMax ? '>' : '<');
            writer.line("{0} |= {1} != {1};", sawNan, value);
        });
    });
    return isFloat(dtype) ? fmt::format("({} ? NAN : {})", sawNan, best) : best;
}

std::string positionOfExtreme(KernelWriter& writer, DType dtype, Dim count, bool isMax, const Term& term) {
    const std::string best = writer.newName("best");
    std::string where = writer.newName("where");
    writer.line("{} {} = {};", cType(dtype), best, term({"0"}));
    writer.line("i32 {} = 0;", where);
    writer.loop("1", writer.size(count), [&](const std::string& position) {
        const std::string value = writer.bind(dtype, term({position}));
        writer.line("if ({0} == {0} && ({1} {2} {0} || {1} != {1})) {{ {0} = {1}; {3} = (i32){4}; }}", best, value,
                    isMax ? '>' : '<', where, position);
    });
    return where;
}

} // namespace

std::string writeSum(KernelWriter& writer, DType dtype, Dim count, bool isPlain,
                     const std::function<std::string(const std::string&)>& term) {
    const auto straightSum = [&](const std::string& from, const std::string& to) {
        std::string sum = writer.newName("sum");
        writer.line("{} {} = 0;", cType(dtype), sum);
        if (isPlain) {
            announceVectorLoop(writer, reductionClause(writer, "+", sum));
        }
        writer.loop(from, to, [&](const std::string& position) {
            const std::string value = term(position);
            writer.line("{} += {};", sum, value);
        });
        return sum;
    };
    const std::int64_t block = isPlain ? kBlockTerms : kNestedBlockTerms;
    const std::string end = writer.size(count);
    if (!isFloat(dtype) || (count.isConstant() && count.size <= block)) {
        return straightSum("0", end);
    }
    const std::string partials = writer.newName("partials");
    const std::string blocks = writer.bind(DType::Int64, fmt::format("({} + {}) / {}", end, block - 1, block));
    writer.line("{} {}[64];", cType(dtype), partials);
    writer.loop("0", blocks, [&](const std::string& number) {
        const std::string from = writer.bind(DType::Int64, fmt::format("{} * {}", number, block));
        const std::string to =
            writer.bind(DType::Int64, fmt::format("{0} + {1} < {2} ? {0} + {1} : {2}", from, block, end));
        const std::string sum = straightSum(from, to);
        writer.line("addPairwise_{}({}, {}, {});", cType(dtype), partials, number, sum);
    });
    return writer.bind(dtype, fmt::format("totalPairwise_{}({}, {})", cType(dtype), partials, blocks));
}

Element writeReduction(KernelWriter& writer, const OpUse& use, OpCode op, const Element* mean) {
    const Element& x = use.inputs[0];
    const DType dtype = x.type.dtype;
    const int first = use.node.attributes.axis;
    const int last = first + use.node.attributes.axisCount;
    const Shape extent = x.type.shape.axes(first, last);
    const Element result =
        writer.declare({use.output.dtype, x.type.shape.axes(0, first).append(x.type.shape.from(last))});
    writer.forEach(result.type.shape, [&](const Index& outer) {
        const Term element = [&](const Index& inner) {
            Index index = outer;
            index.insert(index.begin() + first, inner.begin(), inner.end());
            return writer.at(x, index);
        };
        const auto average = [&](const Term& term) {
            const std::string sum = sumOver(writer, dtype, extent, {}, term);
            return fmt::format("{} / ({}){}", sum, cType(dtype), writer.count(extent));
        };
        std::string value;
        if (op == OpCode::Sum) {
            value = sumOver(writer, dtype, extent, {}, element);
        } else if (op == OpCode::Mean) {
            value = average(element);
        } else if (op == OpCode::Std) {
            const std::string centre = writer.bind(dtype, writer.at(*mean, outer));
            value = fmt::format("sqrt({})", average([&](const Index& inner) {
                                    return writer.call("squared_gap", dtype, "(a - b) * (a - b)", {dtype, dtype},
                                                       {element(inner), centre});
                                }));
        } else if (op == OpCode::Min || op == OpCode::Max) {
            value = extremeOver(writer, dtype, extent, op == OpCode::Max, element);
        } else {
            value = positionOfExtreme(writer, dtype, extent[0], op == OpCode::ArgMax, element);
        }
        writer.line("{} = {};", writer.at(result, outer), value);
    });
    return result;
}

std::string reductionPrelude(const Dialect& dialect) {
    // Partial k holds the sum of 2^k blocks whenever bit k of the number of blocks is set.
    std::string text;
    for (const char* type : {"f32", "f64"}) {
        text += fmt::format("{0} void addPairwise_{1}({1}* partials, i64 blocks, {1} sum) {{\n"
                            "    for (; blocks & 1; blocks >>= 1) sum += *partials++;\n"
                            "    *partials = sum;\n}}\n"
                            "{0} {1} totalPairwise_{1}(const {1}* partials, i64 blocks) {{\n"
                            "    {1} sum = 0;\n"
                            "    for (; blocks; blocks >>= 1, ++partials) if (blocks & 1) sum += *partials;\n"
                            "    return sum;\n}}\n",
                            dialect.helper, type);
    }
    return text;
}

} // namespace opscope::codegen
