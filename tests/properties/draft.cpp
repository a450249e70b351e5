#include "tests/properties/draft.h"

#include <algorithm>

namespace opscope::test {
namespace {

constexpr std::size_t kMostRank = 4;
constexpr std::int64_t kMostRepeats = 60;

bool broadcastsTo(const Sizes& from, const Sizes& to) {
    return from.size() <= to.size() && std::equal(from.rbegin(), from.rend(), to.rbegin(),
                                                  [](const Size& a, const Size& b) { return a == b || a.name == "1"; });
}

std::pair<std::string, JsonValue> dtypeAttribute(DType dtype) {
    return {"dtype", std::string(dtypeName(dtype))};
}

} // namespace

Sizes joined(Sizes front, const Sizes& back) {
    front.insert(front.end(), back.begin(), back.end());
    return front;
}

Sizes withoutAxis(Sizes sizes, std::size_t axis) {
    sizes.erase(sizes.begin() + static_cast<std::ptrdiff_t>(axis));
    return sizes;
}

bool areFromParams(const Sizes& sizes) {
    return std::ranges::all_of(sizes, &Size::isFromParams);
}

std::int64_t mostElements(const Sizes& sizes) {
    std::int64_t count = 1;
    for (const Size& size : sizes) {
        count *= std::max<std::int64_t>(size.most, 1);
    }
    return count;
}

JsonList namesOf(const Values& values) {
    JsonList names;
    for (const Value& value : values) {
        names.emplace_back(value.name);
    }
    return names;
}

Draft::Draft(std::uint64_t seed) : m_random(seed) {
    m_style.isFusible = chance(45);
    m_style.hidesSizes = !m_style.isFusible && chance(40);
    m_style.isLarge = chance(8);
    m_style.mayFail = chance(10);
    const auto addParam = [this](const std::string& name, const JsonList& values) {
        m_workload.params.emplace_back(name, values.front());
        if (chance(75)) {
            m_workload.sweep.push_back({name, values});
        }
    };
    for (const char* name : {"n", "m"}) {
        const auto first =
            m_style.isLarge && m_paramSizes.empty() ? between(130, 600) : oneOf<std::int64_t>({1, 2, 3, 4, 5, 9, 19});
        const std::int64_t second = chance(15) ? 0 : (first % 5) + 1;
        addParam(name, {first, second});
        m_paramSizes.push_back({name, std::min(first, second), std::max(first, second)});
    }
    addParam("count", {std::int64_t{2}, std::int64_t{3}});
    addParam("factor", {2.0, -3.0});
    addParam("size1", {std::int64_t{1}});
    addParam("size3", {std::int64_t{3}});
}

int Draft::between(int low, int high) {
    const int choices = high - low + 1;
    return low + static_cast<int>(indexBelow(static_cast<std::size_t>(choices)));
}

DType Draft::randomDType(DTypeClass accepted) {
    using enum DType;
    while (true) {
        const DType dtype = oneOf({Float32, Float32, Float32, Float64, Int32, Int32, Int64, Bool});
        if (accepts(accepted, dtype)) {
            return dtype;
        }
    }
}

std::int64_t Draft::elementLimit() const {
    constexpr std::int64_t kMostStackedElements = 20'000;
    return std::clamp<std::int64_t>(kMostStackedElements / m_scopes.back().repeats, 16, m_style.isLarge ? 8000 : 600);
}

Size Draft::randomSize() {
    if (chance(35)) {
        return m_paramSizes[indexBelow(m_paramSizes.size())];
    }
    return Size::fixed(chance(4) ? 0 : oneOf({1, 1, 2, 2, 3, 3, 3, 3, 4, 5, 16}));
}

Sizes Draft::randomSizes(int rank) {
    Sizes sizes(static_cast<std::size_t>(rank));
    do {
        std::ranges::generate(sizes, [this] { return randomSize(); });
    } while (mostElements(sizes) > elementLimit());
    return sizes;
}

Size Draft::dataSize(std::int64_t least, std::int64_t most) {
    return {newName('?'), least, most, depth()};
}

JsonList Draft::spell(const Sizes& sizes) {
    JsonList shape;
    for (const Size& size : sizes) {
        if ((size.name == "1" || size.name == "3") && chance(20)) {
            shape.emplace_back("size" + size.name);
        } else {
            shape.push_back(size.least == size.most ? JsonValue(size.most) : JsonValue(size.name));
        }
    }
    return shape;
}

JsonValue Draft::literal(DType dtype) {
    if (dtype == DType::Bool) {
        return chance(50);
    }
    const std::int64_t number = between(-4, 4);
    if (isFloat(dtype) && chance(50)) {
        return chance(35) ? JsonValue(std::string("factor")) : JsonValue(static_cast<double>(number));
    }
    return chance(35) ? JsonValue(std::string("count")) : JsonValue(number);
}

Value Draft::node(std::string op, JsonList inputs, JsonObject attributes, const ValueType& type,
                  std::vector<DrawnGraph> bodies) {
    const std::string name = newName('v');
    m_scopes.back().graph.nodes.push_back({.id = name,
                                           .op = std::move(op),
                                           .inputs = std::move(inputs),
                                           .attributes = std::move(attributes),
                                           .bodies = std::move(bodies)});
    return {type, name};
}

Value Draft::offer(const Value& value) {
    Value small = limited(value, kMostMagnitude);
    if (m_style.hidesSizes && !small.sizes.empty() && !small.isRagged && chance(30)) {
        small = expr(small, "{}[:abs({}) + 99999]", small.name, operandFor(DType::Int32, {}).name);
    }
    m_scopes.back().offers.push_back({small});
    return small;
}

std::optional<Value> Draft::pick(const ValueFilter& fits) {
    std::vector<Offer*> tickets;
    for (Scope& scope : m_scopes) {
        for (Offer& each : scope.offers) {
            if (fits(each.value)) {
                const std::size_t nearWeight = each.isUsed ? 4 : 16;
                tickets.insert(tickets.end(), &scope == &m_scopes.back() ? nearWeight : 1, &each);
            }
        }
    }
    if (tickets.empty()) {
        return std::nullopt;
    }
    Offer& chosen = *tickets[indexBelow(tickets.size())];
    chosen.isUsed = true;
    return chosen.value;
}

Value Draft::any(DTypeClass accepted, int leastRank, const ValueFilter& fits) {
    const auto isUsable = [&](const Value& value) {
        return !value.isRagged && std::ssize(value.sizes) >= leastRank && value.sizes.size() <= kMostRank &&
               mostElements(value.sizes) <= elementLimit() && (!fits || fits(value));
    };
    if (const std::optional<Value> value = pick(isUsable)) {
        return accepts(accepted, value->dtype) ? *value : converted(*value, randomDType(accepted));
    }
    Value wanted;
    do {
        wanted.sizes = randomSizes(between(leastRank, std::max(leastRank, 2)));
    } while (!isUsable(wanted));
    return withSizes(randomDType(accepted), wanted.sizes);
}

Value Draft::constant(DType dtype, const Sizes& sizes) {
    const std::function<JsonValue(std::size_t)> nested = [&](std::size_t axis) -> JsonValue {
        if (axis == sizes.size()) {
            return dtype == DType::Bool ? JsonValue(chance(50)) : JsonValue(std::int64_t{between(-6, 6)});
        }
        JsonList list(static_cast<std::size_t>(sizes[axis].most));
        std::ranges::generate(list, [&] { return nested(axis + 1); });
        return list;
    };
    return node("const", {}, {{"value", nested(0)}, dtypeAttribute(dtype)}, {dtype, sizes, 6});
}

Value Draft::source(DType dtype, const Sizes& sizes) {
    const auto isListable = [](const Size& size) { return size.least == size.most && size.most > 0; };
    if (std::ranges::all_of(sizes, isListable) && mostElements(sizes) <= 12 && chance(40)) {
        return constant(dtype, sizes);
    }
    if (dtype != DType::Bool && chance(10)) {
        return node("fill", {}, {{"shape", spell(sizes)}, {"value", literal(dtype)}, dtypeAttribute(dtype)},
                    {dtype, sizes, 4});
    }
    const DType floats = isFloat(dtype) ? dtype : DType::Float32;
    const Value unit = node(
        "uniform", {}, {{"shape", spell(sizes)}, {"seed", std::int64_t{between(0, 99)}}, dtypeAttribute(floats)}, {});
    if (m_style.isFusible && depth() > 0) {
        std::vector<DrawnNode>& innermost = m_scopes.back().graph.nodes;
        m_scopes.front().graph.nodes.push_back(std::move(innermost.back()));
        innermost.pop_back();
    }
    return converted(expr({floats, sizes, 4}, "floor({} * 8) - 3", unit.name), dtype);
}

Value Draft::converted(const Value& value, DType dtype) {
    if (value.dtype == dtype) {
        return value;
    }
    if (dtype == DType::Bool) {
        return expr({dtype, value.sizes, 1}, "{} > {}", value.name, between(-1, 1));
    }
    return node("cast", {value.name}, {dtypeAttribute(dtype)}, {dtype, value.sizes, value.magnitude});
}

Value Draft::limited(const Value& value, std::int64_t magnitude) {
    if (value.magnitude <= magnitude || value.dtype == DType::Bool) {
        return value;
    }
    const std::int64_t half = std::min<std::int64_t>(magnitude, 9);
    if (chance(25)) {
        return expr({value.dtype, value.sizes, magnitude}, "maximum(minimum({0}, {1}), -{1})", value.name, magnitude);
    }
    return expr({value.dtype, value.sizes, half}, "{} % {} - {}", value.name, (2 * half) + 1, half);
}

Value Draft::operandFor(DType dtype, const Sizes& sizes) {
    if (chance(70)) {
        if (const auto fitting = pick([&](const Value& v) { return !v.isRagged && broadcastsTo(v.sizes, sizes); })) {
            return converted(*fitting, dtype);
        }
    }
    const std::optional<Value> other = pick([](const Value& value) { return !value.isRagged; });
    if (other && (!areFromParams(sizes) || chance(80))) {
        const Value terms = limited(other->dtype == DType::Bool ? converted(*other, DType::Int32) : *other, 50);
        const Value total = expr({terms.dtype, {}, terms.magnitude * mostElements(terms.sizes)}, "sum({})", terms.name);
        return converted(limited(total, kMostMagnitude), dtype);
    }
    Sizes own(sizes.begin() + between(0, static_cast<int>(sizes.size())), sizes.end());
    std::ranges::replace_if(
        own, [this](const Size& size) { return !size.isFromParams() || chance(30); }, Size::fixed(1));
    return source(dtype, own);
}

Value Draft::withSizes(DType dtype, const Sizes& sizes) {
    if (chance(60)) {
        if (const auto same = pick([&](const Value& value) { return !value.isRagged && value.sizes == sizes; })) {
            return converted(*same, dtype);
        }
    }
    const Value fresh = source(dtype, sizes);
    return chance(65) ? like(fresh) : fresh;
}

Value Draft::like(const Value& value) {
    const Value other = operandFor(value.dtype, value.sizes);
    if (value.dtype == DType::Bool) {
        return expr(value, "{} != {}", value.name, other.name);
    }
    const ValueType type{value.dtype, value.sizes, value.magnitude + other.magnitude};
    return limited(expr(type, "{} {} {}", value.name, oneOf({'+', '-'}), other.name), kMostMagnitude);
}

DrawnGraph Draft::body(std::string role, const std::vector<ValueType>& args, std::int64_t repeats,
                       const std::function<Values(const Values&)>& write) {
    m_scopes.push_back(
        {.graph = {.role = std::move(role)}, .repeats = m_scopes.back().repeats * std::max<std::int64_t>(repeats, 1)});
    Values named;
    for (const ValueType& type : args) {
        Value& arg = named.emplace_back(Value{type, newName('a')});
        // A size without a name stands for one that differs between the runs of this body.
        for (Size& size : arg.sizes) {
            size = size.name.empty() ? dataSize(size.least, size.most) : size;
        }
        m_scopes.back().graph.args.push_back(arg.name);
        m_scopes.back().offers.push_back({arg});
    }
    for (const Value& output : write(named)) {
        m_scopes.back().graph.outputs.push_back(output.name);
    }
    DrawnGraph graph = std::move(m_scopes.back().graph);
    m_scopes.pop_back();
    return graph;
}

bool Draft::mayNest() const {
    return m_scopes.back().repeats <= kMostRepeats;
}

Workload Draft::finish() {
    Scope& top = m_scopes.front();
    for (const Offer& each : top.offers) {
        if (!each.isUsed || chance(20) || &each == &top.offers.back()) {
            top.graph.outputs.push_back(each.value.name);
        }
    }
    m_workload.graph = std::move(top.graph);
    return std::move(m_workload);
}

} // namespace opscope::test
