// Recipes for the ops that have bodies.

#include "tests/properties/draft.h"

#include <algorithm>

namespace opscope::test {
namespace {

using enum DTypeClass;
using Types = std::vector<ValueType>;

constexpr std::int64_t kMostSteps = 5;

/// Adds the node and offers each of its outputs.
void addOwner(Draft& draft, const std::string& op, JsonList inputs, JsonObject attributes,
              std::vector<DrawnGraph> bodies, const Types& outputs) {
    const std::string id = draft.node(op, std::move(inputs), std::move(attributes), {}, std::move(bodies)).name;
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        draft.offer({outputs[output], outputs.size() == 1 ? id : fmt::format("{}.{}", id, output)});
    }
}

JsonObject sometimes(Draft& draft, std::initializer_list<const char*> keys) {
    JsonObject attributes;
    for (const char* key : keys) {
        if (draft.chance(20)) {
            attributes.emplace_back(key, std::int64_t{draft.between(1, 4)});
        }
    }
    return attributes;
}

Values pickOutputs(Draft& draft, int count, const ValueFilter& fits = {}) {
    Values outputs;
    for (int i = 0; i < count; ++i) {
        outputs.push_back(draft.any(Any, 0, fits));
    }
    return outputs;
}

/// Whether the size can differ between the runs of a body whose node is at that depth.
bool varies(const Size& size, int ownerDepth) {
    return size.dataDepth > ownerDepth;
}

/// An arg's size that Draft::body is to label.
Size changing(const Size& size) {
    return {"", size.least, size.most};
}

Values slicedInputs(Draft& draft, bool allowsRagged) {
    const auto isSliceable = [&](const Value& value) {
        const std::int64_t mostSlices = draft.style().isLarge && draft.depth() == 0 ? 600 : 20;
        return value.sizes[0].most <= mostSlices && (value.sizes[0].least > 0 || !draft.style().hidesSizes);
    };
    const std::optional<Value> ragged = draft.pick([&](const Value& value) { return allowsRagged && value.isRagged; });
    Values inputs{ragged && draft.chance(70) ? *ragged : draft.any(Any, 1, isSliceable)};
    const Size slices = inputs[0].sizes[0];
    if (draft.chance(40)) {
        inputs.push_back(
            slices.isFromParams()
                ? draft.withSizes(draft.randomDType(), joined({slices}, draft.randomSizes(draft.between(0, 1))))
                : inputs[0]);
    }
    return inputs;
}

void appendSlices(Types& args, const Values& inputs) {
    for (const Value& input : inputs) {
        ValueType& slice = args.emplace_back(ValueType{input.dtype, withoutAxis(input.sizes, 0), input.magnitude});
        if (input.isRagged) {
            slice.sizes[0] = changing(slice.sizes[0]);
        }
    }
}

ValueType stacked(Draft& draft, const Size& slices, ValueType slice) {
    slice.isRagged = !slice.sizes.empty() && varies(slice.sizes[0], draft.depth());
    // With no slices, an axis that depends on data is empty.
    for (Size& size : slice.sizes) {
        if (!size.isFromParams() && (slices.least == 0 || varies(size, draft.depth()))) {
            size = draft.dataSize(slices.least == 0 ? 0 : size.least, size.most);
        }
    }
    slice.sizes = joined({slices}, slice.sizes);
    return slice;
}

/// Accepts the values whose axes, from `firstAxis` on, are the same in every run of the body.
ValueFilter isSteady(int ownerDepth, std::size_t firstAxis) {
    return [=](const Value& value) {
        return std::none_of(value.sizes.begin() + static_cast<std::ptrdiff_t>(std::min(firstAxis, value.sizes.size())),
                            value.sizes.end(), [=](const Size& size) { return varies(size, ownerDepth); });
    };
}

void addMap(Draft& draft) {
    const Values inputs = slicedInputs(draft, true);
    const Size slices = inputs[0].sizes[0];
    Types args;
    appendSlices(args, inputs);
    Values results;
    DrawnGraph body = draft.body("body", args, slices.most, [&, fits = isSteady(draft.depth(), 1)](const Values&) {
        addRandomNodes(draft, draft.between(0, 4));
        return results = pickOutputs(draft, draft.oneOf({1, 1, 2, 3}), fits);
    });
    Types outputs;
    for (const Value& result : results) {
        outputs.push_back(stacked(draft, slices, result));
    }
    addOwner(draft, "map", namesOf(inputs), sometimes(draft, {"parallel", "chunk"}), {std::move(body)}, outputs);
}

/// The values that a loop carries. They may swap places, stay as they are, or gain a row in each step.
class Carried {
public:
    Carried(Draft& draft, int count, std::int64_t steps) : m_draft(draft) {
        for (int i = 0; i < count; ++i) {
            addValue(steps);
        }
    }

    const JsonList& inputs() const { return m_inputs; }
    const Types& args() const { return m_args; }

    Values next(const Values& args) {
        Values values;
        for (std::size_t i = 0; i < m_args.size(); ++i) {
            const Value value = changed(args[i]);
            values.push_back(grows(m_args[i]) ? m_draft.expr(value, "concat({}, {}[-1:])", args[i].name, value.name)
                                              : value);
            if (i > 0 && !grows(m_args[i]) && m_args[i].dtype == m_args[i - 1].dtype &&
                m_args[i].sizes == m_args[i - 1].sizes && m_draft.chance(70)) {
                std::swap(values[i], values[i - 1]);
            }
        }
        return values;
    }

    Types outputs() {
        Types types = m_args;
        for (ValueType& type : types) {
            if (grows(type)) {
                type.sizes[0] = m_draft.dataSize(type.sizes[0].least, type.sizes[0].most);
            }
        }
        return types;
    }

private:
    static bool grows(const ValueType& type) { return !type.sizes.empty() && type.sizes[0].name.empty(); }

    Value changed(const Value& value) {
        // An update that is done in place must not show in whatever else reads the old value.
        if (!value.sizes.empty() && value.sizes[0].least > 0 && m_draft.chance(30)) {
            const Value updated = withOneRowUpdated(m_draft, value);
            return m_draft.chance(30) ? withOneRowUpdated(m_draft, m_draft.offer(updated)) : updated;
        }
        if (areFromParams(value.sizes) && m_draft.chance(20)) {
            return m_draft.withSizes(value.dtype, value.sizes);
        }
        return m_draft.chance(80) ? m_draft.like(value) : value;
    }

    void addValue(std::int64_t steps) {
        if (m_draft.chance(15)) {
            m_inputs.push_back(m_draft.oneOf<JsonValue>({std::int64_t{1}, std::string("count")}));
            m_args.push_back({DType::Int32});
            return;
        }
        m_last = m_last && m_draft.chance(50) ? m_draft.like(*m_last) : m_draft.any(Any);
        m_inputs.emplace_back(m_last->name);
        ValueType& arg = m_args.emplace_back(ValueType{m_last->dtype, m_last->sizes});
        if (!arg.sizes.empty() && !m_draft.style().isFusible && m_draft.chance(20)) {
            arg.sizes[0] = changing(arg.sizes[0]);
            arg.sizes[0].most += steps;
        }
    }

    Draft& m_draft;
    JsonList m_inputs;
    Types m_args;
    std::optional<Value> m_last;
};

/// A loop that counts from 0 to `steps`, an expression of int32 that must not be negative.
void addCountedWhile(Draft& draft, const std::string& steps) {
    Carried carried(draft, draft.between(1, 3), kMostSteps);
    Types args = carried.args();
    args.push_back({DType::Int32, {}, kMostSteps});
    std::string test;
    DrawnGraph body = draft.body("body", args, kMostSteps, [&](const Values& named) {
        const Value& counter = named.back();
        // With `!=`, and with this division, a slice that went on past its end would hang or fail.
        test = fmt::format("{} {} {}", counter.name, draft.oneOf({"<", "!="}), steps);
        if (draft.chance(30)) {
            draft.offer(draft.expr({}, "12 // ({} - {})", steps, counter.name));
        }
        if (draft.chance(30)) {
            test += fmt::format(" and sum(cast({}, dtype=int32)) % 4 != 1", named.front().name);
        }
        addRandomNodes(draft, draft.between(0, 3));
        Values next = carried.next(named);
        next.push_back(draft.expr(counter, "{} + 1", counter.name));
        return next;
    });
    JsonList inputs = carried.inputs();
    inputs.emplace_back(std::int64_t{0});
    JsonObject attributes = sometimes(draft, {"unroll"});
    attributes.emplace_back("test", test);
    attributes.emplace_back("max_steps", draft.oneOf<std::int64_t>({kMostSteps, draft.style().mayFail ? 3 : 1000}));
    Types outputs = carried.outputs();
    outputs.push_back(args.back());
    addOwner(draft, "while", inputs, attributes, {std::move(body)}, outputs);
}

void addWhile(Draft& draft) {
    addCountedWhile(draft,
                    draft.chance(35)
                        ? draft.oneOf<std::string>({"0", "1", "3", "5", "count"})
                        : draft.expr({}, "{} % {}", draft.operandFor(DType::Int32, {}).name, kMostSteps + 1).name);
}

void addScan(Draft& draft) {
    const Values sliced = slicedInputs(draft, false);
    const Size slices = sliced[0].sizes[0];
    const int carry = draft.oneOf({0, 1, 1, 1, 2, 2, 3});
    Carried carried(draft, carry, slices.most);
    Types args = carried.args();
    appendSlices(args, sliced);
    Values perStep;
    DrawnGraph body =
        draft.body("body", args, slices.most, [&, fits = isSteady(draft.depth(), 0)](const Values& named) {
            addRandomNodes(draft, draft.between(0, 3));
            Values outputs = carried.next(named);
            perStep = pickOutputs(draft, draft.between(carry == 0 ? 1 : 0, 2), fits);
            outputs.insert(outputs.end(), perStep.begin(), perStep.end());
            return outputs;
        });
    JsonList inputs = carried.inputs();
    std::ranges::move(namesOf(sliced), std::back_inserter(inputs));
    JsonObject attributes = sometimes(draft, {"unroll"});
    attributes.emplace_back("carry", std::int64_t{carry});
    Types outputs = carried.outputs();
    for (const Value& result : perStep) {
        outputs.push_back(stacked(draft, slices, result));
    }
    addOwner(draft, "scan", inputs, attributes, {std::move(body)}, outputs);
}

/// A test, and what to compute in the branch that it guards, which would fail or hang elsewhere.
struct Guard {
    std::string test;
    std::function<void()> addGuarded;
};

Guard randomGuard(Draft& draft) {
    const std::string number = draft.limited(draft.operandFor(DType::Int32, {}), draft.oneOf({1, 4})).name;
    switch (draft.between(0, 4)) {
    case 0:
        return {number + " != 0", [&draft, number] {
                    const Value x = draft.converted(draft.any(Any), DType::Int32);
                    draft.offer(draft.expr({x.dtype, x.sizes}, "{} {} {}", x.name, draft.oneOf({"//", "%"}), number));
                }};
    case 1: {
        const Value x = draft.any(Any, 1);
        return {fmt::format("{0} >= 0 and {0} < len({1})", number, x.name), [&draft, number, x] {
                    draft.offer(draft.chance(60)
                                    ? draft.expr({x.dtype, withoutAxis(x.sizes, 0)}, "{}[{}]", x.name, number)
                                    : draft.expr(x, "update({0}, {1}, {0}[0])", x.name, number));
                }};
    }
    case 2:
        return {number + " >= 0", [&draft, number] {
                    if (draft.depth() < 3 && draft.chance(60)) {
                        addCountedWhile(draft, number);
                    } else {
                        draft.offer(draft.expr({}, "2 ** {}", number));
                    }
                }};
    default:
        return {draft.operandFor(DType::Bool, {}).name, [] {}};
    }
}

/// An output for the other branch, of the same dtype and rank. Gives it, and widens `type` to cover both.
Value counterpart(Draft& draft, ValueType& type, std::vector<std::size_t>& differing) {
    Sizes sizes = type.sizes;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        if (!sizes[axis].isFromParams() || (!draft.style().isFusible && draft.chance(10))) {
            sizes[axis] = Size::fixed(draft.between(0, 3));
            type.sizes[axis].least = std::min(type.sizes[axis].least, sizes[axis].least);
            type.sizes[axis].most = std::max(type.sizes[axis].most, sizes[axis].most);
            differing.push_back(axis);
        }
    }
    type.magnitude = kMostMagnitude;
    return draft.withSizes(type.dtype, sizes);
}

void addCond(Draft& draft) {
    Guard guard = randomGuard(draft);
    if (draft.chance(25)) {
        guard.test += " and " + draft.operandFor(DType::Bool, {}).name;
    }
    const bool isNegated = draft.chance(40);
    const Value test = draft.expr({}, "{}({})", isNegated ? "not " : "", guard.test);
    Values results;
    DrawnGraph guarded = draft.body(isNegated ? "else" : "then", {}, 1, [&](const Values&) {
        guard.addGuarded();
        addRandomNodes(draft, draft.between(0, 2));
        return results = pickOutputs(draft, draft.between(1, 2));
    });
    Types outputs(results.begin(), results.end());
    std::vector<std::vector<std::size_t>> differing(outputs.size());
    DrawnGraph other = draft.body(isNegated ? "then" : "else", {}, 1, [&](const Values&) {
        addRandomNodes(draft, draft.between(0, 1));
        Values values;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            values.push_back(counterpart(draft, outputs[i], differing[i]));
        }
        return values;
    });
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        for (const std::size_t axis : differing[i]) {
            outputs[i].sizes[axis] = draft.dataSize(outputs[i].sizes[axis].least, outputs[i].sizes[axis].most);
        }
    }
    addOwner(draft, "cond", {test.name}, {}, {std::move(guarded), std::move(other)}, outputs);
}

void addCall(Draft& draft) {
    const Values inputs = pickOutputs(draft, draft.between(0, 2));
    Values results;
    DrawnGraph body = draft.body("body", {inputs.begin(), inputs.end()}, 1, [&](const Values&) {
        addRandomNodes(draft, draft.between(0, 3));
        return results = pickOutputs(draft, draft.between(1, 2));
    });
    for (Value& result : results) {
        for (Size& size : result.sizes) {
            size.dataDepth = varies(size, draft.depth()) ? draft.depth() : size.dataDepth;
        }
    }
    const bool onHost = !draft.style().isFusible && draft.chance(65);
    addOwner(draft, onHost ? "host_call" : "call", namesOf(inputs),
             onHost ? JsonObject{{"lock", draft.chance(40)}} : JsonObject{}, {std::move(body)},
             {results.begin(), results.end()});
}

} // namespace

void addControl(Draft& draft) {
    // Vectorizing is where strategies differ most, so maps lead at the top.
    if (draft.depth() == 0 && draft.chance(45)) {
        addMap(draft);
    } else {
        draft.oneOf({addMap, addMap, addWhile, addWhile, addScan, addScan, addCond, addCond, addCall})(draft);
    }
}

} // namespace opscope::test
