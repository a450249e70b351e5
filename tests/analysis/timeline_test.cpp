#include "engine/analysis/timeline_detail.h"
#include "engine/analysis/timeline_text.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace opscope {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// A host call with two launches in it. Their kernels run later, the second one past the end of the call.
TimelineLayout launches() {
    return TimelineLayout(
        {.ops = {{"h", "host_call", "host_call", "cpu"},
                 {"h/z", "mul", "launch", "cuda:0"},
                 {"h/z", "mul", "kernel", "cuda:0"}},
         .lanes = {{.name = "caller", .spans = {{0, 10, 1, 7}, {30, 10, 1, 8}, {0, 50, 0}}},
                   {"cuda:0 kernels", LaneKind::Kernels, "cuda:0", {}, {{60, 20, 2, 7}, {80, 40, 2, 8}}}},
         .wallNs = 100});
}

TEST(TimelineLayout, NestsSpansAndFindsThem) {
    const TimelineLayout layout = launches();
    ASSERT_EQ(layout.rows().size(), 3U);
    EXPECT_EQ(layout.opOf({0, 0}).op, "host_call");
    EXPECT_EQ(layout.rowsOf(1).first, 2U);
    EXPECT_EQ(layout.whole().endNs(), 120);
    EXPECT_EQ(layout.nearest(1, 5, 0), (SpanRef{1, 0}));
    EXPECT_EQ(layout.nearest(1, 21, 50), (SpanRef{1, 1}));
    EXPECT_EQ(layout.nearest(1, 19, 50), (SpanRef{1, 0}));
    EXPECT_FALSE(layout.nearest(1, 20, 5));
}

TEST(TimelineLayout, GivesTheArrowsWithAnEndInSight) {
    const TimelineLayout layout = launches();
    EXPECT_EQ(layout.arrowsIn({0, 120}, 2)->size(), 2U);
    EXPECT_EQ(layout.arrowsIn({55, 10}, 2)->size(), 1U);
    EXPECT_FALSE(layout.arrowsIn({0, 120}, 1));
    EXPECT_EQ(layout.arrowsOf({1, 1}).at(0).to, (SpanRef{2, 1}));
    EXPECT_TRUE(layout.arrowsOf({0, 0}).empty());
    EXPECT_THAT(describeSpan(layout, {2, 1}), AllOf(HasSubstr("h/z: mul"), HasSubstr("50 ns after caller")));
    EXPECT_THAT(timelineTable(layout).text(), HasSubstr("caller,1,h/z,mul,launch,cuda:0,30,10,8\n"));
}

TEST(TimelineLayout, StartsOnThePartThatWasKept) {
    const TimelineLayout layout(
        {.ops = {{}}, .lanes = {{.cutAtNs = 100, .spans = {{0, 100}}}}, .wallNs = 9000, .droppedSpans = 1233});
    EXPECT_NEAR(layout.recorded().lengthNs, 110, 1e-6);
    EXPECT_THAT(describeGaps(layout), HasSubstr("1,234 events"));
    EXPECT_EQ(describeGaps(launches()), "");
}

/// Bursts of tiny spans among long ones and long gaps. Some overlap, and some have no duration.
TimelineRecord randomTimeline(std::mt19937& random) {
    TimelineRecord record{.ops = {{}, {}, {}}, .lanes = {{}}};
    for (int count = 0; count < 600; ++count) {
        const auto stretch = [&] { return static_cast<std::int64_t>(random() % (random() % 40 == 0 ? 3000 : 12)); };
        const TimelineSpan span{record.wallNs + stretch(), stretch(), static_cast<std::uint32_t>(random() % 3)};
        record.wallNs = random() % 10 == 0 ? span.startNs : span.endNs();
        record.lanes[0].spans.push_back(span);
    }
    return record;
}

double overlapNs(const TimelineSpan& span, double startNs, double endNs) {
    return std::max(std::min<double>(span.endNs(), endNs) - std::max<double>(span.startNs, startNs), 0.0);
}

void expectTrueDetail(const std::vector<TimelineSpan>& spans, const RowDetail& detail, TimeRange range, double pixels) {
    const double pixelNs = range.lengthNs / pixels;
    const double columnNs = TimelineDetail::kColumnPixels * pixelNs;
    std::vector<bool> isShown(spans.size());
    for (const std::size_t index : detail.spans) {
        isShown.at(index) = true;
    }
    for (const RowDetail::Share& share : detail.shares) {
        const double startNs = range.startNs + (share.x * pixelNs);
        double filledNs = 0;
        for (std::size_t index = 0; index < spans.size(); ++index) {
            const double ns =
                spans[index].op % 2 == share.group ? overlapNs(spans[index], startNs, startNs + columnNs) : 0;
            filledNs += ns;
            isShown[index] = isShown[index] || ns > 0;
        }
        ASSERT_NEAR(share.share, filledNs / columnNs, 1e-6);
    }
    for (std::size_t index = 0; index < spans.size(); ++index) {
        ASSERT_TRUE(isShown[index] || overlapNs(spans[index], range.startNs, range.endNs()) == 0) << index;
    }
    EXPECT_LE(static_cast<double>(detail.spans.size()), pixels);
}

TEST(TimelineDetail, ShowsEverySpanOrItsExactShareAtAnyZoom) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const TimelineLayout layout(randomTimeline(random));
        const TimelineDetail detail(layout, {0, 1, 0});
        EXPECT_EQ(layout.spanCount(), 600);
        const double wholeNs = layout.whole().lengthNs;
        const TimeRange range{wholeNs * static_cast<double>(random() % 100) / 200, wholeNs / (1 + (seed * seed / 9.0))};
        for (std::size_t row = 0; row < layout.rows().size(); ++row) {
            const std::vector<TimelineSpan>& spans = layout.rows()[row].spans;
            const auto overlap = [](const TimelineSpan& a, const TimelineSpan& b) { return a.endNs() > b.startNs; };
            EXPECT_TRUE(std::ranges::adjacent_find(spans, overlap) == spans.end());
            expectTrueDetail(spans, detail.of(row, range, 300), range, 300);
        }
    }
}

std::vector<std::string> labelsOf(TimeRange range) {
    std::vector<std::string> labels;
    std::ranges::transform(rulerTicks(range, 3), std::back_inserter(labels), &RulerTick::label);
    return labels;
}

TEST(Ruler, TellsItsTicksApartAtAnyZoom) {
    EXPECT_THAT(labelsOf({0, 1.2e6}), ElementsAre("0", "0.5 ms", "1.0 ms"));
    EXPECT_THAT(labelsOf({12'345'610, 120}), ElementsAre("12.34565 ms", "12.34570 ms"));
    EXPECT_THAT(labelsOf({0, 2}), ElementsAre("0", "1 ns", "2 ns"));
}

} // namespace
} // namespace opscope
