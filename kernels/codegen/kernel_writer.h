#pragma once

#include "kernels/codegen/generator.h"

#include <fmt/core.h>

#include <functional>
#include <map>

namespace opscope::codegen {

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

    bool isDeferred() const { return static_cast<bool>(formula); }
};

std::string_view cType(DType dtype);

/// The text of one kernel as it grows, with its names, sizes, memory and faults.
class KernelWriter {
public:
    KernelWriter(const Dialect& dialect, std::string name) : m_dialect(dialect), m_kernel{std::move(name)} {}

    template <class... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        addLine(fmt::format(format, std::forward<Args>(args)...));
    }
    void addLine(std::string_view text);

    /// `head {`, what `fill` writes, and `}`.
    void braces(std::string_view head, const std::function<void()>& fill);
    void loop(const std::string& from, const std::string& to, const std::function<void(const std::string&)>& fill);
    void forEach(const Shape& shape, const std::function<void(const Index&)>& fill);

    std::string newName(std::string_view stem);
    /// Defines a constant with this value, and gives its name.
    std::string bind(DType dtype, std::string_view value);
    std::string size(Dim dim);
    std::string count(const Shape& shape);
    /// Calls a function of a, b and c, which is defined before the kernel the first time.
    std::string call(std::string_view name, DType result, std::string_view formula, const std::vector<DType>& types,
                     const std::vector<std::string>& operands);
    void failIf(std::string_view condition, SiteId site, std::string message);

    /// Room for a tensor, as a variable, a local array or scratch memory.
    Element declare(const TensorType& type);
    /// Whether `declare` gives scratch memory, whose pointer may be assigned.
    static bool needsScratch(const TensorType& type);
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
    /// The text written so far becomes the work on one row, in a function that takes these buffers.
    GeneratedKernel finish(const std::vector<std::string>& bufferTypes);

private:
    const Dialect& m_dialect;
    GeneratedKernel m_kernel;
    std::string m_helpers;
    std::map<std::string, bool> m_definedHelpers;
    std::string m_body;
    std::size_t m_indent = 2;
    int m_names = 0;
};

} // namespace opscope::codegen
