#pragma once

#include "engine/check/inspect.h"
#include "engine/check/op_checker.h"

namespace opscope {

struct RecordedProblem : Problem {
    /// It might go away if a loop's carried values turn out to change their shapes.
    bool isAboutSizes = false;
};

/// Walks the drawn graphs in the order of their wires. It records each node's problem and goes on to the next node.
class GraphChecker {
public:
    /// Parameters in `symbolic` keep their names in sizes. Types go to `inspection` if there is one.
    GraphChecker(const Workload& workload, const Params& params, std::vector<std::string> symbolic,
                 Inspection* inspection);

    /// The program is of use only if no problem was recorded.
    Program check();

    /// Checks a body's nodes into the block that is being built, and gives its outputs.
    Operands body(const DrawnGraph& graph, const ValueIds& args, const Scope& outer, const Origin& owner);
    /// The same where args may be streams and paths.
    Operands bodyOn(const DrawnGraph& graph, const Operands& args, const Scope& outer, const Origin& owner);
    /// A scope in which a body's args have these values.
    Scope bindArgs(const DrawnGraph& graph, const Operands& args, const Scope& outer, const Origin& owner);

    /// Runs `step`, and records what it throws as the problem of the node at `path`.
    template <class Step>
    bool attempt(const std::string& path, const Step& step) {
        try {
            step();
            return true;
        } catch (...) {
            recordCurrentException(path);
            return false;
        }
    }

    OpChecker& ops() { return m_ops; }
    /// The files that streams read, which a FilePath indexes.
    const std::shared_ptr<std::vector<std::string>>& files() const { return m_files; }
    std::vector<RecordedProblem>& problems() { return m_problems; }
    /// Whether a loop may be checked once more. Nested loops multiply the tries, so their number is bounded.
    bool mayRetryLoop() { return m_loopRetriesLeft-- > 0; }

private:
    void recordCurrentException(const std::string& path);
    void declareParams(Scope& scope);
    Operands graph(const DrawnGraph& drawn, Scope& scope, const Origin& place);
    Operands node(const DrawnNode& drawn, const Scope& scope, Origin origin);
    void noteTypes(const std::string& path, const Operands& outputs);

    const Workload& m_workload;
    Program m_program;
    OpChecker m_ops;
    std::vector<std::string> m_symbolic;
    Inspection* m_inspection;
    std::vector<RecordedProblem> m_problems;
    ValueIds m_topLevelSources;
    std::shared_ptr<std::vector<std::string>> m_files = std::make_shared<std::vector<std::string>>();
    int m_loopRetriesLeft = 100'000;
};

} // namespace opscope
