#include "kernels/codegen/folds.h"
#include "kernels/codegen/op_forms.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::codegen {
namespace {

/// Terms are added straight within a block, spread over the vector lanes, and the blocks' sums pairwise.
constexpr std::int64_t kBlockTerms = 256;
constexpr std::int64_t kNestedBlockTerms = 16;
/// The fewest threads that a block has.
constexpr std::int64_t kWarpThreads = 32;
/// A block works together on each of so few results, as sharing them would leave most threads idle.
constexpr std::int64_t kMostResultsInTurn = 4;

using PositionTerm = std::function<std::string(const std::string&)>;

std::string reductionClause(const KernelWriter& writer, std::string_view op, std::string_view variable) {
    return fmt::format(fmt::runtime(writer.dialect().reduceInto), op, variable);
}

void announceVectorLoop(KernelWriter& writer, std::string_view clauses) {
    if (!writer.dialect().vectorLoop.empty()) {
        writer.addLine(fmt::format(fmt::runtime(writer.dialect().vectorLoop), clauses));
    }
}

/// Whether the shape has at most so many elements, at every point of a sweep.
bool isAtMost(const Shape& shape, std::int64_t elements) {
    return std::ranges::all_of(shape, &Dim::isConstant) && shape.count() <= elements;
}

/// Fewer terms are better unrolled, which lets the compiler vectorize the loop around them.
bool fillsVector(Dim terms) {
    return !terms.isConstant() || terms.size >= KernelWriter::kVectorLanes;
}

/// Gives the variable that holds the sum. With `isVectorized`, `term` may write no statements.
std::string straightSum(KernelWriter& writer, DType dtype, const std::string& from, const std::string& to,
                        bool isVectorized, const PositionTerm& term) {
    std::string sum = writer.newName("sum");
    writer.line("{} {} = 0;", typeName(dtype), sum);
    if (isVectorized) {
        announceVectorLoop(writer, reductionClause(writer, "+", sum));
    }
    writer.loop(from, to, [&](const std::string& position) {
        const std::string value = term(position);
        if (isFloat(dtype)) {
            writer.line("{} += {};", sum, value);
        } else {
            const std::string formula = writer.dialect().formula(OpCode::Add, dtype);
            writer.line("{} = {};", sum, writer.call("add", dtype, formula, {dtype, dtype}, {sum, value}));
        }
    });
    return sum;
}

std::string pairwiseSum(KernelWriter& writer, DType dtype, const std::string& end, bool isPlain,
                        const PositionTerm& term) {
    const std::int64_t block = isPlain ? kBlockTerms : kNestedBlockTerms;
    const std::string partials = writer.newName("partials");
    const std::string blocks = writer.bind(DType::Int64, fmt::format("({} + {}) / {}", end, block - 1, block));
    writer.line("{} {}[64];", typeName(dtype), partials);
    writer.loop("0", blocks, [&](const std::string& number) {
        const std::string from = writer.bind(DType::Int64, fmt::format("{} * {}", number, block));
        const std::string to =
            writer.bind(DType::Int64, fmt::format("{0} + {1} < {2} ? {0} + {1} : {2}", from, block, end));
        const std::string sum = straightSum(writer, dtype, from, to, isPlain, term);
        writer.line("addPairwise_{}({}, {}, {});", typeName(dtype), partials, number, sum);
    });
    std::string total = writer.newName("sum");
    writer.line("{0} {1} = totalPairwise_{0}({2}, {3});", typeName(dtype), total, partials, blocks);
    return total;
}

/// By one thread, over the axes of `extent` that `index` does not hold yet.
std::string sumOver(KernelWriter& writer, DType dtype, const Shape& extent, const Index& index, const Term& term) {
    const auto axis = static_cast<int>(index.size());
    if (axis == extent.rank()) {
        return term(index);
    }
    const PositionTerm rest = [&](const std::string& position) {
        Index inner = index;
        inner.push_back(position);
        return sumOver(writer, dtype, extent, inner, term);
    };
    const bool isPlain = axis + 1 == extent.rank();
    const std::string end = writer.size(extent[axis]);
    return !isFloat(dtype) || isAtMost(extent.axes(axis, axis + 1), isPlain ? kBlockTerms : kNestedBlockTerms)
               ? straightSum(writer, dtype, "0", end, isPlain && fillsVector(extent[axis]), rest)
               : pairwiseSum(writer, dtype, end, isPlain, rest);
}

std::string sumInStep(KernelWriter& writer, DType dtype, const Shape& extent, const Term& term) {
    const std::string share =
        writer.bind(DType::Int64, fmt::format("({} + BLOCK_SIZE - 1 - THREAD_ID) / BLOCK_SIZE", writer.count(extent)));
    const PositionTerm own = [&](const std::string& turn) {
        return term(writer.unflatten(extent, fmt::format("({} * BLOCK_SIZE + THREAD_ID)", turn)));
    };
    std::string sum = !isFloat(dtype) || isAtMost(extent, kBlockTerms * kWarpThreads)
                          ? straightSum(writer, dtype, "0", share, true, own)
                          : pairwiseSum(writer, dtype, share, true, own);
    writer.combine("Sum", dtype, sum);
    return sum;
}

std::string extremeOver(KernelWriter& writer, DType dtype, const Shape& extent, bool isMax, const Term& term) {
    if (extent.rank() == 0) {
        return term({});
    }
    std::string best = writer.newName("best");
    writer.line("{} {} = {};", typeName(dtype), best, term(Index(static_cast<std::size_t>(extent.rank()), "0")));
    if (writer.isInStep()) {
        writer.shareEach(extent, [&](const Index& index) {
            writer.line("{0} = {1}_{2}({0}, {3});", best, isMax ? "max" : "min", typeName(dtype), term(index));
        });
        writer.combine(isMax ? "Max" : "Min", dtype, best);
        return best;
    }
    const std::string sawNan = writer.newName("nan");
    writer.line("i32 {} = 0;", sawNan);
    const int last = extent.rank() - 1;
    writer.forEach(extent.axes(0, last), [&](const Index& outer) {
        const std::string count = writer.size(extent[last]);
        if (fillsVector(extent[last])) {
            announceVectorLoop(writer, reductionClause(writer, isMax ? "max" : "min", best) +
                                           reductionClause(writer, "|", sawNan));
        }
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

std::string positionOfExtreme(KernelWriter& writer, DType dtype, const Shape& extent, bool isMax, const Term& term) {
    const std::string best = writer.newName("best");
    std::string where = writer.newName("where");
    writer.line("{} {} = {};", typeName(dtype), best, term({"0"}));
    writer.line("i32 {} = 0;", where);
    const auto consider = [&](const std::string& position) {
        const std::string value = writer.bind(dtype, term({position}));
        writer.line("if ({0} == {0} && ({1} {2} {0} || {1} != {1})) {{ {0} = {1}; {3} = (i32){4}; }}", best, value,
                    isMax ? '>' : '<', where, position);
    };
    if (!writer.isInStep()) {
        writer.loop("1", writer.size(extent[0]), consider);
        return where;
    }
    writer.shareEach(extent, [&](const Index& index) { consider(index[0]); });
    // The first position among the threads that hold the extreme.
    const std::string own = writer.bind(dtype, best);
    writer.combine(isMax ? "Max" : "Min", dtype, best);
    writer.line("if ({0} == {0} && {0} != {1}) {2} = 2147483647;", own, best, where);
    writer.combine("Min", DType::Int32, where);
    return where;
}

std::string squaredGap(KernelWriter& writer, DType dtype, const std::string& value, const std::string& centre) {
    return writer.call("squared_gap", dtype, "(a - b) * (a - b)", {dtype, dtype}, {value, centre});
}

Element foldedReduction(KernelWriter& writer, const Element& x, OpCode op, const Element* mean) {
    const Term element = [&](const Index& index) {
        const std::string value = writer.at(x, index);
        return op == OpCode::Std
                   ? squaredGap(writer, x.type.dtype, value, writer.at(*mean, {index.begin(), index.end() - 1}))
                   : value;
    };
    if (op == OpCode::Min || op == OpCode::Max) {
        return writeFold(writer, op == OpCode::Max ? "Max" : "Min", x.type.shape, element);
    }
    const std::string average = fmt::format("{{}} / {}", x.type.shape.size(x.type.rank() - 1));
    if (op == OpCode::Sum) {
        return writeFold(writer, "Sum", x.type.shape, element);
    }
    return writeFold(writer, "Sum", x.type.shape, element, op == OpCode::Std ? "sqrt(" + average + ")" : average);
}

} // namespace

std::string writeSum(KernelWriter& writer, DType dtype, const Shape& extent, const Term& term) {
    return writer.isInStep() && extent.rank() > 0 ? sumInStep(writer, dtype, extent, term)
                                                  : sumOver(writer, dtype, extent, {}, term);
}

void storeReduced(KernelWriter& writer, const Element& result, const Shape& extent, const Term& value) {
    const Shape& shape = result.type.shape;
    const auto assign = [&](const Index& index, const std::string& reduced) {
        writer.line("{} = {};", writer.at(result, index), reduced);
    };
    if (result.pointer.empty()) {
        assign({}, value({}));
    } else if (writer.isInStep() && isAtMost(shape, kMostResultsInTurn) && !isAtMost(extent, kWarpThreads)) {
        std::vector<std::pair<Index, std::string>> reduced;
        for (std::int64_t position = 0; position < shape.count(); ++position) {
            const Index index = writer.unflatten(shape, std::to_string(position));
            reduced.emplace_back(index, value(index));
        }
        writer.writeEach({}, [&](const Index&) {
            for (const auto& [index, text] : reduced) {
                assign(index, text);
            }
        });
    } else {
        writer.writeEach(shape, [&](const Index& index) { assign(index, value(index)); });
    }
}

Element writeReduction(KernelWriter& writer, const OpUse& use, OpCode op, const Element* mean) {
    const Element& x = use.inputs[0];
    const DType dtype = x.type.dtype;
    const int first = use.node.attributes.axis;
    const int last = first + use.node.attributes.axisCount;
    if (op != OpCode::ArgMin && op != OpCode::ArgMax && last > first && canFold(writer, x.type, first)) {
        return foldedReduction(writer, x, op, mean);
    }
    const Shape extent = x.type.shape.axes(first, last);
    const Element result =
        writer.declare({use.output.dtype, x.type.shape.axes(0, first).append(x.type.shape.from(last))});
    storeReduced(writer, result, extent, [&](const Index& outer) {
        const Term element = [&](const Index& inner) {
            Index index = outer;
            index.insert(index.begin() + first, inner.begin(), inner.end());
            return writer.at(x, index);
        };
        const auto average = [&](const Term& term) {
            const std::string sum = writeSum(writer, dtype, extent, term);
            return fmt::format("{} / ({}){}", sum, typeName(dtype), writer.count(extent));
        };
        std::string value;
        if (op == OpCode::Sum) {
            value = writeSum(writer, dtype, extent, element);
        } else if (op == OpCode::Mean) {
            value = average(element);
        } else if (op == OpCode::Std) {
            const std::string centre = writer.bind(dtype, writer.at(*mean, outer));
            value = fmt::format("sqrt({})", average([&](const Index& inner) {
                                    return squaredGap(writer, dtype, element(inner), centre);
                                }));
        } else if (op == OpCode::Min || op == OpCode::Max) {
            value = extremeOver(writer, dtype, extent, op == OpCode::Max, element);
        } else {
            value = positionOfExtreme(writer, dtype, extent, op == OpCode::ArgMax, element);
        }
        return value;
    });
    return result;
}

std::string reductionPrelude(const Dialect& dialect) {
    // Partial k holds the sum of 2^k blocks whenever bit k of the number of blocks is set.
    std::string text = dialect.vectorLoop.empty() ? "" : foldPrelude();
    for (const DType dtype : {DType::Float32, DType::Float64}) {
        if (dtype == DType::Float64 && !dialect.hasFloat64) {
            continue;
        }
        text += fmt::format("{0} void addPairwise_{1}({1}* partials, i64 blocks, {1} sum) {{\n"
                            "    for (; blocks & 1; blocks >>= 1) sum += *partials++;\n"
                            "    *partials = sum;\n}}\n"
                            "{0} {1} totalPairwise_{1}(const {1}* partials, i64 blocks) {{\n"
                            "    {1} sum = 0;\n"
                            "    for (; blocks; blocks >>= 1, ++partials) if (blocks & 1) sum += *partials;\n"
                            "    return sum;\n}}\n",
                            dialect.helper, typeName(dtype));
    }
    return text;
}

} // namespace opscope::codegen
