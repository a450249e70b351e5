#pragma once

#include "engine/analysis/pipeline.h"
#include "engine/check/program.h"
#include "engine/findings/explain.h"

#include <functional>

namespace opscope::findings {

using RowTest = std::function<bool(const OpRecord&)>;

/// Some rows of a point, summed.
struct Tally {
    double ns = 0;
    std::int64_t calls = 0;
    std::int64_t bytes = 0;
    /// That of the row with the most time.
    std::string node;
};

/// All that is known of one point, and the part of its time that no rule has explained yet.
class Inquiry {
public:
    Inquiry(const Session& ofSession, const Point& ofPoint, const std::vector<OpRecord>& rows,
            const PipelineRecord& record, const ExplainOptions& chosen);

    const Session& session;
    const Point& point;
    const std::vector<OpRecord>& ops;
    const ExplainOptions& options;
    const PipelineReport pipeline;

    bool isTrace() const { return session.summary.origin == SessionOrigin::Trace; }
    bool runsUnder(std::initializer_list<std::string_view> strategies) const;
    double callNs() const { return point.timeNs ? point.timeNs->value : 0; }
    double shareOf(double ns) const;

    /// The checked nodes of one op. None for a trace, or if the workload's files are gone.
    std::vector<const Node*> nodesOf(OpCode op) const;
    const Node* nodeAt(std::string_view path, OpCode op) const;
    const std::string& pathOf(const Node& node) const { return m_program->sites[node.site].node; }
    /// Negative if data decide it.
    std::int64_t slicesOf(const Node& map) const { return m_program->graph.values.shape(map.inputs[0]).size(0); }
    /// As far as their shapes are known.
    std::int64_t bytesOfInputsAndOutputs() const;
    /// Of all that a vectorized map's body makes.
    std::int64_t bytesForOneSlice(const Node& map) const;
    /// The fastest other point of Opscope's own that has these parameters and passes the test.
    const Point* fastestOther(const std::function<bool(const Point&)>& test) const;

    /// With the time that is still unexplained.
    Tally tally(const RowTest& test) const;
    /// The same, and that time is explained from now on.
    Tally claim(const RowTest& test);
    /// Dispatch has one row, of which this takes the part of the node's kernels.
    double claimDispatchIn(std::string_view node);
    /// The kernels that run in the node, or in the whole call.
    std::int64_t kernelsIn(std::string_view node) const;

    /// Keeps it if its share is worth telling.
    void report(Finding finding);
    /// Keeps it whatever its share.
    void remark(Finding finding);
    const std::vector<Finding>& findings() const { return m_findings; }

private:
    std::shared_ptr<const Program> m_program;
    std::vector<double> m_unexplainedNs;
    double m_wholeNs = 0;
    std::vector<Finding> m_findings;
};

bool passedMemoryCap(const Point& point);
Remedy runAs(std::string_view strategy);
Remedy setOn(const std::string& node, const std::string& key, const JsonValue& value);

} // namespace opscope::findings
