#include "tests/stream_properties/random_pipeline.h"

#include "engine/workload/workload_file.h"
#include "tests/stream_properties/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace opscope::test {
namespace {

using Names = std::vector<std::string>;

struct Part {
    int rank = 0;
    /// It has one shape in all elements.
    bool isEven = true;
};

struct Flow {
    std::string name;
    std::vector<Part> parts{{}};
    /// All parts have the same first axis.
    bool isBatched = false;
};

/// A graph that is being written, with what it can see.
struct Scope {
    Names args;
    Names nodes;
    Names scalars;
    std::vector<Flow> streams;
    int depth = 0;

    Scope inner() const { return {.scalars = scalars, .streams = streams, .depth = depth + 1}; }
};

/// Names are quoted, and numbers are not.
std::string listOf(Names entries) {
    for (std::string& entry : entries) {
        entry = std::isalpha(entry[0]) != 0 ? fmt::format("\"{}\"", entry) : entry;
    }
    return fmt::format("[{}]", fmt::join(entries, ", "));
}

std::string bodyOf(const Scope& scope, const Names& outputs, std::string_view role = "body") {
    return fmt::format(R"(, "{}": {{"args": {}, "nodes": [{}], "outputs": {}}})", role, listOf(scope.args),
                       fmt::join(scope.nodes, ", "), listOf(outputs));
}

template <class T>
std::string key(std::string_view name, const T& value) {
    return fmt::format(R"(, "{}": {})", name, value);
}

/// Calls that draw are sequenced, by statements or by braces, so that a seed means the same to every compiler.
class Generator {
public:
    Generator(std::uint64_t seed, Order order) : m_random(seed), m_order(order) {}

    Workload workload() {
        Scope top;
        Names outputs;
        m_plantsErrors = oneIn(3);
        for (int sink = between(1, 3); sink > 0; --sink) {
            if (m_order != Order::Permuted && oneIn(3)) {
                outputs.push_back(sunk(top));
                continue;
            }
            const Flow flow = m_order == Order::Permuted ? permuted(top, pipeline(top)) : pipeline(top);
            const std::string all = add(top, "data.collect", {flow.name});
            for (std::size_t part = 0; part < flow.parts.size(); ++part) {
                outputs.push_back(fmt::format("{}.{}", all, part));
            }
        }
        return parseWorkload(fmt::format(R"({{"format": 1, "nodes": [{}], "outputs": {}}})", fmt::join(top.nodes, ","),
                                         listOf(outputs)));
    }

private:
    int between(int low, int high) { return low + static_cast<int>(m_random() % (high - low + 1)); }
    bool oneIn(int count) { return between(1, count) == 1; }
    std::string literal(int low, int high) { return std::to_string(between(low, high)); }

    /// Later entries, such as a body's own args, are likelier.
    template <class T>
    T pick(const std::vector<T>& all) {
        const int last = static_cast<int>(all.size()) - 1;
        return all[std::max({between(0, last), between(0, last)})];
    }

    std::string add(Scope& scope, std::string_view op, const Names& inputs, const std::string& keys = {}) {
        std::string id = fmt::format("n{}", m_names++);
        scope.nodes.push_back(
            fmt::format(R"({{"id": "{}", "op": "{}", "inputs": {}{}}})", id, op, listOf(inputs), keys));
        return id;
    }

    std::string addArg(Scope& body) { return body.args.emplace_back(fmt::format("a{}", m_names++)); }
    std::string constant(Scope& scope, int value) {
        return add(scope, "const", {}, key("value", value) + key("dtype", R"("int64")"));
    }
    std::string parallel() { return oneIn(2) ? "" : key("parallel", oneIn(4) ? R"("auto")" : literal(2, 5)); }

    std::string scalar(Scope& scope) {
        std::string value = scope.scalars.empty() ? constant(scope, between(0, 9)) : pick(scope.scalars);
        if (oneIn(2)) {
            value = add(scope, "add", {add(scope, "mul", {value, literal(2, 7)}), literal(0, 5)});
        }
        if (scope.depth < 3 && oneIn(12)) {
            value = add(scope, "add", {value, sunk(scope)});
        }
        return value;
    }

    std::string below(Scope& scope, int limit) { return add(scope, "mod", {scalar(scope), std::to_string(limit)}); }
    std::string test(Scope& scope) { return add(scope, "lt", {below(scope, 5), literal(0, 5)}); }

    /// Gives the body an arg for each part, and returns a scalar that depends on them all.
    std::string addParts(Scope& body, const Flow& flow) {
        std::string digest;
        for (const Part& part : flow.parts) {
            const std::string value = part.rank == 0 ? addArg(body) : add(body, "sum", {addArg(body)});
            digest = digest.empty() ? value : add(body, "add", {add(body, "mul", {digest, "3"}), value});
        }
        return body.scalars.emplace_back(digest);
    }

    /// Depends on the order of the terms.
    std::string mixed(Scope& body, const std::string& total, const std::string& term) {
        return add(body, "mod", {add(body, "add", {add(body, "mul", {total, "31"}), term}), "10007"});
    }

    /// A scalar that comes from a sink, which may lie in a map, a loop or a function.
    std::string sunk(Scope& scope) {
        Scope body = scope.inner();
        switch (between(0, scope.depth < 2 ? 7 : 3)) {
        case 0: {
            const Flow flow = pipeline(scope);
            const std::string all =
                add(scope, "data.collect", {(flow.parts[0].isEven ? flow : digests(scope, flow)).name});
            return add(scope, "sum", {all});
        }
        case 4: {
            body.scalars.push_back(addArg(body));
            const std::string keys = bodyOf(body, {sunk(body)});
            const std::string rows = add(scope, "arange", {constant(scope, between(0, 4))});
            return add(scope, "sum", {add(scope, "map", {rows}, keys + key("parallel", between(1, 3)))});
        }
        case 5: {
            const std::string total = addArg(body);
            body.scalars.push_back(addArg(body));
            const std::string keys = bodyOf(body, {mixed(body, total, sunk(body))});
            return add(scope, "scan", {constant(scope, 1), add(scope, "arange", {below(scope, 4)})}, keys);
        }
        case 6: {
            const std::string step = body.scalars.emplace_back(addArg(body));
            const std::string total = addArg(body);
            const std::string keys = bodyOf(body, {add(body, "add", {step, "1"}), mixed(body, total, sunk(body))});
            const Names initial{below(scope, 3), constant(scope, 1)};
            return add(scope, "while", initial, keys + key("test", fmt::format("\"{} < 2\"", step))) + ".1";
        }
        case 7: {
            const std::string keys = bodyOf(body, {sunk(body)});
            return add(scope, oneIn(2) ? "call" : "host_call", {}, keys);
        }
        default: {
            const Flow flow = pipeline(scope);
            const std::string total = addArg(body);
            const std::string keys = bodyOf(body, {mixed(body, total, addParts(body, flow))});
            return add(scope, "data.reduce", {flow.name, constant(scope, 1)}, keys);
        }
        }
    }

    Flow source(Scope& scope) {
        const int longest = scope.depth == 0 ? 14 : 4;
        if (!scope.streams.empty() && oneIn(3)) {
            return pick(scope.streams);
        }
        if (oneIn(2)) {
            const std::string start = scalar(scope);
            const std::string length = oneIn(2) ? literal(-1, longest) : below(scope, longest);
            return {add(scope, "data.range", {start, add(scope, "add", {start, length})})};
        }
        if (oneIn(2)) {
            return {add(scope, "data.range", {literal(0, longest)})};
        }
        const std::string count = oneIn(2) ? constant(scope, between(0, longest)) : below(scope, longest);
        Names tensors{add(scope, "arange", {count})};
        while (tensors.size() < 3 && oneIn(2)) {
            tensors.push_back(add(scope, "add", {tensors.back(), scalar(scope)}));
        }
        return {add(scope, "data.slices", tensors), std::vector<Part>(tensors.size())};
    }

    Flow pipeline(Scope& scope) {
        Flow flow = source(scope);
        for (int stages = between(0, std::max(1, 6 - 3 * scope.depth)); stages > 0; --stages) {
            flow = stage(scope, flow);
            scope.streams.push_back(flow);
        }
        return flow;
    }

    /// One scalar for each element.
    Flow digests(Scope& scope, const Flow& flow) {
        Scope body = scope.inner();
        const std::string keys = bodyOf(body, {addParts(body, flow)});
        return {add(scope, "data.map", {flow.name}, keys + parallel())};
    }

    Flow mapped(Scope& scope, const Flow& flow, const std::string& keys) {
        Scope body = scope.inner();
        std::string digest = addParts(body, flow);
        if (m_plantsErrors && oneIn(2)) {
            const std::string divisor = add(body, "mod", {add(body, "add", {digest, "1"}), literal(3, 12)});
            digest = add(body, "add", {digest, add(body, "floordiv", {"100", divisor})});
        }
        if (oneIn(6)) {
            digest = add(body, "sleep", {digest}, key("us", 20));
        }
        Names outputs{add(body, "add", {digest, scalar(body)})};
        std::vector<Part> parts{{}};
        while (outputs.size() < 3 && oneIn(3)) {
            if (oneIn(2)) {
                outputs.push_back(oneIn(2) ? body.args[0] : add(body, "mul", {body.args[0], literal(2, 3)}));
                parts.push_back(flow.parts[0]);
            } else {
                parts.push_back({1, oneIn(2)});
                const std::string length = parts.back().isEven ? constant(body, between(0, 3)) : below(body, 3);
                outputs.push_back(add(body, "add", {add(body, "arange", {length}), digest}));
            }
        }
        if (oneIn(3)) {
            std::ranges::reverse(outputs);
            std::ranges::reverse(parts);
        }
        return {add(scope, "data.map", {flow.name}, bodyOf(body, outputs) + keys), parts};
    }

    Flow flattened(Scope& scope, const Flow& flow, std::string_view op, const std::string& keys) {
        Scope body = scope.inner();
        addParts(body, flow);
        Flow inner = pipeline(body);
        for (Part& part : inner.parts) {
            part.isEven = part.rank == 0;
        }
        inner.name = add(scope, op, {flow.name}, bodyOf(body, {inner.name}) + keys);
        return inner;
    }

    Flow interleaved(Scope& scope, const Flow& flow, std::string keys) {
        keys += key("cycle", between(1, 4));
        keys += key("block", between(1, 3));
        return flattened(scope, flow, "data.interleave", keys);
    }

    Flow stacked(Scope& scope, Flow flow) {
        const bool isEven = std::ranges::all_of(flow.parts, &Part::isEven);
        if (flow.parts[0].rank > 2 || (!isEven && !m_plantsErrors)) {
            flow = digests(scope, flow);
        }
        const bool isWindow = oneIn(3);
        const bool areFull = isWindow || oneIn(2);
        std::string keys = key("size", between(1, 4));
        keys += !isWindow ? key("drop_remainder", areFull) : oneIn(3) ? "" : key("shift", between(1, 5));
        for (Part& part : flow.parts) {
            part = {part.rank + 1, part.isEven && areFull};
        }
        return {add(scope, isWindow ? "data.window" : "data.batch", {flow.name}, keys), flow.parts, true};
    }

    Flow unbatched(Scope& scope, Flow flow) {
        flow = flow.isBatched ? flow : stacked(scope, flow);
        for (Part& part : flow.parts) {
            part = {part.rank - 1, part.isEven || part.rank == 1};
        }
        return {add(scope, "data.unbatch", {flow.name}), flow.parts};
    }

    /// For a stage that keeps the elements as they are.
    Flow kept(Scope& scope, Flow flow, std::string_view op, const std::string& keys = {}) {
        flow.name = add(scope, op, {flow.name}, keys);
        return flow;
    }

    Flow shuffled(Scope& scope, const Flow& flow) {
        const Names keys{key("buffer", between(1, 8)), key("seed", between(0, 3)), key("reshuffle", !oneIn(4))};
        return kept(scope, flow, "data.shuffle", keys[0] + keys[1] + keys[2]);
    }

    /// Nothing that drops elements comes between the repeat and the take, so it ends in any order.
    Flow endless(Scope& scope, const Flow& input) {
        Flow flow = kept(scope, input, "data.repeat");
        while (oneIn(2)) {
            flow = oneIn(3)   ? kept(scope, flow, "data.prefetch", key("buffer", 2))
                   : oneIn(2) ? stacked(scope, flow)
                              : mapped(scope, flow, parallel());
        }
        return kept(scope, flow, "data.take", key("count", between(0, 12)));
    }

    Flow called(Scope& scope, const Flow& flow) {
        Scope body = scope.inner();
        Flow inner = flow;
        inner.name = addArg(body);
        inner = stage(body, inner);
        inner.name = add(scope, "call", {flow.name}, bodyOf(body, {inner.name}));
        return inner;
    }

    Flow chosen(Scope& scope, const Flow& flow) {
        Scope first = scope.inner();
        Scope second = scope.inner();
        std::string keys = bodyOf(first, {digests(first, stage(first, flow)).name}, "then");
        keys += bodyOf(second, {digests(second, pipeline(second)).name}, "else");
        return {add(scope, "cond", {test(scope)}, keys)};
    }

    Flow stage(Scope& scope, const Flow& flow) {
        if (m_order == Order::Shuffled && oneIn(4)) {
            return shuffled(scope, flow);
        }
        switch (between(0, scope.depth < 2 ? 17 : 12)) {
        case 0: {
            Scope body = scope.inner();
            addParts(body, flow);
            return kept(scope, flow, "data.filter", bodyOf(body, {test(body)}));
        }
        case 1:
        case 2:
            return stacked(scope, flow);
        case 3:
            return unbatched(scope, flow);
        case 4:
            return kept(scope, flow, "data.take", key("count", between(-1, 6)));
        case 5:
            return kept(scope, flow, "data.skip", key("count", between(0, 3)));
        case 6:
            return kept(scope, flow, "data.repeat", key("count", between(0, 3)));
        case 7:
            return kept(scope, flow, "data.cache");
        case 8:
            return kept(scope, flow, "data.prefetch", key("buffer", between(1, 4)));
        case 9:
            return endless(scope, flow);
        case 13:
            return flattened(scope, flow, "data.flat_map", "");
        case 14:
        case 15:
            return interleaved(scope, flow, parallel());
        case 16:
            return called(scope, flow);
        case 17:
            return chosen(scope, flow);
        default:
            return mapped(scope, flow, parallel());
        }
    }

    Flow permuted(Scope& scope, const Flow& flow) {
        const std::string sloppy = key("ordered", false) + key("parallel", between(1, 5));
        const Flow mixedUp = oneIn(3)   ? shuffled(scope, flow)
                             : oneIn(2) ? mapped(scope, flow, sloppy)
                                        : interleaved(scope, flow, sloppy);
        return oneIn(2) ? mixedUp : mapped(scope, mixedUp, parallel());
    }

    std::mt19937_64 m_random;
    Order m_order;
    bool m_plantsErrors = false;
    int m_names = 0;
};

} // namespace

Workload randomPipeline(std::uint64_t seed, Order order) {
    Generator generator(seed * 3 + static_cast<std::uint64_t>(order), order);
    while (true) {
        try {
            Workload workload = generator.workload();
            reference::evaluate(workload);
            return workload;
        } catch (const reference::NoVerdict&) {
            continue;
        }
    }
}

} // namespace opscope::test
