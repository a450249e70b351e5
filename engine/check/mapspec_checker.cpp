#include "engine/check/mapspec_checker.h"

#include "engine/sweeps/sweep_detail.h"
#include "engine/workload/mapspec.h"
#include "kernels/ops/shape_rules.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

template <class Choice>
Choice choiceOf(const Attributes& attributes, std::string_view key, std::span<const std::string_view> names) {
    return static_cast<Choice>(attributes.has(key) ? std::ranges::find(names, attributes.text(key)) - names.begin()
                                                   : 0);
}

class MapSpecChecker {
public:
    MapSpecChecker(GraphChecker& checker, const ControlNode& source)
        : m_checker(checker), m_ops(checker.ops()), m_builder(m_ops.builder()), m_source(source),
          m_node{.op = OpCode::MapSpec, .site = m_ops.addSite(source.op, source.origin)}, m_slices(&source.scope) {}

    ValueIds check() {
        const MapSpec spec = parseMapSpec(m_source.attributes.text("spec"));
        m_detail.indices = spec.indices();
        if (m_detail.indices.size() > kMaxUserRank) {
            throw OperandError(fmt::format("'spec' has {} indices, but a tensor has at most {} axes",
                                           m_detail.indices.size(), kMaxUserRank));
        }
        readAttributes();
        for (const SpecArray& term : spec.inputs) {
            addInput(term);
        }
        const Shape sizes = sizesOfIndices();
        std::vector<ValueInfo> outputs;
        for (const ValueId output : m_node.bodies.emplace_back(body()).outputs) {
            outputs.push_back({stacked(output, sizes)});
        }
        m_node.detail = std::make_shared<const SweepDetail>(std::move(m_detail));
        return m_builder.node(std::move(m_node), outputs);
    }

private:
    void readAttributes() {
        const Attributes& attributes = m_source.attributes;
        m_detail.executor = choiceOf<Executor>(attributes, "executor", kExecutorNames);
        m_detail.storage = choiceOf<Storage>(attributes, "storage", kStorageNames);
        m_detail.workers = attributes.atLeast("workers", 1, 0);
        m_detail.chunk = attributes.atLeast("chunk", 1, 1);
        if (m_detail.executor != Executor::Serial) {
            m_detail.hostReason = fmt::format("the {} of a mapspec work on the host", attributes.text("executor"));
        } else if (m_detail.storage == Storage::Disk) {
            m_detail.hostReason = "a mapspec that stores on disk works on the host";
        }
    }

    void addInput(const SpecArray& term) {
        const ValueId whole = m_ops.denseTensor(m_source.scope.find(Reference{term.name}), m_node.site);
        const TensorType& type = m_builder.type(whole);
        if (std::ssize(term.indices) > type.rank()) {
            throw OperandError(fmt::format("'spec' gives '{}' {} index(es), but it is {}; {}", term.name,
                                           term.indices.size(), describe(type),
                                           type.rank() == 0 ? "leave it out, as the body sees every other name whole"
                                                            : "write at most one for each of its axes"));
        }
        // An axis without an index sorts last.
        const int none = static_cast<int>(m_detail.indices.size());
        std::vector<int> indices(static_cast<std::size_t>(type.rank()), none);
        std::ranges::transform(term.indices, indices.begin(), [&](const std::string& index) {
            return static_cast<int>(std::ranges::find(m_detail.indices, index) - m_detail.indices.begin());
        });
        const ValueId ordered = sortAxes(whole, indices);
        std::ranges::sort(indices);
        std::erase(indices, none);
        if (indices.empty()) {
            return;
        }
        const Shape slice = m_builder.shape(ordered).from(static_cast<int>(indices.size()));
        m_node.inputs.push_back(ordered);
        m_args.push_back(m_builder.values().add({{type.dtype, slice}}));
        m_detail.inputs.push_back({term.name, std::move(indices)});
        bindSlice(term.name, m_args.back());
    }

    ValueId sortAxes(ValueId value, const std::vector<int>& keys) {
        if (std::ranges::is_sorted(keys)) {
            return value;
        }
        OpAttributes attributes;
        const std::span axes = std::span(attributes.axes).first(keys.size());
        std::iota(axes.begin(), axes.end(), std::int8_t{0});
        std::ranges::stable_sort(axes, {}, [&](std::int8_t axis) { return keys[static_cast<std::uint8_t>(axis)]; });
        return m_builder.op(OpCode::Transpose, {value}, attributes, m_ops.sites().part(m_node.site, "transpose"));
    }

    /// A plain name is its node's first output, so the others stay whole.
    void bindSlice(const std::string& name, ValueId slice) {
        Operands outputs = m_source.scope.outputsOf(name);
        outputs.front() = slice;
        m_slices.declare(name);
        m_slices.define(name, std::move(outputs));
    }

    Shape sizesOfIndices() const {
        std::vector<const Shape*> shapes;
        shapes.reserve(m_node.inputs.size());
        for (const ValueId input : m_node.inputs) {
            shapes.push_back(&m_builder.shape(input));
        }
        return m_detail.sizesOf(shapes);
    }

    Block body() {
        const DrawnGraph& drawn = m_source.drawn.bodies.front();
        if (!drawn.args.empty()) {
            throw OperandError("the body of a mapspec takes no args, as it reads each slice by its name in 'spec'; "
                               "remove them");
        }
        if (drawn.outputs.empty()) {
            throw OperandError("'body' has no outputs; name at least one");
        }
        return m_builder.block(m_args, [&] {
            ValueIds outputs;
            for (const Operand& output : m_checker.body(drawn, {}, m_slices, m_source.origin)) {
                outputs.push_back(m_ops.denseTensor(output, m_node.site));
            }
            return outputs;
        });
    }

    TensorType stacked(ValueId slice, Shape sizes) const {
        TensorType type = withOwnUnknowns(m_builder.type(slice));
        if (sizes.rank() + type.rank() > kMaxUserRank) {
            throw OperandError(fmt::format("{} indices and the body's output {} make more than the {} axes that a "
                                           "tensor may have",
                                           sizes.rank(), describe(type), kMaxUserRank));
        }
        type.shape = sizes.append(type.shape);
        checkElementCount(type.shape);
        return type;
    }

    GraphChecker& m_checker;
    OpChecker& m_ops;
    Builder& m_builder;
    const ControlNode& m_source;
    Node m_node;
    SweepDetail m_detail;
    /// The names on the left, in front of the outer ones.
    Scope m_slices;
    ValueIds m_args;
};

} // namespace

ValueIds checkMapSpec(GraphChecker& checker, const ControlNode& node) {
    return MapSpecChecker(checker, node).check();
}

} // namespace opscope
