#pragma once

#include "engine/findings/finding.h"
#include "engine/store/pipeline_record.h"

namespace opscope {

class SessionReader;

/// A smaller part of a call is no finding.
inline constexpr double kLeastFindingShare = 0.05;

struct ExplainOptions {
    /// How often the workload is to be called, against which compiling is weighed. Without it, compiling is named if a
    /// thousand calls do not repay it, but has no share.
    std::optional<double> calls;
};

/// The causes of one point's time, the largest first. None if its work bounds it, or if it was not traced.
std::vector<Finding> explainPoint(const Session& session, const Point& point, const std::vector<OpRecord>& ops,
                                  const PipelineRecord& pipeline, const ExplainOptions& options = {});
std::vector<Finding> explainPoint(const SessionReader& reader, const Session& session, const Point& point,
                                  const ExplainOptions& options = {});

/// Of each series, the largest point that has a time; and a larger one that did not fit in memory.
std::vector<const Point*> pointsToExplain(const Session& session);
/// The findings of all those, the largest first.
std::vector<Finding> explainSession(const SessionReader& reader, const Session& session,
                                    const ExplainOptions& options = {});

/// What to say of a point that has no finding with a share.
std::string whyNoFindings(const Point& point);

} // namespace opscope
