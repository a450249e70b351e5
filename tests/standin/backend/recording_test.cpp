// Timelines and code on the real CUDA back end.

#include "engine/analysis/timeline_layout.h"
#include "engine/measure/traced_timeline.h"
#include "engine/passes/code_listing.h"
#include "tests/standin/backend/machine.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace opscope::standin {
namespace {

test::Prepared threeRows(Strategy strategy) {
    return {test::workloadOf(test::mapOver("[3, 64]", "row - mean(row)")), {.strategy = strategy, .device = kDevice}};
}

TEST(Recording, EachKernelHasAnArrowFromItsLaunch) {
    const CallTrace trace = threeRows(Strategy::Graph).executable().traceCall(1000);
    const TimelineLayout layout(timelineOf(trace, 1000));
    const std::vector<Arrow> arrows = *layout.arrowsIn(layout.whole(), 1000);
    EXPECT_EQ(std::ssize(arrows), trace.kernels);
    for (const Arrow& arrow : arrows) {
        EXPECT_EQ(layout.opOf(arrow.from).kind, "launch");
        EXPECT_EQ(layout.opOf(arrow.from).op, layout.opOf(arrow.to).op);
    }
}

TEST(Recording, ACapturedGraphHasOneArrow) {
    const TimelineLayout layout(timelineOf(threeRows(Strategy::Replay).executable().traceCall(1000), 1000));
    const std::vector<Arrow> arrows = *layout.arrowsIn(layout.whole(), 1000);
    ASSERT_EQ(arrows.size(), 1U);
    EXPECT_EQ(layout.opOf(arrows[0].from).op, "graph");
    EXPECT_EQ(arrows[0].to.index, 0U);
}

TEST(Recording, TheCodeIsTheFormThatRan) {
    const std::vector<CodeListing> code = threeRows(Strategy::Fused).executable().code();
    const auto kernel = std::ranges::find(code, "kernel0", &CodeListing::name);
    ASSERT_NE(kernel, code.end());
    EXPECT_EQ(kernel->language, CodeLanguage::Cuda);
    EXPECT_THAT(kernel->text, testing::HasSubstr("row = BLOCK_ID"));
    EXPECT_THAT(std::prev(kernel)->text,
                testing::AllOf(testing::HasSubstr(") on cuda:0"), testing::Not(testing::HasSubstr("on cpu"))));
}

} // namespace
} // namespace opscope::standin
