#pragma once

#include "kernels/codegen/generator.h"
#include "kernels/device/prelude.h"

#include <fmt/core.h>

#include <functional>
#include <optional>
#include <set>

namespace opscope::codegen {

using device::typeName;

/// Who works on a row.
enum class Team : std::uint8_t {
    Thread,
    /// One thread, on several rows at once: `rows` of them, from `row` on.
    Tile,
    /// Its threads share the loops over elements, so every tensor lies in memory that they all see. Outside those loops
    /// they go in step: each has the same scalars and takes the same branches.
    Block,
};

/// One C expression for each axis.
using Index = std::vector<std::string>;

/// A tensor inside a kernel. It is a variable, or lies in memory, or is deferred: a formula that is worked out where
/// its one reader needs each element, which is how a chain of ops becomes one loop.
struct Element {
    TensorType type;
    std::string variable;
    std::string pointer;
    std::function<std::string(const Index&)> formula;
    /// How many deferred ops lie inside one another in `formula`.
    int depth = 0;
    /// The type of `pointer` if that is a variable which may be assigned.
    std::string pointerType;
    /// The last axis lies outermost in memory. Only `at` can read such a tensor.
    bool isByColumn = false;

    bool isDeferred() const { return static_cast<bool>(formula); }
};

/// The work on one row, and what the function round it has to define: `row`, and `buffer`, `scratch` and `size`,
/// each followed by a number from 0.
struct RowCode {
    /// Without its source.
    GeneratedKernel kernel;
    std::vector<std::string> bufferTypes;
    /// The number of elements of each scratch tensor, as an expression.
    std::vector<std::string> scratchCounts;
    /// Functions, to go before the kernel.
    std::string helpers;
    /// Declarations, to go in the kernel's outermost scope.
    std::string sharedArrays;
    /// Statements, to run once before the first row.
    std::string setUp;
    std::string body;

    /// Gives the kernel its source, which has to hold the body. Until then its line sites count from the body's start.
    void setSource(std::string source);
};

/// In generator.cpp.
RowCode writeRow(const Node& fused, const ValueTable& values, const Dialect& dialect, Team team, std::string name);

/// The text of one kernel as it grows, with its names, sizes, memory and faults.
class KernelWriter {
public:
    /// Of floats in a vector of the host. Narrower processors take two steps for each.
    static constexpr std::int64_t kVectorLanes = 8;

    KernelWriter(const Dialect& dialect, Team team, std::string name)
        : m_dialect(dialect), m_code{{std::move(name)}}, m_isTiled(team == Team::Tile),
          m_isInStep(team == Team::Block) {}

    template <class... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        addLine(fmt::format(format, std::forward<Args>(args)...));
    }
    void addLine(std::string_view text);
    /// Notes that the lines which `fill` writes are for this op.
    void onBehalfOf(SiteId site, const std::function<void()>& fill);
    /// Notes the same of the next line that holds the expression.
    void expect(SiteId site, std::string expression) { m_expected.emplace_back(site, std::move(expression)); }

    /// `head {`, what `fill` writes, and `}`.
    void braces(std::string_view head, const std::function<void()>& fill);
    void loop(const std::string& from, const std::string& to, const std::function<void(const std::string&)>& fill);
    /// The same, where no step depends on another.
    void vectorLoop(const std::string& from, const std::string& to,
                    const std::function<void(const std::string&)>& fill);
    void forEach(const Shape& shape, const std::function<void(const Index&)>& fill);
    /// For a kernel without loops of its own, where no value goes from one step to the next in registers.
    void storeInWholeVectors() { m_storesWholeVectors = !m_dialect.vectorLoop.empty(); }

    /// Whether a whole block runs the next statement together. If not, the team of the next four is one thread.
    bool isInStep() const { return m_isInStep; }
    /// Over the elements of a shape, each thread taking its share. `fill` may change only the thread's own variables.
    void shareEach(const Shape& shape, const std::function<void(const Index&)>& fill);
    /// The same for a `fill` that writes to memory, with the barriers that this needs.
    void writeEach(const Shape& shape, const std::function<void(const Index&)>& fill);
    /// The writes of `fill` touch nothing that it reads, nor one another, so they need no barriers between them.
    void writeTogether(const std::function<void()>& fill);
    /// Gives a variable of each thread the "Sum", "Min" or "Max" of them all.
    void combine(std::string_view reduction, DType dtype, std::string_view variable);
    /// The index of the element at this position in row-major order.
    Index unflatten(const Shape& shape, const std::string& position);

    std::string newName(std::string_view stem);
    /// Defines a constant with this value, and gives its name.
    std::string bind(DType dtype, std::string_view value);
    std::string size(Dim dim);
    std::string count(const Shape& shape);
    /// Calls a function of a, b and c, which is defined before the kernel the first time.
    std::string call(std::string_view name, DType result, std::string_view formula, const std::vector<DType>& types,
                     const std::vector<std::string>& operands);
    void failIf(std::string_view condition, SiteId site, std::string message);
    void failIfAny(const Shape& shape, const std::function<std::string(const Index&)>& condition, SiteId site,
                   std::string message);
    /// Leaves the kernel if a fault has been reported anywhere.
    void leaveAfterFault();

    /// The kernel's next buffer.
    std::string addBuffer(DType dtype, bool isWritten);
    /// Room for a tensor, as a variable, a local or shared array, or scratch memory.
    Element declare(const TensorType& type);
    /// A copy by columns of a tensor in memory that all rows share.
    Element copyByColumn(const Element& tensor);
    /// Memory that starts at `pointer`.
    static Element inMemory(const TensorType& type, std::string pointer) { return {type, {}, std::move(pointer)}; }
    /// What lies at one position along axis 0 of a tensor in memory.
    Element row(const Element& tensor, std::string_view position);

    /// An expression, which can be assigned to unless the tensor is deferred.
    std::string at(const Element& tensor, const Index& index);
    /// At an index of a result of this shape, to which the tensor broadcasts.
    std::string broadcastAt(const Element& tensor, const Shape& shape, const Index& index);
    /// Broadcasts `source` into `target`.
    void store(const Element& target, const Element& source);

    const Dialect& dialect() const { return m_dialect; }
    RowCode finish() { return std::move(m_code); }

private:
    void endWrites();
    /// As forEach, but it may visit an element twice.
    void coverWithVectors(const Shape& shape, const std::function<void(const Index&)>& fill);
    /// Gives the name of a new array that the block shares.
    std::string addSharedArray(DType dtype, std::string_view length);

    const Dialect& m_dialect;
    RowCode m_code;
    std::set<std::string> m_definedHelpers;
    /// Where the threads put their values for `combine`.
    std::array<std::string, kDTypeNames.size()> m_stagingArrays;
    std::int64_t m_sharedBytes = 0;
    std::int64_t m_lines = 0;
    std::optional<SiteId> m_site;
    std::vector<std::pair<SiteId, std::string>> m_expected;
    std::size_t m_indent = 2;
    int m_names = 0;
    bool m_isTiled;
    bool m_storesWholeVectors = false;
    bool m_isInStep;
    /// Some thread may still be reading memory, as no barrier is certain to have followed the last read.
    bool m_mayBeReading = true;
    /// The barrier after the last write is still to come.
    bool m_isWriting = false;
    bool m_isWritingTogether = false;
};

} // namespace opscope::codegen
