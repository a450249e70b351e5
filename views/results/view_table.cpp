#include "views/results/view_table.h"

#include "views/breakdown/breakdown_view.h"
#include "views/code/code_view.h"
#include "views/compare/compare_view.h"
#include "views/findings/findings_view.h"
#include "views/history/history_view.h"
#include "views/pipeline/pipeline_view.h"
#include "views/placement/placement_view.h"
#include "views/scaling/scaling_view.h"
#include "views/timeline/timeline_view.h"

#include <array>

namespace opscope::views {
namespace {

template <class View>
std::unique_ptr<ResultView> make(Document& document, Results& results) {
    return std::make_unique<View>(document, results);
}

constexpr std::array kViews{
    ViewEntry{"scaling", "Scaling", "How time and overhead change along the sweep", make<ScalingView>},
    ViewEntry{"breakdown", "Breakdown", "The parts of a call's time, and its raw samples", make<BreakdownView>},
    ViewEntry{"timeline", "Timeline", "What each thread and device did during one call", make<TimelineView>},
    ViewEntry{"placement", "Placement", "Where each op ran, and how long it took", make<PlacementView>},
    ViewEntry{"pipeline", "Pipeline", "The stages of streams, and the profile of sweeps and calls", make<PipelineView>},
    ViewEntry{"code", "Code", "The plan after each pass, and the generated kernels", make<CodeView>},
    ViewEntry{"compare", "Compare", "What got faster or slower between sessions, and why", make<CompareView>},
    ViewEntry{"history", "History", "One point across all sessions of the workload", make<HistoryView>},
    ViewEntry{"findings", "Findings", "The causes of a point's time, and what to try", make<FindingsView>},
};

} // namespace

std::span<const ViewEntry> resultViews() {
    return kViews;
}

} // namespace opscope::views
