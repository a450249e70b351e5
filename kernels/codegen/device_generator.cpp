#include "kernels/codegen/device_generator.h"

#include "kernels/codegen/kernel_writer.h"
#include "kernels/ops/op_table.h"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <numeric>

namespace opscope {
namespace {

using SizeOf = std::function<std::int64_t(Dim)>;

constexpr std::int64_t kWarpThreads = 32;
/// A row gets a block once one of its ops has more elements than this.
constexpr std::int64_t kWidestRowForThread = 48;
/// Fewer threads or blocks are started where they would need more, but always one.
constexpr std::int64_t kMostScratchBytes = std::int64_t{64} << 20;
constexpr std::int64_t kScratchAlignment = 16;

/// How the rows are dealt out.
enum class Spread : std::uint8_t {
    /// Adjacent rows to one thread, in a loop that a processor's compiler can vectorize.
    RunsOfRows,
    /// Adjacent rows to adjacent threads, whose accesses a GPU merges.
    ThreadPerRow,
    BlockPerRow,
};

struct Grid {
    std::int64_t blocks = 1;
    std::int64_t threads = 1;
};

struct Form {
    GeneratedKernel kernel;
    std::shared_ptr<const DeviceSource> source;
    int operands = 0;
};

std::int64_t divideUp(std::int64_t a, std::int64_t b) {
    return (a + b - 1) / b;
}

std::int64_t countOf(const Shape& shape, const SizeOf& sizeOf) {
    return std::transform_reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>(), sizeOf);
}

std::string_view rowLoop(Spread spread) {
    switch (spread) {
    case Spread::RunsOfRows:
        return "const i64 run = (rows + GRID_SIZE - 1) / GRID_SIZE, begin = GRID_THREAD_ID * run;\n"
               "    const i64 end = begin + run < rows ? begin + run : rows;\n"
               "    for (i64 row = begin; row < end; ++row)";
    case Spread::ThreadPerRow:
        return "for (i64 row = GRID_THREAD_ID; row < rows; row += GRID_SIZE)";
    case Spread::BlockPerRow:
        break;
    }
    return "for (i64 row = BLOCK_ID; row < rows; row += BLOCK_COUNT)";
}

/// Scratch is one buffer, as devices take few parameters. Each team has `scratchBytes` of it.
std::string carveScratch(const codegen::RowCode& code, Spread spread) {
    std::string text = fmt::format("    OPEN(u8, scratch);\n    scratch += {} * scratchBytes;\n",
                                   spread == Spread::BlockPerRow ? "BLOCK_ID" : "GRID_THREAD_ID");
    for (std::size_t index = 0; index < code.kernel.scratch.size(); ++index) {
        const DType dtype = code.kernel.scratch[index].dtype;
        text += fmt::format("    GLOBAL {0}* scratch{1} = (GLOBAL {0}*)scratch;\n"
                            "    scratch += ({2} * {3} + {4} - 1) / {4} * {4};\n",
                            device::typeName(dtype), index, code.scratchCounts[index], elementBytes(dtype),
                            kScratchAlignment);
    }
    return text;
}

/// What `carveScratch` takes for one team.
std::int64_t scratchBytesOf(const GeneratedKernel& kernel, const SizeOf& sizeOf) {
    std::int64_t bytes = 0;
    for (const TensorType& type : kernel.scratch) {
        bytes +=
            divideUp(countOf(type.shape, sizeOf) * elementBytes(type.dtype), kScratchAlignment) * kScratchAlignment;
    }
    return bytes;
}

std::string kernelText(const codegen::RowCode& code, Spread spread) {
    std::string parameters;
    std::string opening;
    for (std::size_t index = 0; index < code.bufferTypes.size(); ++index) {
        parameters += fmt::format("BUFFER({}, buffer{}), ", code.bufferTypes[index], index);
        opening += fmt::format("    OPEN({}, buffer{});\n", code.bufferTypes[index], index);
    }
    if (!code.kernel.scratch.empty()) {
        parameters += "BUFFER(u8, scratch), ";
        opening += carveScratch(code, spread);
    }
    parameters += "FAULT_PARAMETERS, i64 rows, i64 scratchBytes";
    for (std::size_t index = 0; index < code.kernel.sizes.size(); ++index) {
        parameters += fmt::format(", i64 size{}", index);
    }
    return fmt::format("\n{}\nKERNEL {}({}) {{\n{}{}    OPEN_FAULTS;\n    {} {{\n{}    }}\n}}\n", code.helpers,
                       code.kernel.name, parameters, code.sharedArrays, opening, rowLoop(spread), code.body);
}

/// Devices know a source by its address, and the points of a sweep give the same text again and again.
std::shared_ptr<const DeviceSource> sharedSource(DeviceSource source) {
    static std::mutex mutex;
    static std::map<std::string_view, std::shared_ptr<const DeviceSource>> sources;
    const std::scoped_lock lock(mutex);
    if (const auto found = sources.find(source.text); found != sources.end()) {
        return found->second;
    }
    auto shared = std::make_shared<const DeviceSource>(std::move(source));
    return sources.emplace(shared->text, shared).first->second;
}

Form generateForm(const Node& fused, const ValueTable& values, const DeviceTraits& traits, Spread spread) {
    const Dialect dialect = deviceDialect(traits);
    const auto team = spread == Spread::BlockPerRow ? codegen::Team::Block : codegen::Team::Thread;
    codegen::RowCode code = codegen::writeRow(fused, values, dialect, team, "fused");
    code.setSource(kernelText(code, spread));
    auto source = sharedSource({code.kernel.name, kernelPrelude(dialect) + code.kernel.source});
    return {std::move(code.kernel), std::move(source), static_cast<int>(code.bufferTypes.size())};
}

/// The most elements that one op of a row goes over.
std::int64_t rowWidth(const Node& fused, const ValueTable& values, const SizeOf& sizeOf) {
    std::int64_t width = 1;
    forEachNode(fused.bodies[0], [&](const Node& node) {
        const OpKind kind = opDef(node.op).kind;
        if (kind == OpKind::Control || kind == OpKind::View) {
            return;
        }
        // An update in a loop writes only its new row.
        width =
            std::max(width, countOf(values.shape(kind == OpKind::Update ? node.inputs[2] : node.outputs[0]), sizeOf));
        if (kind == OpKind::Reduction || kind == OpKind::ArgReduction || kind == OpKind::MatMul) {
            width = std::max(width, countOf(values.shape(node.inputs[0]), sizeOf));
        }
    });
    return width;
}

/// For at most `teams` rows at a time.
Grid gridOf(Spread spread, std::int64_t teams, std::int64_t width, const DeviceTraits& traits) {
    const auto blockOf = [&](std::int64_t wanted) {
        const auto rounded = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(wanted)));
        return std::clamp<std::int64_t>(rounded, kWarpThreads, traits.blockThreads);
    };
    const std::int64_t fullGridThreads = traits.fullGridBlocks * traits.blockThreads;
    if (spread == Spread::RunsOfRows) {
        return {std::min(teams, traits.fullGridBlocks), 1};
    }
    if (spread == Spread::BlockPerRow) {
        const std::int64_t threads = blockOf(width);
        return {std::min(teams, fullGridThreads / threads), threads};
    }
    // Few rows go in small blocks, which reach more of the device.
    const std::int64_t threads = std::min(teams, blockOf(divideUp(teams, traits.fullGridBlocks)));
    return {divideUp(std::min(teams, fullGridThreads), threads), threads};
}

} // namespace

struct DeviceFusedKernel::State {
    const Node& fused;
    const ValueTable& values;
    DeviceTraits traits;
    std::map<Spread, Form> forms;
    std::vector<KernelFault> lastFaults;

    const Form& form(Spread spread) {
        if (!forms.contains(spread)) {
            forms.emplace(spread, generateForm(fused, values, traits, spread));
        }
        return forms.at(spread);
    }
};

DeviceFusedKernel::DeviceFusedKernel(const Node& fused, const ValueTable& values, const DeviceTraits& traits)
    : m_state(std::make_unique<State>(State{fused, values, traits})) {}

DeviceFusedKernel::~DeviceFusedKernel() = default;

DeviceProgram DeviceFusedKernel::plan(std::int64_t rows, const SizeOf& sizeOf) const {
    m_state->lastFaults.clear();
    if (rows == 0) {
        return {};
    }
    const DeviceTraits& traits = m_state->traits;
    const std::int64_t width = rowWidth(m_state->fused, m_state->values, sizeOf);
    const Spread onGpu = width > kWidestRowForThread ? Spread::BlockPerRow : Spread::ThreadPerRow;
    const Spread spread = traits.runsOnCpu ? Spread::RunsOfRows : onGpu;
    const Form& form = m_state->form(spread);

    const std::int64_t scratchBytes = scratchBytesOf(form.kernel, sizeOf);
    const std::int64_t teams =
        scratchBytes == 0 ? rows : std::clamp<std::int64_t>(kMostScratchBytes / scratchBytes, 1, rows);
    const Grid grid = gridOf(spread, teams, width, traits);
    KernelLaunch launch{.source = form.source,
                        .blocks = grid.blocks,
                        .threads = static_cast<int>(grid.threads),
                        .numbers = {rows, scratchBytes}};
    std::ranges::transform(form.kernel.sizes, std::back_inserter(launch.numbers), sizeOf);

    DeviceProgram program;
    if (!form.kernel.scratch.empty()) {
        program.scratchBytes = {scratchBytes * grid.blocks * (spread == Spread::BlockPerRow ? 1 : grid.threads)};
    }
    launch.buffers.resize(static_cast<std::size_t>(form.operands) + program.scratchBytes.size());
    std::iota(launch.buffers.begin(), launch.buffers.end(), 0);
    program.launches.push_back(std::move(launch));
    m_state->lastFaults = form.kernel.faults;
    std::ranges::transform(form.kernel.faults, std::back_inserter(program.faults), &KernelFault::message);
    return program;
}

const std::vector<KernelFault>& DeviceFusedKernel::faults() const {
    return m_state->lastFaults;
}

std::vector<const GeneratedKernel*> DeviceFusedKernel::generated() const {
    std::vector<const GeneratedKernel*> kernels;
    kernels.reserve(m_state->forms.size());
    for (const auto& [spread, form] : m_state->forms) {
        kernels.push_back(&form.kernel);
    }
    return kernels;
}

} // namespace opscope
