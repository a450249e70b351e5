#include "kernels/codegen/kernel_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace opscope::codegen {
namespace {

/// A local array this small can live in registers.
constexpr std::int64_t kLargestLocalArray = 128;

} // namespace

std::string_view cType(DType dtype) {
    constexpr std::array<std::string_view, 5> kTypes{"f32", "f64", "i32", "i64", "u8"};
    return kTypes[static_cast<std::size_t>(dtype)];
}

void KernelWriter::addLine(std::string_view text) {
    m_body.append(m_indent * 4, ' ').append(text).push_back('\n');
}

void KernelWriter::braces(std::string_view head, const std::function<void()>& fill) {
    line("{} {{", head);
    ++m_indent;
    fill();
    --m_indent;
    addLine("}");
}

void KernelWriter::loop(const std::string& from, const std::string& to,
                        const std::function<void(const std::string&)>& fill) {
    // Not "i", which would come to i32 and i64, the names of types.
    const std::string counter = newName("k");
    braces(fmt::format("for (i64 {0} = {1}; {0} < {2}; ++{0})", counter, from, to), [&] { fill(counter); });
}

void KernelWriter::forEach(const Shape& shape, const std::function<void(const Index&)>& fill) {
    Index index;
    const std::function<void()> nextAxis = [&] {
        const auto axis = static_cast<int>(index.size());
        const auto inside = [&](const std::string& position) {
            index.push_back(position);
            nextAxis();
        };
        if (axis == shape.rank()) {
            fill(index);
        } else if (shape[axis].isConstant() && shape.size(axis) == 1) {
            inside("0");
        } else {
            loop("0", size(shape[axis]), inside);
        }
    };
    nextAxis();
}

std::string KernelWriter::newName(std::string_view stem) {
    return fmt::format("{}{}", stem, m_names++);
}

std::string KernelWriter::bind(DType dtype, std::string_view value) {
    std::string name = newName("v");
    line("const {} {} = {};", cType(dtype), name, value);
    return name;
}

std::string KernelWriter::size(Dim dim) {
    if (dim.isConstant()) {
        return std::to_string(dim.size);
    }
    // Anonymous sizes stay apart even where they happen to be equal, so that the text is the same all along a sweep.
    std::vector<Dim>& sizes = m_kernel.sizes;
    auto found = std::ranges::find_if(sizes, [&](Dim known) {
        return known.symbol == dim.symbol && known.size == dim.size && dim.symbol != Symbol::Anonymous;
    });
    if (found == sizes.end()) {
        found = sizes.insert(found, dim);
    }
    return fmt::format("size{}", found - sizes.begin());
}

std::string KernelWriter::count(const Shape& shape) {
    std::string product = "(i64)1";
    for (const Dim dim : shape) {
        product += " * " + size(dim);
    }
    return "(" + product + ")";
}

std::string KernelWriter::call(std::string_view name, DType result, std::string_view formula,
                               const std::vector<DType>& types, const std::vector<std::string>& operands) {
    const std::string function = fmt::format("{}_{}_{}", m_kernel.name, name, cType(types.back()));
    if (!std::exchange(m_definedHelpers[function], true)) {
        std::vector<std::string> parameters;
        parameters.reserve(types.size());
        for (const DType type : types) {
            parameters.push_back(fmt::format("{} {}", cType(type), static_cast<char>('a' + parameters.size())));
        }
        m_helpers += fmt::format("{} {} {}({}) {{ return {}; }}\n", m_dialect.helper, cType(result), function,
                                 fmt::join(parameters, ", "), formula);
    }
    return fmt::format("{}({})", function, fmt::join(operands, ", "));
}

void KernelWriter::failIf(std::string_view condition, SiteId site, std::string message) {
    m_kernel.faults.push_back({site, std::move(message)});
    line("if ({}) return {};", condition, m_kernel.faults.size());
}

bool KernelWriter::needsScratch(const TensorType& type) {
    return !std::ranges::all_of(type.shape, &Dim::isConstant) || type.shape.count() > kLargestLocalArray;
}

Element KernelWriter::declare(const TensorType& type) {
    std::string name = newName("t");
    if (type.rank() == 0) {
        line("{} {};", cType(type.dtype), name);
        return {type, std::move(name)};
    }
    if (needsScratch(type)) {
        line("{}* {} = scratch{};", cType(type.dtype), name, m_kernel.scratch.size());
        m_kernel.scratch.push_back(type);
    } else {
        line("{} {}[{}];", cType(type.dtype), name, std::max<std::int64_t>(type.shape.count(), 1));
    }
    return inMemory(type, std::move(name));
}

Element KernelWriter::row(const Element& tensor, std::string_view position) {
    const TensorType type{tensor.type.dtype, tensor.type.shape.from(1)};
    if (tensor.pointer.empty()) {
        return {type, tensor.variable};
    }
    return inMemory(type, fmt::format("({} + {} * {})", tensor.pointer, position, count(type.shape)));
}

std::string KernelWriter::at(const Element& tensor, const Index& index) {
    if (tensor.isDeferred()) {
        return tensor.formula(index);
    }
    if (tensor.pointer.empty()) {
        return tensor.variable;
    }
    std::string offset = index.empty() ? "0" : index[0];
    for (int axis = 1; axis < tensor.type.rank(); ++axis) {
        offset =
            fmt::format("({}) * {} + {}", offset, size(tensor.type.shape[axis]), index[static_cast<std::size_t>(axis)]);
    }
    return fmt::format("{}[{}]", tensor.pointer, offset);
}

std::string KernelWriter::broadcastAt(const Element& tensor, const Shape& shape, const Index& index) {
    const Shape& own = tensor.type.shape;
    Index ownIndex;
    for (int axis = 0; axis < own.rank(); ++axis) {
        const int target = axis + shape.rank() - own.rank();
        const bool repeats = target < 0 || (own.size(axis) == 1 && (own[axis].isConstant() || shape.size(target) != 1));
        ownIndex.push_back(repeats ? "0" : index[static_cast<std::size_t>(target)]);
    }
    return at(tensor, ownIndex);
}

void KernelWriter::store(const Element& target, const Element& source) {
    if (!target.pointer.empty() && target.pointer == source.pointer) {
        return;
    }
    forEach(target.type.shape, [&](const Index& index) {
        const std::string value = broadcastAt(source, target.type.shape, index);
        line("{} = {};", at(target, index), value);
    });
}

GeneratedKernel KernelWriter::finish(const std::vector<std::string>& bufferTypes) {
    // Compilers heed the promise of no aliasing on parameters, but hardly on locals; hence the inner function.
    std::string parameters;
    std::string arguments;
    std::size_t buffers = 0;
    const auto addBuffer = [&](std::string_view type, std::string_view stem, std::size_t number) {
        parameters += fmt::format("{}* {} {}{}, ", type, m_dialect.unaliased, stem, number);
        arguments += fmt::format("buffers[{}], ", buffers++);
    };
    for (const std::string& type : bufferTypes) {
        addBuffer(type, "buffer", buffers);
    }
    for (std::size_t index = 0; index < m_kernel.scratch.size(); ++index) {
        addBuffer(cType(m_kernel.scratch[index].dtype), "scratch", index);
    }
    for (std::size_t index = 0; index < m_kernel.sizes.size(); ++index) {
        parameters += fmt::format("i64 size{}, ", index);
        arguments += fmt::format("sizes[{}], ", index);
    }
    m_kernel.source = fmt::format("\n{0}\n{1} int {2}_rows({3}i64 begin, i64 end) {{\n"
                                  "    for (i64 row = begin; row < end; ++row) {{\n{4}    }}\n"
                                  "    return 0;\n}}\n\n"
                                  "int {2}(void* const* buffers, const i64* sizes, i64 begin, i64 end) {{\n"
                                  "    return {2}_rows({5}begin, end);\n}}\n",
                                  m_helpers, m_dialect.helper, m_kernel.name, parameters, m_body, arguments);
    return std::move(m_kernel);
}

} // namespace opscope::codegen
