#include "engine/measure/output_check.h"

#include "engine/check/inspect.h"
#include "engine/workload/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <type_traits>

namespace opscope {
namespace {

/// Roughly the square root of the dtype's precision: half of the digits have to agree.
template <class Float>
constexpr double kTolerance = std::is_same_v<Float, float> ? 2e-4 : 1e-8;
/// An output can cancel to nothing but the rounding errors of the inputs that went into it.
constexpr double kInputRoundings = 8;
/// A difference within this many tolerances is small.
constexpr double kSmallTolerances = 100;

/// The mean size of the finite values. A value near zero is often a difference of typical ones, and has their error.
template <class Float>
double typicalSize(std::span<const Float> values) {
    const double weight = 1 / static_cast<double>(values.size());
    double mean = 0;
    for (const double value : values) {
        mean += std::isfinite(value) ? std::abs(value) * weight : 0;
    }
    return mean;
}

/// In tolerances, so up to 1 is a match.
template <class Element>
double distance(Element found, Element expected, double typical, double inputSize) {
    if (found == expected) {
        return 0;
    }
    if constexpr (std::is_floating_point_v<Element>) {
        if (std::isfinite(found) && std::isfinite(expected)) {
            const double tolerance = (kTolerance<Element> * std::abs(expected)) + (kTolerance<Element> * typical) +
                                     (kInputRoundings * std::numeric_limits<Element>::epsilon() * inputSize) +
                                     std::numeric_limits<Element>::min();
            return std::abs(static_cast<double>(found) - expected) / tolerance;
        }
        if (std::isnan(found) && std::isnan(expected)) {
            return 0;
        }
    }
    return std::numeric_limits<double>::infinity();
}

std::vector<std::int64_t> indexOf(std::size_t position, const Shape& shape) {
    std::vector<std::int64_t> index;
    index.reserve(static_cast<std::size_t>(shape.rank()));
    for (int axis = 0; axis < shape.rank(); ++axis) {
        index.push_back(static_cast<std::int64_t>(position) / shape.count(axis + 1, shape.rank()) % shape.size(axis));
    }
    return index;
}

template <class Element>
std::optional<OutputDifference> compareValues(const OutputView& output, const void* reference, double inputSize) {
    const auto count = static_cast<std::size_t>(output.type.shape.count());
    const std::span found(static_cast<const Element*>(output.data), count);
    const std::span expected(static_cast<const Element*>(reference), count);
    double typical = 0;
    if constexpr (std::is_floating_point_v<Element>) {
        typical = typicalSize(expected);
    }
    std::size_t differing = 0;
    std::size_t worst = 0;
    double worstDistance = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double apart = distance(found[i], expected[i], typical, inputSize);
        differing += apart > 1 ? 1 : 0;
        if (apart > worstDistance) {
            worstDistance = apart;
            worst = i;
        }
    }
    if (differing == 0) {
        return std::nullopt;
    }
    // An output that is no larger than the rounding error of numbers near 1 may be nothing but such errors.
    bool isSmall = worstDistance <= kSmallTolerances;
    if constexpr (std::is_floating_point_v<Element>) {
        isSmall = isSmall || std::abs(found[worst] - expected[worst]) <= kTolerance<Element>;
    }
    return OutputDifference{fmt::format("differs in {} of {} values, most at [{}]: {} against {}", differing, count,
                                        fmt::join(indexOf(worst, output.type.shape), ", "), found[worst],
                                        expected[worst]),
                            isSmall};
}

/// NaNs come last.
template <class Element>
std::vector<Element> sorted(std::span<const Element> values) {
    std::vector<Element> copy(values.begin(), values.end());
    const auto nans = std::partition(copy.begin(), copy.end(), [](Element value) { return !std::isnan(value); });
    std::sort(copy.begin(), nans);
    return copy;
}

using OpNames = std::set<std::string, std::less<>>;

void collectOps(const Expression& expression, OpNames& ops) {
    if (expression.kind == Expression::Kind::Call) {
        ops.insert(expression.name);
    }
    for (const Expression& operand : expression.operands) {
        collectOps(operand, ops);
    }
}

void collectOps(const DrawnGraph& graph, OpNames& ops) {
    for (const DrawnNode& node : graph.nodes) {
        ops.insert(node.op);
        for (const auto& [key, value] : node.attributes) {
            if (const auto* text = value.as<std::string>(); text != nullptr && (key == "text" || key == "test")) {
                collectOps(parseExpression(*text), ops);
            }
        }
        for (const DrawnGraph& body : node.bodies) {
            collectOps(body, ops);
        }
    }
}

bool hasFloatNode(const Workload& workload) {
    return std::ranges::any_of(inspect(workload).types, [](const auto& entry) {
        return std::ranges::any_of(entry.second, [](const std::string& type) { return type.starts_with("float"); });
    });
}

} // namespace

ReferenceOutputs::ReferenceOutputs(std::span<const OutputView> outputs, std::span<const OutputView> inputs) {
    for (const OutputView& input : inputs) {
        visitDType(input.type.dtype, [&]<class Element>(Element) {
            if constexpr (std::is_floating_point_v<Element>) {
                const auto count = static_cast<std::size_t>(input.type.shape.count());
                m_inputSize =
                    std::max(m_inputSize, typicalSize(std::span(static_cast<const Element*>(input.data), count)));
            }
        });
    }
    for (const OutputView& output : outputs) {
        const auto* bytes = static_cast<const std::byte*>(output.data);
        m_outputs.push_back({output.type, output.rowLengths, {bytes, bytes + output.type.bytes()}});
    }
}

std::optional<OutputDifference> ReferenceOutputs::compare(std::span<const OutputView> outputs,
                                                          std::span<const OutputOrder> orders) const {
    if (outputs.size() != m_outputs.size()) {
        return OutputDifference{fmt::format("there are {} outputs against {}", outputs.size(), m_outputs.size())};
    }
    std::optional<OutputDifference> allowed;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
        const OutputOrder order = k < orders.size() ? orders[k] : OutputOrder::Fixed;
        const bool sorts = order == OutputOrder::Permuted;
        if (std::optional<OutputDifference> difference = compareOne(outputs[k], m_outputs[k], sorts)) {
            if (order != OutputOrder::Arbitrary) {
                difference->text = fmt::format("output {}{} {}", k, sorts ? ", once sorted," : "", difference->text);
                return difference;
            }
            allowed = {.text = fmt::format("{}output {}", allowed ? allowed->text + " and " : "", k),
                       .isAllowed = true};
        }
    }
    return allowed;
}

std::optional<OutputDifference> ReferenceOutputs::compareOne(const OutputView& found, const Copy& expected,
                                                             bool sorts) const {
    if (found.type.dtype != expected.type.dtype || !sameShape(found.type.shape, expected.type.shape)) {
        return OutputDifference{fmt::format("is {} against {}", describe(found.type), describe(expected.type))};
    }
    if (sorts ? sorted<std::int64_t>(found.rowLengths) != sorted<std::int64_t>(expected.rowLengths)
              : found.rowLengths != expected.rowLengths) {
        return OutputDifference{"has rows of other lengths"};
    }
    return visitDType(found.type.dtype, [&]<class Element>(Element) {
        if (!sorts) {
            return compareValues<Element>(found, expected.bytes.data(), m_inputSize);
        }
        const auto sortedAt = [&](const void* data) {
            return sorted<Element>(
                {static_cast<const Element*>(data), static_cast<std::size_t>(found.type.shape.count())});
        };
        const std::vector<Element> values = sortedAt(found.data);
        return compareValues<Element>({found.type, values.data()}, sortedAt(expected.bytes.data()).data(), m_inputSize);
    });
}

std::string howRoundingCouldExplain(const OutputDifference& difference, const Workload& workload) {
    if (difference.isSmall) {
        return "the difference is small";
    }
    OpNames ops;
    collectOps(workload.graph, ops);
    // A cast can make floats inside an expression whose result has none.
    if (!hasFloatNode(workload) && !ops.contains("cast")) {
        return {};
    }
    for (const std::string_view loop : {"while", "scan"}) {
        if (ops.contains(loop)) {
            return fmt::format("a '{}' loop can amplify it from step to step", loop);
        }
    }
    for (const std::string_view op :
         {"argmin", "argmax", "lt", "le", "gt", "ge", "eq", "ne", "floor", "floordiv", "mod", "cast"}) {
        if (ops.contains(op)) {
            return fmt::format("'{}' can fall either way on a near tie", op);
        }
    }
    return {};
}

} // namespace opscope
