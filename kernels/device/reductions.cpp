// Reductions and cumsum. A line that is too long for one team is cut into segments, whose results form a shorter line.

#include "kernels/device/op_planners.h"
#include "kernels/device/prelude.h"
#include "kernels/device/teams.h"
#include "kernels/host/buffers.h"
#include "kernels/host/split_work.h"

#include <fmt/core.h>

#include <bit>
#include <limits>
#include <utility>

namespace opscope::device {
namespace {

using host::divideRoundingUp;

/// The fewest elements for each thread that repay a second launch.
constexpr std::int64_t kFewestTeamTerms = 16;
constexpr std::int64_t kFewestThreadTerms = 64;
constexpr std::int64_t kFewestProcessorTerms = std::int64_t{1} << 16;
/// So many rows stay in a processor's cache from one column to the next.
constexpr std::int64_t kCachedRows = 128;

/// In cumsum, the consecutive elements of a thread that is alone, and of one in a block.
constexpr std::int64_t kThreadScanTerms = 64;
constexpr std::int64_t kBlockScanTerms = 8;

/// Tasks are laid out as their results are: [outer, segments, inner].
constexpr std::string_view kForSegments = R"(
    FOR_TASKS(task, tasks) {
        const i64 row = inner == 1 ? task : task / inner, column = task - row * inner;
        const i64 plane = segments == 1 ? row : row / segments, segment = row - plane * segments;
        const i64 begin = segment * segmentLength, end = LESSER(begin + segmentLength, length);)";

constexpr std::string_view kFoldSegment = R"(
        GLOBAL const T* from = x + (plane * length + begin) * inner + column;
        const i64 terms = CEILING(end - begin - MEMBER, TEAM_SIZE);
        const T seed = SEED;
        T value;
        if (inner == 1) FOLD(value, terms, seed, DENSE_TERM, COMBINE)
        else FOLD(value, terms, seed, STRIDED_TERM, COMBINE)
        TEAM_REDUCE(value, COMBINE, BLOCK_COMBINE, scratch);
        if (MEMBER == 0) out[task] = FINISH(value);
    })";

constexpr std::string_view kFoldTerms = R"(#define DENSE_TERM(k) READ(from[MEMBER + (k) * TEAM_SIZE])
#define STRIDED_TERM(k) READ(from[(MEMBER + (k) * TEAM_SIZE) * inner])
)";

/// In a second stage the line is that of the first stage's winners, which are positions in a line of x.
constexpr std::string_view kSearchSegment = R"(
        GLOBAL const T* line = x + plane * fullLength * inner + column;
        i32 position = (i32)CANDIDATE(begin);
        T best = line[position * inner];
        for (i64 k = begin + MEMBER; k < end && best == best; k += TEAM_SIZE) {
            const i64 candidate = CANDIDATE(k);
            const T value = line[candidate * inner];
            if (value != value || BEATS(value, best)) {
                best = value;
                position = (i32)candidate;
            }
        }
        T extreme = best;
        TEAM_REDUCE(extreme, COMBINE, BLOCK_COMBINE, scratch);
        if (best == best && best != extreme) position = 2147483647;
        TEAM_REDUCE(position, min_i32, blockMin_i32, positionScratch);
        if (MEMBER == 0) out[task] = position;
    })";

/// `totals` holds the running sums of the segments' totals.
constexpr std::string_view kScanSegment = R"(
        const i64 start = plane * length * inner + column, share = segmentLength / TEAM_SIZE;
        const i64 first = begin + MEMBER * share, last = LESSER(first + share, end);
        Running before = segment == 0 ? ZERO : (Running)totals[task - inner], running = ZERO;
#ifdef SCANS_BLOCK
        Running own = ZERO;
        for (i64 k = first; k < last; ++k) own = ADD(own, x[start + k * inner]);
        for (i32 distance = 1; distance < BLOCK_SIZE; distance *= 2) {
            sums[THREAD_ID] = own;
            BARRIER();
            if (THREAD_ID >= distance) own = ADD(sums[THREAD_ID - distance], own);
            BARRIER();
        }
        sums[THREAD_ID] = own;
        BARRIER();
        if (THREAD_ID > 0) before = ADD(before, sums[THREAD_ID - 1]);
        BARRIER();
#endif
        for (i64 k = first; k < last; ++k) {
            running = ADD(running, x[start + k * inner]);
            out[start + k * inner] = (T)ADD(before, running);
        }
    })";

/// The lines of one buffer, and how teams share them.
struct Stage {
    Stage(const host::AxisSplit& lines, Team chosen, std::int64_t longest)
        : split(lines), team(chosen), segmentLength(longest), segments(divideRoundingUp(lines.length, longest)) {}

    std::int64_t tasks() const { return split.lineCount() * segments; }
    Grid grid(const ProgramBuilder& builder) const {
        return team.grid(builder, tasks(), std::min(segmentLength, split.length));
    }

    /// The lines of the segments' results.
    host::AxisSplit results() const {
        host::AxisSplit lines = split;
        lines.length = segments;
        return lines;
    }

    static std::vector<std::string> names(std::vector<std::string> others) {
        others.insert(others.end(), {"tasks", "length", "inner", "segments", "segmentLength"});
        return others;
    }
    std::vector<std::int64_t> values(std::vector<std::int64_t> others) const {
        others.insert(others.end(), {tasks(), split.length, split.inner, segments, segmentLength});
        return others;
    }

    host::AxisSplit split;
    Team team;
    std::int64_t segmentLength;
    std::int64_t segments;
};

Stage wholeLines(const DeviceTraits& traits, const host::AxisSplit& split) {
    return {split, Team::forLines(traits, split.length, split.inner), split.length};
}

/// Cuts the lines if there are too few to fill the device, and they are long enough.
Stage firstStage(const DeviceTraits& traits, const host::AxisSplit& split) {
    const Team team = Team::forLines(traits, split.length, split.inner);
    std::int64_t wantedTeams = traits.fullGridBlocks * traits.blockThreads / team.size();
    std::int64_t shortest = team.size() == 1 ? kFewestThreadTerms : kFewestTeamTerms * team.size();
    if (traits.runsOnCpu) {
        if (split.inner > 1 && split.length * split.inner >= kFewestProcessorTerms) {
            return {split, team, kCachedRows};
        }
        wantedTeams = traits.fullGridBlocks;
        shortest = kFewestProcessorTerms;
    } else if (team.size() > 1 && team.size() < traits.blockThreads) {
        return wholeLines(traits, split);
    }
    const std::int64_t segments = std::min(wantedTeams / split.lineCount(), split.length / shortest);
    return {split, team, divideRoundingUp(split.length, std::max<std::int64_t>(segments, 1))};
}

/// A way to combine a line, with the names of the prelude's functions for it.
struct Fold {
    std::string_view name;
    std::string_view combine;
    std::string_view blockCombine;
};

constexpr Fold kSum{"sum", "sum", "blockSum"};
constexpr Fold kSquaredDeviations{"deviations", "sum", "blockSum"};
constexpr Fold kMin{"min", "min", "blockMin"};
constexpr Fold kMax{"max", "max", "blockMax"};

/// What is done to a float sum before it is stored.
struct Finish {
    std::int64_t divisor = 1;
    bool takesRoot = false;
};

std::string teamDefinitions(const Fold& fold, DType dtype, const Team& team) {
    return fmt::format("{0}{1}#define COMBINE {2}_{4}\n#define BLOCK_COMBINE {3}_{4}\n", typeAlias(dtype),
                       team.definitions(), fold.combine, fold.blockCombine, typeName(dtype));
}

KernelText writeFoldKernel(const Fold& fold, DType dtype, const Team& team, const DeviceTraits& traits) {
    const bool isSum = fold.combine == kSum.combine;
    const bool hasMeans = fold.name == kSquaredDeviations.name;
    KernelText kernel{teamDefinitions(fold, dtype, team) + foldDefinitions(traits),
                      {"const T, x", "T, out"},
                      Stage::names({"divisor", "takesRoot"}),
                      fmt::format("    TEAM_SCRATCH(T, scratch);{}{}{}", kForSegments,
                                  hasMeans ? "\n        const T mean = means[plane * inner + column];" : "",
                                  kFoldSegment)};
    kernel.definitions += fmt::format(
        "#define SEED {}\n#define READ(element) {}\n#define FINISH(sum) {}\n{}", isSum ? "0" : "from[0]",
        hasMeans ? "((element - mean) * (element - mean))" : "element",
        isSum && isFloat(dtype) ? "(takesRoot ? sqrt(sum / (T)divisor) : sum / (T)divisor)" : "sum", kFoldTerms);
    if (hasMeans) {
        kernel.buffers.emplace_back("const T, means");
    }
    return kernel;
}

/// `buffers` are the input, the output and, for the squared deviations, the means.
void addFoldStage(ProgramBuilder& builder, const Fold& fold, DType dtype, const Stage& stage, std::vector<int> buffers,
                  Finish finish = {}) {
    builder.launch(builder.source(fmt::format("{}_{}_{}", fold.name, typeName(dtype), stage.team.name()),
                                  [&] { return writeFoldKernel(fold, dtype, stage.team, builder.traits()); }),
                   stage.grid(builder), std::move(buffers), stage.values({finish.divisor, finish.takesRoot ? 1 : 0}));
}

void addFold(ProgramBuilder& builder, const Fold& fold, DType dtype, const host::AxisSplit& split,
             std::vector<int> buffers, Finish finish = {}) {
    const Stage first = firstStage(builder.traits(), split);
    if (first.segments == 1) {
        addFoldStage(builder, fold, dtype, first, std::move(buffers), finish);
        return;
    }
    const int partial = builder.addScratch(first.tasks() * elementBytes(dtype));
    const int output = std::exchange(buffers[1], partial);
    addFoldStage(builder, fold, dtype, first, std::move(buffers));
    addFoldStage(builder, fold.combine == kSum.combine ? kSum : fold, dtype,
                 wholeLines(builder.traits(), first.results()), {partial, output}, finish);
}

KernelText writeSearchKernel(const Fold& fold, DType dtype, const Team& team) {
    return {fmt::format("{}#define BEATS(a, b) (a {} b)\n"
                        "#define CANDIDATE(k) (hasWinners ? winners[(plane * length + k) * inner + column] : k)\n",
                        teamDefinitions(fold, dtype, team), fold.name == kMin.name ? '<' : '>'),
            {"const T, x", "const i32, winners", "i32, out"},
            Stage::names({"fullLength", "hasWinners"}),
            fmt::format("    TEAM_SCRATCH(T, scratch);\n    TEAM_SCRATCH(i32, positionScratch);{}{}", kForSegments,
                        kSearchSegment)};
}

void addSearch(ProgramBuilder& builder, const Fold& fold, DType dtype, const host::AxisSplit& split) {
    const auto addStage = [&](const Stage& stage, int winners, int output) {
        builder.launch(builder.source(fmt::format("arg{}_{}_{}", fold.name, typeName(dtype), stage.team.name()),
                                      [&] { return writeSearchKernel(fold, dtype, stage.team); }),
                       stage.grid(builder), {0, winners, output},
                       stage.values({split.length, winners != output ? 1 : 0}));
    };
    const Stage first = firstStage(builder.traits(), split);
    const int winners =
        first.segments == 1 ? builder.output() : builder.addScratch(first.tasks() * elementBytes(DType::Int32));
    addStage(first, winners, winners);
    if (first.segments > 1) {
        addStage(wholeLines(builder.traits(), first.results()), winners, builder.output());
    }
}

void addEmptyReduction(ProgramBuilder& builder, const OpCall& call) {
    if (call.op == OpCode::Sum) {
        addConstant(builder, call.output, 0);
    } else if (call.op == OpCode::Mean || call.op == OpCode::Std) {
        addConstant(builder, call.output,
                    call.output.dtype == DType::Float32
                        ? std::bit_cast<std::int32_t>(std::numeric_limits<float>::quiet_NaN())
                        : std::bit_cast<std::int64_t>(std::numeric_limits<double>::quiet_NaN()));
    } else {
        addCertainFault(builder, "an empty axis has no smallest or largest element");
    }
}

/// A processor scans a whole line in one go, if its running sum can be as wide as the host's.
bool scansWholeLines(const DeviceTraits& traits, DType dtype) {
    return traits.runsOnCpu && (traits.hasFloat64 || isInteger(dtype));
}

KernelText writeScanKernel(DType dtype, const Team& team, const DeviceTraits& traits) {
    const DType running = isFloat(dtype) && scansWholeLines(traits, dtype) ? DType::Float64 : dtype;
    const bool scansBlock = team.size() > 1;
    // Adding -0 changes no float, not even -0.
    return {
        fmt::format("{}{}{}#define ADD sum_{}\n#define ZERO ((Running)-0.0f)\n{}", typeAlias(dtype),
                    typeAlias(running, "Running"), team.definitions(), typeName(running),
                    scansBlock ? "#define SCANS_BLOCK\n" : ""),
        {"const T, x", "const T, totals", "T, out"},
        Stage::names({}),
        fmt::format("{}{}{}", scansBlock ? "    SHARED Running sums[BLOCK_THREADS];" : "", kForSegments, kScanSegment)};
}

Stage scanStage(const DeviceTraits& traits, DType dtype, const host::AxisSplit& split) {
    if (scansWholeLines(traits, dtype)) {
        return {split, Team::thread(), split.length};
    }
    if (split.length <= kThreadScanTerms || Team::forLines(traits, split.length, split.inner).size() == 1) {
        return {split, Team::thread(), kThreadScanTerms};
    }
    const std::int64_t terms = std::min(kBlockScanTerms, divideRoundingUp(split.length, traits.blockThreads));
    return {split, Team::block(traits), terms * traits.blockThreads};
}

/// The input may be the output: each element is read by the thread that then writes it.
void addScan(ProgramBuilder& builder, DType dtype, const host::AxisSplit& split, int input, int output) {
    const Stage stage = scanStage(builder.traits(), dtype, split);
    int totals = input;
    if (stage.segments > 1) {
        totals = builder.addScratch(stage.tasks() * elementBytes(dtype));
        addFoldStage(builder, kSum, dtype, stage, {input, totals});
        addScan(builder, dtype, stage.results(), totals, totals);
    }
    builder.launch(builder.source(fmt::format("cumsum_{}_{}", typeName(dtype), stage.team.name()),
                                  [&] { return writeScanKernel(dtype, stage.team, builder.traits()); }),
                   stage.grid(builder), {input, totals, output}, stage.values({}));
}

} // namespace

void addReduction(ProgramBuilder& builder, const OpCall& call) {
    const DType dtype = call.input(0).dtype;
    const bool isSearch = call.op == OpCode::ArgMin || call.op == OpCode::ArgMax;
    const host::AxisSplit split(call.input(0).shape, call.attributes.axis, isSearch ? 1 : call.attributes.axisCount);
    const int output = builder.output();
    if (split.length == 0) {
        addEmptyReduction(builder, call);
    } else if (isSearch) {
        addSearch(builder, call.op == OpCode::ArgMin ? kMin : kMax, dtype, split);
    } else if (call.op == OpCode::Min || call.op == OpCode::Max) {
        addFold(builder, call.op == OpCode::Min ? kMin : kMax, dtype, split, {0, output});
    } else if (call.op == OpCode::Std) {
        const int means = builder.addScratch(call.output.bytes());
        addFold(builder, kSum, dtype, split, {0, means}, {split.length});
        addFold(builder, kSquaredDeviations, dtype, split, {0, output, means}, {split.length, true});
    } else {
        addFold(builder, kSum, dtype, split, {0, output}, {call.op == OpCode::Mean ? split.length : 1});
    }
}

void addCumSum(ProgramBuilder& builder, const OpCall& call) {
    addScan(builder, call.output.dtype, {call.output.shape, call.attributes.axis}, 0, builder.output());
}

} // namespace opscope::device
