#include "kernels/device/program_builder.h"

#include "kernels/device/prelude.h"
#include "kernels/host/split_work.h"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <tuple>

namespace opscope::device {
namespace {

/// The least work, in additions, that repays waking another of a processor's threads.
constexpr std::int64_t kWorkItemCost = std::int64_t{1} << 15;
constexpr std::size_t kUsualRank = 3;

constexpr std::string_view kArithmetic = R"(#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define CEILING(dividend, divisor) (((dividend) + (divisor) - 1) / (divisor))
)";

constexpr std::string_view kStridingLoops = R"(#define FOR_EACH(i, count) \
    for (i64 i = GRID_THREAD_ID; i < (count); i += GRID_SIZE)
#define FOR_RUNS(start, run, count, size) for (i64 start = GRID_THREAD_ID, run = 1; start < (count); start += GRID_SIZE)
)";

constexpr std::string_view kConsecutiveLoops = R"(#define OWN_SHARE(i, count) \
    i##Share = CEILING(count, GRID_SIZE), i = GRID_THREAD_ID * i##Share, i##End = LESSER(i + i##Share, count)
#define FOR_EACH(i, count) for (i64 OWN_SHARE(i, count); i < i##End; ++i)
#define FOR_RUNS(start, run, count, size) \
    for (i64 OWN_SHARE(start, count), run = LESSER(start##End - start, (size) - start % (size)); start < start##End; \
         start += run, run = LESSER(start##End - start, size))
)";

class SourceCache {
public:
    static SourceCache& instance() {
        static SourceCache cache;
        return cache;
    }

    Source find(const std::string& name, const DeviceTraits& traits) {
        const std::scoped_lock lock(m_mutex);
        const auto& sources = m_sources[keyOf(traits)];
        const auto found = sources.find(name);
        return found == sources.end() ? nullptr : found->second;
    }

    /// Of two threads that wrote the same source, both get the first one's.
    Source keep(const std::string& name, const DeviceTraits& traits, DeviceSource source) {
        const std::scoped_lock lock(m_mutex);
        return m_sources[keyOf(traits)]
            .try_emplace(name, std::make_shared<const DeviceSource>(std::move(source)))
            .first->second;
    }

private:
    using TraitsKey = std::tuple<DeviceLanguage, bool, int, bool>;

    static TraitsKey keyOf(const DeviceTraits& traits) {
        return {traits.language, traits.hasFloat64, traits.blockThreads, traits.runsOnCpu};
    }

    std::mutex m_mutex;
    std::map<TraitsKey, std::map<std::string, Source>> m_sources;
};

} // namespace

int ProgramBuilder::addScratch(std::int64_t bytes) {
    m_program.scratchBytes.push_back(bytes);
    return m_output + static_cast<int>(m_program.scratchBytes.size());
}

Grid ProgramBuilder::gridForItems(std::int64_t count, std::int64_t cost) const {
    if (m_traits.runsOnCpu) {
        // The work-items of a group would only run one after another.
        return gridForBlocks(count / host::divideRoundingUp(kWorkItemCost, cost), 1);
    }
    return gridForBlocks(host::divideRoundingUp(count, m_traits.blockThreads), m_traits.blockThreads);
}

Grid ProgramBuilder::gridForBlocks(std::int64_t tasks, int threads) const {
    const std::int64_t filling = m_traits.fullGridBlocks * (m_traits.runsOnCpu ? 1 : m_traits.blockThreads / threads);
    return {std::clamp<std::int64_t>(tasks, 1, filling), threads};
}

void ProgramBuilder::launch(Source source, Grid grid, std::vector<int> buffers, std::vector<std::int64_t> numbers) {
    m_program.launches.push_back(
        {std::move(source), grid.blocks, grid.threads, std::move(buffers), std::move(numbers)});
}

Source ProgramBuilder::findSource(const std::string& name) const {
    return SourceCache::instance().find(name, m_traits);
}

Source ProgramBuilder::keepSource(const std::string& name, const KernelText& kernel) const {
    const std::string entryName = "opscope_" + name;
    std::string text = prelude(m_traits);
    text += kArithmetic;
    text += m_traits.runsOnCpu ? kConsecutiveLoops : kStridingLoops;
    text += fmt::format("{}\nKERNEL {}(", kernel.definitions, entryName);
    for (const std::string& buffer : kernel.buffers) {
        text += fmt::format("BUFFER({}), ", buffer);
    }
    text += "FAULT_PARAMETERS";
    for (const std::string& number : kernel.numbers) {
        text += ", i64 " + number;
    }
    text += ") {\n";
    for (const std::string& buffer : kernel.buffers) {
        text += fmt::format("    OPEN({});\n", buffer);
    }
    text += fmt::format("    OPEN_FAULTS;\n{}\n}}\n", kernel.body);
    return SourceCache::instance().keep(name, m_traits, {entryName, std::move(text)});
}

std::string typeAlias(DType dtype, std::string_view alias) {
    return fmt::format("typedef {} {};\n", typeName(dtype), alias);
}

bool usesVectorTypes(const DeviceTraits& traits) {
    return traits.runsOnCpu && traits.language == DeviceLanguage::OpenCl;
}

std::string vectorDefinitions(DType dtype, std::int64_t lanes) {
    if (lanes == 1) {
        return typeAlias(dtype, "Vector") +
               "#define LANES 1\n#define LOAD(at, from) (from)[at]\n#define STORE(value, at, to) (to)[at] = (value)\n";
    }
    return fmt::format("typedef {0}{1} Vector;\n#define LANES {1}\n#define LOAD vload{1}\n#define STORE vstore{1}\n",
                       dtype == DType::Float32 ? "float" : "double", lanes);
}

DType bitsOf(DType dtype) {
    if (!isFloat(dtype)) {
        return dtype;
    }
    return dtype == DType::Float32 ? DType::Int32 : DType::Int64;
}

LayoutArguments::LayoutArguments(const host::StridedLayout& layout, std::size_t operands)
    : m_layout(layout), m_operands(operands), m_rank(layout.axes().size() <= kUsualRank ? kUsualRank : kMaxRank) {}

// The kernel numbers the axes from the innermost.
std::vector<std::string> LayoutArguments::names(std::vector<std::string> others) const {
    others.emplace_back("positions");
    for (std::size_t axis = 0; axis < m_rank; ++axis) {
        others.push_back(fmt::format("size{}", axis));
        for (std::size_t operand = 0; operand < m_operands; ++operand) {
            others.push_back(fmt::format("stride{}_{}", operand, axis));
        }
    }
    return others;
}

std::vector<std::int64_t> LayoutArguments::values(std::initializer_list<std::int64_t> others) const {
    std::vector<std::int64_t> numbers;
    numbers.reserve(others.size() + 2 + (m_rank * (m_operands + 1)));
    numbers.assign(others);
    numbers.push_back(m_layout.count());
    const auto axes = m_layout.axes();
    for (std::size_t axis = 0; axis < m_rank; ++axis) {
        const host::StridedAxis strided = axis < axes.size() ? axes[axes.size() - 1 - axis] : host::StridedAxis{};
        numbers.push_back(strided.size);
        for (std::size_t operand = 0; operand < m_operands; ++operand) {
            numbers.push_back(strided.strides[operand]);
        }
    }
    return numbers;
}

std::string LayoutArguments::offsetsAt(std::string_view position) const {
    std::string text = fmt::format("        i64 rest = {}", position);
    for (std::size_t operand = 0; operand < m_operands; ++operand) {
        text += fmt::format(", at{} = 0", operand);
    }
    text += ";\n";
    for (std::size_t axis = 0; axis < m_rank; ++axis) {
        // Division is slow, and the outermost axis and the padding need none.
        text += fmt::format("        {{ const i64 beyond = rest < size{0} ? 0 : rest / size{0};", axis);
        for (std::size_t operand = 0; operand < m_operands; ++operand) {
            text += fmt::format(" at{0} += (rest - beyond * size{1}) * stride{0}_{1};", operand, axis);
        }
        text += " rest = beyond; }\n";
    }
    return text;
}

std::string LayoutArguments::forEach(std::string_view statements) const {
    std::string steps;
    for (std::size_t operand = 0; operand < m_operands; ++operand) {
        steps += fmt::format(", at{0} += stride{0}_0", operand);
    }
    return fmt::format("    FOR_RUNS(start, run, positions, size0) {{\n{}"
                       "        for (i64 i = start; i < start + run; ++i{}) {{\n            {}\n        }}\n    }}",
                       offsetsAt("start"), steps, statements);
}

} // namespace opscope::device
