#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/store/schema.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_writer.h"
#include "engine/store/timeline_record.h"
#include "tests/store/query.h"

#include <gmock/gmock.h>

#include <random>

namespace opscope {
namespace {

TimelineRecord randomTimeline(std::mt19937_64& random) {
    const auto anySize = [&] { return static_cast<std::int64_t>(random() >> (8 + (random() % 56))); };
    TimelineRecord record{.ops = {{"y/z", "mul", "kernel", "cpu"}, {"", "it's \"µ\"\n", "", "cuda:0"}},
                          .wallNs = anySize(),
                          .droppedSpans = anySize(),
                          .shortfall = random() % 2 == 0 ? "" : "some were lost"};
    record.lanes.resize(random() % 4);
    for (TimelineLane& lane : record.lanes) {
        lane = {"lane", static_cast<LaneKind>(random() % 3), "cpu",
                random() % 2 == 0 ? std::optional(anySize()) : std::nullopt};
        lane.spans.resize(random() % 50);
        for (TimelineSpan& span : lane.spans) {
            span = {anySize() - record.wallNs, anySize(), static_cast<std::uint32_t>(random() % 2),
                    static_cast<std::uint32_t>(random() % 2 == 0 ? 0 : random())};
        }
    }
    return record;
}

TEST(PackedTimeline, UnpacksToWhatWasPacked) {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        std::mt19937_64 random(seed);
        const TimelineRecord record = randomTimeline(random);
        EXPECT_TRUE(unpack(pack(record)) == record) << "seed " << seed;
    }
}

TEST(PackedTimeline, TakesAFewBytesForEachSpanOfALoop) {
    constexpr std::int64_t kSpans = 10'000;
    TimelineRecord record{.ops = {{}, {}, {}}, .lanes = {{}}};
    for (std::int64_t step = 0; step < kSpans; ++step) {
        record.lanes[0].spans.push_back(
            {(100 * step) + (step * step % 7), 40 + (step * step % 11), static_cast<std::uint32_t>(step % 3)});
    }
    const PackedTimeline packed = pack(record);
    EXPECT_EQ(packed.spans, kSpans);
    EXPECT_LT(std::ssize(packed.bytes), 2 * kSpans);
}

TEST(PackedTimeline, RefusesDamage) {
    const PackedTimeline packed = pack({.ops = {{}}, .lanes = {{.spans = {{1, 2}, {5, 6}}}}});
    for (std::size_t size = 0; size < packed.bytes.size(); ++size) {
        EXPECT_THROW(unpack({.bytes = packed.bytes.substr(0, size)}), InputError) << size;
    }
    EXPECT_THROW(unpack(pack({.ops = {{}}, .lanes = {{.spans = {{.op = 1}}}}})), InputError);
    EXPECT_THROW(unpack(pack({.ops = {{}}, .lanes = {{.spans = {{.durationNs = -1}}}}})), InputError);
}

class StoredRecording : public testing::Test {
protected:
    std::filesystem::path path() const { return m_folder.path() / "sessions.db"; }

private:
    TemporaryFolder m_folder;
};

const Point kPoint{.strategy = "graph", .device = "cpu"};
const CodeListing kKernel{"kernel0",          "Kernel 0", "It's \"one\".",
                          CodeLanguage::Cuda, "a;\nb;\n", {{1, "y/z", "mul"}, {1, "y", "add"}}};

TEST_F(StoredRecording, OutlastsLaterRoundsAndStoresEachTextOnce) {
    const TimelineRecord timeline{.ops = {{}}, .lanes = {{.spans = {{0, 5}}}}, .droppedSpans = 7};
    SessionWriter writer(path(), {.points = {kPoint, kPoint}});
    writer.commit(0, kPoint, {}, {}, {}, {pack(timeline), {{.name = "drawn", .text = "n = 1"}, kKernel}});
    writer.commit(1, kPoint, {}, {}, {}, {{}, {{.name = "drawn", .text = "n = 2"}, kKernel}});
    writer.commit(0, kPoint);

    const SessionReader reader(path());
    EXPECT_TRUE(unpack(reader.timeline(PointId{1})) == timeline);
    EXPECT_TRUE(reader.timeline(PointId{2}).bytes.empty());
    EXPECT_TRUE(reader.code(PointId{2}).at(1) == kKernel);
    EXPECT_EQ(query(path(), "SELECT events || '+' || dropped_events AS v FROM timelines"), "1+7");
    EXPECT_EQ(query(path(), "SELECT language AS v FROM code WHERE point_id = 2 ORDER BY position"), "plan,cuda");
    EXPECT_EQ(query(path(), "SELECT count(*) AS v FROM code_text"), "3");

    openSessionDatabase(path()).execute("DELETE FROM point WHERE id = 1");
    EXPECT_EQ(query(path(), "SELECT count(*) AS v FROM code_text"), "2");
}

TEST_F(StoredRecording, IsEmptyForAPointOfAnOlderFile) {
    const std::vector<std::string_view> migrations = builtInMigrations();
    openSessionDatabase(path(), std::span(migrations).first(2));
    const SessionReader reader(path());
    EXPECT_TRUE(reader.timeline(PointId{1}).bytes.empty());
    EXPECT_TRUE(reader.code(PointId{1}).empty());
}

} // namespace
} // namespace opscope
