#include "tests/stream_properties/reference.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <set>

namespace opscope::test::reference {
namespace {

struct Value {
    Tensor tensor;
    Stream stream;
    /// Of a collect, whose rows may have unequal shapes. They are stacked where an op reads them.
    std::optional<std::vector<Tensor>> rows;

    Tensor dense() const { return rows ? stack(*rows) : tensor; }
    std::int64_t number() const { return tensor.values.at(0); }
};

using Values = std::vector<Value>;

/// An empty stream does not tell how many parts it has, so its collect has as many outputs as any can need.
constexpr std::size_t kMostParts = 4;
constexpr int kMostSteps = 3000;

Tensor scalar(std::int64_t number) {
    return {{}, {number}};
}

Values valuesOf(const Element& element, Values before = {}) {
    for (const Tensor& part : element) {
        before.push_back({part});
    }
    return before;
}

Element elementOf(const Values& values) {
    Element element(values.size());
    std::ranges::transform(values, element.begin(), &Value::dense);
    return element;
}

template <class T>
T attribute(const DrawnNode& node, const char* key, T otherwise) {
    const JsonValue* value = findKey(node.attributes, key);
    return value != nullptr ? std::get<T>(*value) : otherwise;
}

std::int64_t integer(const DrawnNode& node, const char* key, std::int64_t otherwise = -1) {
    return attribute(node, key, otherwise);
}

std::int64_t arithmetic(const std::string& op, std::int64_t a, std::int64_t b) {
    if (op == "add" || op == "mul") {
        std::int64_t result = 0;
        if (op == "add" ? __builtin_add_overflow(a, b, &result) : __builtin_mul_overflow(a, b, &result)) {
            throw NoVerdict("an overflow");
        }
        return result;
    }
    if (op == "lt") {
        return a < b ? 1 : 0;
    }
    if (b == 0) {
        throw Failure("division by zero");
    }
    const std::int64_t remainder = (a % b + b) % b;
    return op == "mod" ? remainder : (a - remainder) / b;
}

/// One of the two is a scalar.
Tensor pointwise(const std::string& op, const Tensor& a, const Tensor& b) {
    if (!a.shape.empty() && !b.shape.empty()) {
        throw NoVerdict("two tensors in one op");
    }
    Tensor result = a.shape.empty() ? b : a;
    for (std::int64_t& value : result.values) {
        value = a.shape.empty() ? arithmetic(op, a.values[0], value) : arithmetic(op, value, b.values[0]);
    }
    return result;
}

Tensor numbers(std::int64_t start, std::int64_t stop) {
    if (stop - start > kMostSteps) {
        throw NoVerdict("too long");
    }
    Tensor all{{std::max<std::int64_t>(stop - start, 0)}};
    all.values.resize(all.shape[0]);
    std::iota(all.values.begin(), all.values.end(), start);
    return all;
}

void addOuterNames(const DrawnGraph& graph, const std::string& reference, std::set<std::string>& names);

/// What the node reads, also in those parts of its bodies that their outputs need.
std::set<std::string> namesReadBy(const DrawnNode& node) {
    std::set<std::string> names;
    for (const JsonValue& input : node.inputs) {
        if (const auto* reference = std::get_if<std::string>(&input)) {
            names.insert(*reference);
        }
    }
    for (const DrawnGraph& body : node.bodies) {
        for (const std::string& output : body.outputs) {
            addOuterNames(body, output, names);
        }
    }
    return names;
}

void addOuterNames(const DrawnGraph& graph, const std::string& reference, std::set<std::string>& names) {
    const std::string name = parseReference(reference).value().name;
    if (const auto node = std::ranges::find(graph.nodes, name, &DrawnNode::id); node != graph.nodes.end()) {
        for (const std::string& read : namesReadBy(*node)) {
            addOuterNames(graph, read, names);
        }
    } else if (std::ranges::count(graph.args, name) == 0) {
        names.insert(reference);
    }
}

/// The values that a node reads, by reference. A stream keeps a copy for its body.
using Known = std::map<std::string, Value>;

class Interpreter {
public:
    Values run(const DrawnGraph& graph, Known known, const Values& args) {
        step();
        for (std::size_t arg = 0; arg < graph.args.size(); ++arg) {
            known[graph.args[arg]] = args.at(arg);
        }
        Values outputs;
        for (const std::string& output : graph.outputs) {
            outputs.push_back(need(graph, known, output));
        }
        return outputs;
    }

private:
    void step() {
        if (++m_steps > kMostSteps) {
            throw NoVerdict("too long");
        }
    }

    Value need(const DrawnGraph& graph, Known& known, const std::string& reference) {
        if (!known.contains(reference)) {
            const DrawnNode& node =
                *std::ranges::find(graph.nodes, parseReference(reference).value().name, &DrawnNode::id);
            Known read;
            for (const std::string& name : namesReadBy(node)) {
                read[name] = need(graph, known, name);
            }
            const Values outputs = apply(node, read);
            known[node.id] = outputs.at(0);
            for (std::size_t output = 0; output < outputs.size(); ++output) {
                known[node.id + "." + std::to_string(output)] = outputs[output];
            }
        }
        return known.at(reference);
    }

    Values apply(const DrawnNode& node, const Known& read) {
        Values inputs;
        for (const JsonValue& input : node.inputs) {
            const auto* reference = std::get_if<std::string>(&input);
            inputs.push_back(reference != nullptr ? read.at(*reference) : Value{scalar(std::get<std::int64_t>(input))});
        }
        if (node.op == "data.collect") {
            return collect(inputs[0].stream);
        }
        if (node.op == "data.reduce") {
            return fold(node, read, {inputs.begin() + 1, inputs.end()}, inputs[0].stream);
        }
        if (node.op.starts_with("data.")) {
            return {{.stream = counted(stage(node, read, inputs))}};
        }
        return node.bodies.empty() ? Values{{compute(node, inputs)}} : control(node, read, inputs);
    }

    static Tensor compute(const DrawnNode& node, const Values& inputs) {
        if (node.op == "const") {
            return scalar(integer(node, "value"));
        }
        const Tensor first = inputs.at(0).dense();
        if (node.op == "sum") {
            return scalar(std::reduce(first.values.begin(), first.values.end()));
        }
        if (node.op == "arange") {
            return numbers(0, inputs[0].number());
        }
        return node.op == "sleep" ? first : pointwise(node.op, first, inputs.at(1).dense());
    }

    Values control(const DrawnNode& node, const Known& read, const Values& inputs) {
        if (node.op == "cond") {
            const char* role = inputs[0].number() != 0 ? "then" : "else";
            return run(*std::ranges::find(node.bodies, role, &DrawnGraph::role), read, {});
        }
        if (node.op == "scan") {
            return fold(node, read, {inputs[0]}, streamOf(slicesOf({inputs[1].dense()})));
        }
        if (node.op == "map") {
            return collect(mapped(node, read, streamOf(slicesOf(elementOf(inputs)))));
        }
        if (node.op == "while") {
            // Its test is always that the first value is below 2.
            Values values = inputs;
            while (values[0].number() < 2) {
                values = run(node.bodies[0], read, values);
            }
            return values;
        }
        return run(node.bodies[0], read, inputs);
    }

    Stream mapped(const DrawnNode& node, const Known& read, const Stream& input) {
        return flatMap(input, [this, &node, read](const Element& element) {
            const Values outputs = run(node.bodies[0], read, valuesOf(element));
            if (node.op == "data.filter") {
                return outputs[0].number() != 0 ? streamOf({element}) : streamOf({});
            }
            return streamOf({elementOf(outputs)});
        });
    }

    Stream stage(const DrawnNode& node, const Known& read, const Values& inputs) {
        const std::string op = node.op.substr(node.op.find('.') + 1);
        const Stream& input = inputs.at(0).stream;
        if (op == "range") {
            return streamOf(slicesOf({numbers(inputs.size() == 2 ? inputs[0].number() : 0, inputs.back().number())}));
        }
        if (op == "slices") {
            return streamOf(slicesOf(elementOf(inputs)));
        }
        if (op == "map" || op == "filter") {
            return mapped(node, read, input);
        }
        if (op == "flat_map" || op == "interleave") {
            const auto body = [this, &node, read](const Element& element) {
                return run(node.bodies[0], read, valuesOf(element)).at(0).stream;
            };
            return interleave(input, body, integer(node, "cycle", 1), integer(node, "block", 1));
        }
        return plainStage(node, op, input);
    }

    static Stream plainStage(const DrawnNode& node, const std::string& op, const Stream& input) {
        if (op == "batch") {
            return batch(input, integer(node, "size"), attribute(node, "drop_remainder", false));
        }
        if (op == "unbatch") {
            return flatMap(input, [](const Element& element) { return streamOf(slicesOf(element)); });
        }
        if (op == "window") {
            return window(input, integer(node, "size"), integer(node, "shift", integer(node, "size")));
        }
        if (op == "cache" || op == "prefetch" || op == "shuffle") {
            return input;
        }
        return std::map<std::string, decltype(&take)>{{"take", take}, {"skip", skip}, {"repeat", repeat}}.at(op)(
            input, integer(node, "count"));
    }

    /// Behind a pointer, as each copy of a stream would otherwise copy all the stages before it.
    Stream counted(Stream stream) {
        return [this, shared = std::make_shared<Stream>(std::move(stream))]() -> Pass {
            return [this, pass = (*shared)()] {
                step();
                return pass();
            };
        };
    }

    static Values collect(const Stream& stream) {
        Values parts(kMostParts, {.rows = std::vector<Tensor>()});
        const Pass pass = stream();
        while (const std::optional<Element> element = pass()) {
            for (std::size_t part = 0; part < element->size(); ++part) {
                std::vector<Tensor>& rows = parts.at(part).rows.value();
                const std::vector<std::int64_t>& shape = rows.emplace_back((*element)[part]).shape;
                if (shape.size() > 1 && !std::equal(shape.begin() + 1, shape.end(), rows[0].shape.begin() + 1)) {
                    throw Failure("unequal later axes");
                }
            }
        }
        return parts;
    }

    Values fold(const DrawnNode& node, const Known& read, Values values, const Stream& stream) {
        const Pass pass = stream();
        while (const std::optional<Element> element = pass()) {
            values = run(node.bodies[0], read, valuesOf(*element, values));
        }
        return values;
    }

    int m_steps = 0;
};

} // namespace

Outcome evaluate(const Workload& workload) {
    try {
        Interpreter interpreter;
        Outcome::value_type outputs;
        for (const Value& output : interpreter.run(workload.graph, {}, {})) {
            outputs.push_back(
                output.rows.value_or(output.tensor.shape.empty() ? std::vector{output.tensor} : rowsOf(output.tensor)));
        }
        return outputs;
    } catch (const Failure&) {
        return std::nullopt;
    }
}

} // namespace opscope::test::reference
