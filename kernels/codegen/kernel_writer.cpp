#include "kernels/codegen/kernel_writer.h"

#include "kernels/codegen/tiling.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace opscope::codegen {
namespace {

/// A local array this small can live in registers.
constexpr std::int64_t kLargestLocalArray = 128;
/// With the staging arrays, this fits in the 32 KiB that OpenCL promises a block.
constexpr std::int64_t kMostSharedBytes = 12288;

} // namespace

void RowCode::setSource(std::string source) {
    const std::int64_t linesBefore = std::ranges::count(std::string_view(source).substr(0, source.rfind(body)), '\n');
    for (LineSite& mark : kernel.lineSites) {
        mark.line += linesBefore;
    }
    kernel.source = std::move(source);
}

void KernelWriter::addLine(std::string_view text) {
    m_code.body.append(m_indent * 4, ' ').append(text).push_back('\n');
    std::erase_if(m_expected, [&](const auto& expected) {
        const bool isHere = text.find(expected.second) != std::string_view::npos;
        if (isHere) {
            m_code.kernel.lineSites.push_back({m_lines, expected.first});
        }
        return isHere;
    });
    if (m_site) {
        m_code.kernel.lineSites.push_back({m_lines, *m_site});
    }
    m_lines += 1 + std::ranges::count(text, '\n');
}

void KernelWriter::onBehalfOf(SiteId site, const std::function<void()>& fill) {
    const std::optional<SiteId> outer = std::exchange(m_site, site);
    fill();
    m_site = outer;
}

void KernelWriter::braces(std::string_view head, const std::function<void()>& fill) {
    line("{} {{", head);
    ++m_indent;
    // The text above is not always what runs before a loop's body, or before what follows a branch.
    m_mayBeReading = true;
    fill();
    m_mayBeReading = true;
    --m_indent;
    addLine("}");
}

void KernelWriter::loop(const std::string& from, const std::string& to,
                        const std::function<void(const std::string&)>& fill) {
    // Not "i", which would come to i32 and i64, the names of types.
    const std::string counter = newName("k");
    braces(fmt::format("for (i64 {0} = {1}; {0} < {2}; ++{0})", counter, from, to), [&] { fill(counter); });
}

void KernelWriter::vectorLoop(const std::string& from, const std::string& to,
                              const std::function<void(const std::string&)>& fill) {
    addLine(fmt::format(fmt::runtime(m_dialect.vectorLoop), ""));
    loop(from, to, fill);
}

void KernelWriter::coverWithVectors(const Shape& shape, const std::function<void(const Index&)>& fill) {
    int axis = shape.rank() - 1;
    while (axis >= 0 && shape[axis].isConstant() && shape.size(axis) == 1) {
        --axis;
    }
    // The compiler unrolls the shortest rows, and vectorizes across them. It would try that on wider ones too, and
    // lose.
    if (axis < 0 || (shape[axis].isConstant() && shape.size(axis) < kVectorLanes / 2)) {
        forEach(shape, fill);
        return;
    }
    const std::int64_t length = shape.size(axis);
    const std::int64_t lanes = length < kVectorLanes ? kVectorLanes / 2 : kVectorLanes;
    const std::int64_t rest = shape[axis].isConstant() ? length % lanes : 0;
    forEach(shape.axes(0, axis), [&](const Index& outer) {
        const auto inside = [&](const std::string& position) {
            Index index = outer;
            index.push_back(position);
            index.resize(static_cast<std::size_t>(shape.rank()), "0");
            fill(index);
        };
        vectorLoop("0", rest == 0 ? size(shape[axis]) : std::to_string(length - rest), inside);
        if (rest > 0) { // One vector that overlaps the last costs less than the elements left, one by one.
            vectorLoop(std::to_string(length - lanes), std::to_string(length), inside);
        }
    });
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

void KernelWriter::shareEach(const Shape& shape, const std::function<void(const Index&)>& fill) {
    if (!m_isInStep) {
        forEach(shape, fill);
        return;
    }
    const std::string counter = newName("k");
    m_isInStep = false;
    braces(fmt::format("for (i64 {0} = THREAD_ID; {0} < {1}; {0} += BLOCK_SIZE)", counter, count(shape)),
           [&] { fill(unflatten(shape, counter)); });
    m_isInStep = true;
}

void KernelWriter::writeEach(const Shape& shape, const std::function<void(const Index&)>& fill) {
    if (m_isInStep && m_mayBeReading && !m_isWriting) {
        addLine("BARRIER();");
    }
    shareEach(shape, fill);
    m_isWriting = m_isInStep;
    if (!m_isWritingTogether) {
        endWrites();
    }
}

void KernelWriter::writeTogether(const std::function<void()>& fill) {
    m_isWritingTogether = true;
    fill();
    m_isWritingTogether = false;
    endWrites();
}

void KernelWriter::endWrites() {
    if (std::exchange(m_isWriting, false)) {
        addLine("BARRIER();");
        m_mayBeReading = false;
    }
}

void KernelWriter::combine(std::string_view reduction, DType dtype, std::string_view variable) {
    if (!m_isInStep) {
        return;
    }
    std::string& staging = m_stagingArrays[static_cast<std::size_t>(dtype)];
    if (staging.empty()) {
        staging = addSharedArray(dtype, "BLOCK_SCRATCH");
    }
    line("{0} = block{1}_{2}({0}, {3});", variable, reduction, typeName(dtype), staging);
    m_mayBeReading = false;
}

Index KernelWriter::unflatten(const Shape& shape, const std::string& position) {
    Index index(static_cast<std::size_t>(shape.rank()), "0");
    std::string rest = position;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        if (!shape[axis].isConstant() || shape.size(axis) > 1) {
            const std::string length = size(shape[axis]);
            index[static_cast<std::size_t>(axis)] = axis == 0 ? rest : fmt::format("({} % {})", rest, length);
            rest = fmt::format("({} / {})", rest, length);
        }
    }
    return index;
}

std::string KernelWriter::newName(std::string_view stem) {
    return fmt::format("{}{}", stem, m_names++);
}

std::string KernelWriter::bind(DType dtype, std::string_view value) {
    std::string name = newName("v");
    line("const {} {} = {};", typeName(dtype), name, value);
    return name;
}

std::string KernelWriter::size(Dim dim) {
    if (dim.isConstant()) {
        return std::to_string(dim.size);
    }
    if (dim.symbol == kTileSymbol) {
        return "rows";
    }
    // Anonymous sizes stay apart even where they happen to be equal, so that the text is the same all along a sweep.
    std::vector<Dim>& sizes = m_code.kernel.sizes;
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
    const std::string function = fmt::format("{}_{}_{}", m_code.kernel.name, name, typeName(types.back()));
    if (m_definedHelpers.insert(function).second) {
        std::vector<std::string> parameters;
        parameters.reserve(types.size());
        for (const DType type : types) {
            parameters.push_back(fmt::format("{} {}", typeName(type), static_cast<char>('a' + parameters.size())));
        }
        m_code.helpers += fmt::format("{} {} {}({}) {{ return {}; }}\n", m_dialect.helper, typeName(result), function,
                                      fmt::join(parameters, ", "), formula);
    }
    return fmt::format("{}({})", function, fmt::join(operands, ", "));
}

void KernelWriter::failIf(std::string_view condition, SiteId site, std::string message) {
    line("if ({}) {}", condition, fmt::format(fmt::runtime(m_dialect.raise), m_code.kernel.faults.size()));
    m_code.kernel.faults.push_back({site, std::move(message)});
}

void KernelWriter::failIfAny(const Shape& shape, const std::function<std::string(const Index&)>& condition, SiteId site,
                             std::string message) {
    if (!m_isInStep || shape.rank() == 0) {
        forEach(shape, [&](const Index& index) { failIf(condition(index), site, std::move(message)); });
        return;
    }
    // A thread that left alone would keep the others waiting at their next barrier.
    const std::string failed = newName("failed");
    line("i32 {} = 0;", failed);
    shareEach(shape, [&](const Index& index) { line("{} |= {};", failed, condition(index)); });
    combine("Max", DType::Int32, failed);
    failIf(failed, site, std::move(message));
}

void KernelWriter::leaveAfterFault() {
    // Another block may report one at any moment, so the threads have to agree on what they saw.
    const std::string failed = newName("failed");
    line("i32 {} = {};", failed, m_dialect.hasFault);
    combine("Max", DType::Int32, failed);
    line("if ({}) return;", failed);
}

std::string KernelWriter::addBuffer(DType dtype, bool isWritten) {
    m_code.bufferTypes.push_back(fmt::format("{}{}", isWritten ? "" : "const ", typeName(dtype)));
    return fmt::format("buffer{}", m_code.bufferTypes.size() - 1);
}

std::string KernelWriter::addSharedArray(DType dtype, std::string_view length) {
    std::string name = newName("shared");
    m_code.sharedArrays += fmt::format("    SHARED {} {}[{}];\n", typeName(dtype), name, length);
    return name;
}

Element KernelWriter::declare(const TensorType& type) {
    std::string name = newName("t");
    if (type.rank() == 0) {
        line("{} {};", typeName(type.dtype), name);
        return {type, std::move(name)};
    }
    Element tensor = inMemory(type, name);
    const auto pointTo = [&](std::string_view space, std::string_view memory) {
        tensor.pointerType = fmt::format("{}{}*", space, typeName(type.dtype));
        line("{} {} = {};", tensor.pointerType, name, memory);
    };
    const bool isConstant = isBounded(type.shape);
    const std::int64_t length = std::max<std::int64_t>(type.shape.count(), 1);
    if (isConstant && !m_isInStep && (m_isTiled || length <= kLargestLocalArray)) {
        line("{} {}[{}];", typeName(type.dtype), name, length);
    } else if (isConstant && m_isInStep && m_sharedBytes + type.bytes() <= kMostSharedBytes) {
        m_sharedBytes += type.bytes();
        pointTo("LOCAL ", addSharedArray(type.dtype, std::to_string(length)));
    } else {
        pointTo(m_dialect.bufferSpace, fmt::format("scratch{}", m_code.kernel.scratch.size()));
        m_code.kernel.scratch.push_back(type);
        m_code.scratchCounts.push_back(count(type.shape));
    }
    return tensor;
}

Element KernelWriter::copyByColumn(const Element& tensor) {
    Element copy = inMemory(tensor.type, newName("columns"));
    copy.isByColumn = true;
    const std::int64_t elements = tensor.type.shape.count();
    const std::int64_t columns = tensor.type.shape.size(tensor.type.rank() - 1);
    m_code.setUp +=
        fmt::format("    {0} {1}[{2}];\n"
                    "    for (i64 k = 0; k < {2}; ++k) {1}[k % {3} * {4} + k / {3}] = {5}[k];\n",
                    typeName(tensor.type.dtype), copy.pointer, elements, columns, elements / columns, tensor.pointer);
    return copy;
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
    m_mayBeReading = true;
    std::string offset = index.empty() ? "0" : index[0];
    const int rowAxes = tensor.type.rank() - (tensor.isByColumn ? 1 : 0);
    for (int axis = 1; axis < rowAxes; ++axis) {
        offset =
            fmt::format("({}) * {} + {}", offset, size(tensor.type.shape[axis]), index[static_cast<std::size_t>(axis)]);
    }
    if (tensor.isByColumn) {
        offset = fmt::format("({}) * {} + {}", index.back(), tensor.type.shape.count(0, rowAxes), offset);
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
    const auto assign = [&](const Index& index) {
        const std::string value = broadcastAt(source, target.type.shape, index);
        line("{} = {};", at(target, index), value);
    };
    if (target.pointer.empty()) {
        forEach(target.type.shape, assign);
    } else if (m_storesWholeVectors) {
        coverWithVectors(target.type.shape, assign);
    } else {
        writeEach(target.type.shape, assign);
    }
}

} // namespace opscope::codegen
