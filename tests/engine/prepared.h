#pragma once

#include "engine/execute/executable.h"
#include "engine/platform/files.h"
#include "engine/workload/workload.h"

#include <optional>

namespace opscope::test {

inline constexpr std::array kHostStrategies{Strategy::Eager, Strategy::Retrace, Strategy::Graph, Strategy::Vectorized,
                                            Strategy::Fused};

/// A workload of these nodes, given as JSON without the brackets round them, whose output is the node `y`.
Workload workloadOf(std::string_view nodes, std::string_view moreKeys = {});

/// The nodes `x`, uniform of this shape, and `y`, which maps the formula over each `row` of it in the node `y/z`.
std::string mapOver(std::string_view shape, std::string_view formula, std::string_view moreKeys = {});

/// A workload that has been set up, called once, and traced once.
class Prepared {
public:
    Prepared(const Workload& workload, const ExecutionOptions& options);
    Prepared(std::string_view nodes, Strategy strategy) : Prepared(workloadOf(nodes), {.strategy = strategy}) {}

    Executable& executable() { return *m_executable; }
    const CallTrace& trace() const { return m_trace; }
    std::vector<double> values() const;

    /// Summed over the rows of this node and op.
    std::int64_t calls(std::string_view node, std::string_view op) const;
    /// The reasons of all rows of this node, joined.
    std::string reasons(std::string_view node) const;

private:
    std::unique_ptr<Executable> m_executable;
    CallTrace m_trace;
};

/// Sets an environment variable while it lives.
class Variable {
public:
    Variable(const char* name, const std::string& value);
    ~Variable();
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;

private:
    const char* m_name;
    std::optional<std::string> m_before;
};

/// An empty kernel cache.
struct PrivateCache {
    TemporaryFolder folder;
    Variable variable{"XDG_CACHE_HOME", folder.path()};

    std::vector<std::filesystem::path> entries() const;
};

} // namespace opscope::test
