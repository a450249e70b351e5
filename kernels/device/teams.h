#pragma once

#include "kernels/device/program_builder.h"

namespace opscope::device {

/// The threads that work together on one line of elements: one thread, a warp or a block.
class Team {
public:
    static Team thread() { return {Kind::Thread, 1}; }
    static Team block(const DeviceTraits& traits) { return {Kind::Block, traits.blockThreads}; }
    /// The team that best reduces lines of `length` elements that lie `stride` apart.
    static Team forLines(const DeviceTraits& traits, std::int64_t length, std::int64_t stride);

    int size() const { return m_size; }
    /// Goes into the kernel's name.
    std::string_view name() const;
    /// For `count` tasks, each of which takes about `cost` additions.
    Grid grid(const ProgramBuilder& builder, std::int64_t count, std::int64_t cost) const;

    /// The macros with which one text serves every team:
    ///   TEAM_SIZE, MEMBER               the latter is the thread's number in its team
    ///   FOR_TASKS(task, count)          shares the numbers below `count` among the teams
    ///   TEAM_SCRATCH(T, name)           declares what TEAM_REDUCE needs, in the kernel's outermost scope
    ///   TEAM_REDUCE(value, combine, blockReduce, scratch)   leaves every member with the team's result in `value`
    std::string definitions() const;

private:
    enum class Kind : std::uint8_t { Thread, Warp, Block };

    Team(Kind kind, int size) : m_kind(kind), m_size(size) {}

    Kind m_kind;
    int m_size;
};

/// Defines FOLD(value, terms, seed, TERM, combine), with which one thread combines TERM(0) to TERM(terms - 1) of the
/// type T pairwise, and leaves the result in `value`. Combining `seed` in any number of times must do no harm.
std::string foldDefinitions(const DeviceTraits& traits);

} // namespace opscope::device
