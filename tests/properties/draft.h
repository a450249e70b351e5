#pragma once

#include "engine/workload/workload.h"
#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <functional>
#include <optional>
#include <random>

namespace opscope::test {

/// What is known of an axis at every point of the sweep and in every iteration.
struct Size {
    static Size fixed(std::int64_t size) { return {std::to_string(size), size, size}; }

    bool isFromParams() const { return !dataDepth.has_value(); }
    bool operator==(const Size& other) const { return name == other.name; }

    /// An expression over parameters, or a label for a size that depends on data.
    std::string name;
    std::int64_t least = 0;
    std::int64_t most = 0;
    /// The depth of the graph whose data decides it.
    std::optional<int> dataDepth;
};

using Sizes = std::vector<Size>;

Sizes joined(Sizes front, const Sizes& back);
Sizes withoutAxis(Sizes sizes, std::size_t axis);
bool areFromParams(const Sizes& sizes);
std::int64_t mostElements(const Sizes& sizes);

/// No value on offer is larger, so sums of products stay exact in float32.
inline constexpr std::int64_t kMostMagnitude = 100;

struct ValueType {
    DType dtype = DType::Int32;
    Sizes sizes;
    std::int64_t magnitude = kMostMagnitude;
    bool isRagged = false;
};

struct Value : ValueType {
    std::string name;
};

using Values = std::vector<Value>;
using ValueFilter = std::function<bool(const Value&)>;

JsonList namesOf(const Values& values);

/// What one workload leans to. If each had a bit of everything, most would take the strategies' fallbacks.
struct Style {
    /// Only ops that have a generated form, on shapes that the parameters fix, so that whole loops are fused.
    bool isFusible = false;
    /// Some sizes are known here but depend on data for the checker. Maps and scans then have at least one slice.
    bool hidesSizes = false;
    /// Large enough for threads and blocked sums.
    bool isLarge = false;
    /// Some divisions, indices, sizes and loops have no guard.
    bool mayFail = false;
};

/// A workload being written at random: the graphs that are open, and the values that they offer to later nodes.
class Draft {
public:
    explicit Draft(std::uint64_t seed);

    const Style& style() const { return m_style; }

    int between(int low, int high);
    bool chance(int percent) { return between(1, 100) <= percent; }
    std::size_t indexBelow(std::size_t count) { return m_random() % count; }
    template <class T>
    T oneOf(std::initializer_list<T> choices) {
        return choices.begin()[indexBelow(choices.size())];
    }

    DType randomDType(DTypeClass accepted = DTypeClass::Any);
    Size randomSize();
    Sizes randomSizes(int rank);
    Size dataSize(std::int64_t least, std::int64_t most);
    /// The `shape` attribute, in which a constant may be a swept parameter that has that one value.
    JsonList spell(const Sizes& sizes);
    /// A number, boolean or parameter of a magnitude up to 4 that takes this dtype.
    JsonValue literal(DType dtype);

    /// These two add a node to the innermost graph. Its value is not on offer yet.
    Value node(std::string op, JsonList inputs, JsonObject attributes, const ValueType& type,
               std::vector<DrawnGraph> bodies = {});
    template <class... Parts>
    Value expr(const ValueType& type, fmt::format_string<Parts...> text, Parts&&... parts) {
        return node("expr", {}, {{"text", fmt::format(text, std::forward<Parts>(parts)...)}}, type);
    }

    /// Lets later nodes use the value, scaled down if need be.
    Value offer(const Value& value);
    /// A value on offer, preferably one that is near and unused.
    std::optional<Value> pick(const ValueFilter& fits);
    /// A small dense value of at least that rank, made or converted if need be.
    Value any(DTypeClass accepted, int leastRank = 0, const ValueFilter& fits = {});

    Value source(DType dtype, const Sizes& sizes);
    Value converted(const Value& value, DType dtype);
    Value limited(const Value& value, std::int64_t magnitude);
    /// Something that broadcasts to `sizes`.
    Value operandFor(DType dtype, const Sizes& sizes);
    /// Something with exactly these sizes, which come from parameters.
    Value withSizes(DType dtype, const Sizes& sizes);
    /// Something of the same type, mixed with other values.
    Value like(const Value& value);

    /// Writes a body that runs up to `repeats` times. `write` is given its args and gives its outputs.
    DrawnGraph body(std::string role, const std::vector<ValueType>& args, std::int64_t repeats,
                    const std::function<Values(const Values&)>& write);
    int depth() const { return static_cast<int>(m_scopes.size()) - 1; }
    /// False where a further loop would take too long.
    bool mayNest() const;

    /// Every unused value becomes an output.
    Workload finish();

private:
    struct Offer {
        Value value;
        bool isUsed = false;
    };
    struct Scope {
        DrawnGraph graph;
        std::vector<Offer> offers;
        std::int64_t repeats = 1;
    };

    std::string newName(char prefix) { return prefix + std::to_string(++m_names); }
    Value constant(DType dtype, const Sizes& sizes);
    std::int64_t elementLimit() const;

    std::mt19937_64 m_random;
    Style m_style;
    Workload m_workload;
    std::vector<Size> m_paramSizes;
    std::vector<Scope> m_scopes{1};
    int m_names = 0;
};

/// Each adds one or more nodes to the innermost graph, and offers their results.
void addTensorOp(Draft& draft);
void addControl(Draft& draft);
void addRandomNodes(Draft& draft, int count);

/// `x` has at least one row.
Value withOneRowUpdated(Draft& draft, const Value& x);

} // namespace opscope::test
