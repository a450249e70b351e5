#include "kernels/device/teams.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace opscope::device {
namespace {

constexpr int kWarpThreads = 32;
/// OpenCL 1.2 has no warps, so a small group stands in for one.
constexpr int kSmallGroupThreads = 64;
constexpr std::int64_t kLongestThreadLine = 16;
constexpr std::int64_t kLongestWarpLine = 1024;
/// From this many lines side by side, threads that take one each read whole sectors of memory.
constexpr std::int64_t kFewestAdjacentLines = 8;

constexpr std::string_view kThreadTeam = R"(#define TEAM_SIZE 1
#define MEMBER 0
#define FOR_TASKS(task, count) FOR_EACH(task, count)
#define TEAM_SCRATCH(T, name)
#define TEAM_REDUCE(value, combine, blockReduce, scratch)
)";

constexpr std::string_view kWarpTeam = R"(#define TEAM_SIZE 32
#define MEMBER (THREAD_ID % 32)
#define FOR_TASKS(task, count) for (i64 task = GRID_THREAD_ID / 32; task < (count); task += GRID_SIZE / 32)
#define TEAM_SCRATCH(T, name)
#define TEAM_REDUCE(value, combine, blockReduce, scratch) \
    for (i32 distance = 16; distance > 0; distance /= 2) \
        value = combine(value, __shfl_xor_sync(0xffffffffu, value, distance))
)";

constexpr std::string_view kBlockTeam = R"(#define TEAM_SIZE BLOCK_SIZE
#define MEMBER THREAD_ID
#define FOR_TASKS(task, count) for (i64 task = BLOCK_ID; task < (count); task += BLOCK_COUNT)
#define TEAM_SCRATCH(T, name) SHARED T name[BLOCK_SCRATCH]
#define TEAM_REDUCE(value, combine, blockReduce, scratch) value = blockReduce(value, scratch)
)";

/// Runs of terms go into independent lanes. The results of finished runs wait on a stack, and meet as the carries of a
/// binary counter do.
constexpr std::string_view kFold = R"(#define FOLD_RUN (16 * FOLD_LANES)
#define FOLD(value, terms, seed, TERM, combine) { \
    T waiting[32]; \
    i32 waitingCount = 0; \
    for (i64 next = 0;;) { \
        const i64 runEnd = LESSER(next + FOLD_RUN, terms); \
        value = seed; \
        if (next + FOLD_LANES <= runEnd) { \
            T lanes[FOLD_LANES]; \
            for (i32 k = 0; k < FOLD_LANES; ++k) lanes[k] = seed; \
            for (; next + FOLD_LANES <= runEnd; next += FOLD_LANES) \
                for (i32 k = 0; k < FOLD_LANES; ++k) lanes[k] = combine(lanes[k], TERM(next + k)); \
            for (i32 k = 0; k < FOLD_LANES; ++k) value = combine(value, lanes[k]); \
        } \
        for (; next < runEnd; ++next) value = combine(value, TERM(next)); \
        if (next >= (terms)) break; \
        for (i64 runs = next / FOLD_RUN; runs % 2 == 0; runs /= 2) value = combine(waiting[--waitingCount], value); \
        waiting[waitingCount++] = value; \
    } \
    while (waitingCount > 0) value = combine(waiting[--waitingCount], value); \
}
)";

} // namespace

Team Team::forLines(const DeviceTraits& traits, std::int64_t length, std::int64_t stride) {
    if (traits.runsOnCpu || length <= kLongestThreadLine || stride >= kFewestAdjacentLines) {
        return thread();
    }
    if (length > kLongestWarpLine) {
        return block(traits);
    }
    if (traits.language == DeviceLanguage::Cuda) {
        return {Kind::Warp, kWarpThreads};
    }
    return {Kind::Block, std::min(kSmallGroupThreads, traits.blockThreads)};
}

std::string_view Team::name() const {
    constexpr std::array<std::string_view, 3> kNames{"thread", "warp", "block"};
    return kNames[static_cast<std::size_t>(m_kind)];
}

Grid Team::grid(const ProgramBuilder& builder, std::int64_t count, std::int64_t cost) const {
    return m_kind == Kind::Block ? builder.gridForBlocks(count, m_size) : builder.gridForItems(count * m_size, cost);
}

std::string Team::definitions() const {
    constexpr std::array kDefinitions{kThreadTeam, kWarpTeam, kBlockTeam};
    return std::string(kDefinitions[static_cast<std::size_t>(m_kind)]);
}

std::string foldDefinitions(const DeviceTraits& traits) {
    return fmt::format("#define FOLD_LANES {}\n{}", traits.runsOnCpu ? 8 : 4, kFold);
}

} // namespace opscope::device
