#include "engine/errors.h"
#include "kernels/host/threads.h"
#include "tests/streams/chain.h"

#include <gmock/gmock.h>

namespace opscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using testing::UnorderedElementsAreArray;
using Values = std::vector<double>;

class Streams : public testing::TestWithParam<Strategy> {
protected:
    static Values valuesOf(const std::string& nodes) { return Prepared(nodes, GetParam()).values(); }
    static Values valuesOf(const Chain& chain) { return valuesOf(chain.collected()); }

private:
    host::ThreadLimit m_threads{4};
};

INSTANTIATE_TEST_SUITE_P(, Streams, testing::ValuesIn(kHostStrategies));

std::string joined(const std::string& first, const std::string& second) {
    return fmt::format(R"({}, {}, {{"id": "y", "op": "concat", "inputs": ["a", "b"]}})", first, second);
}

TEST_P(Streams, RangeKeepsAllSixtyFourBits) {
    EXPECT_THAT(valuesOf(Chain("9007199254740993, 9007199254740996").map("e - 9007199254740990")),
                ElementsAre(3, 4, 5));
}

TEST_P(Streams, NothingRepeatedWithoutEndIsNothing) {
    EXPECT_TRUE(valuesOf(Chain("0").then("repeat")).empty());
}

TEST_P(Streams, WindowsMayLeaveGaps) {
    EXPECT_THAT(valuesOf(Chain("9").then("window", R"("size": 2, "shift": 4)")), ElementsAre(0, 1, 4, 5));
}

TEST_P(Streams, SizesFarPastTheStreamCostNothing) {
    const Chain chain = Chain("3")
                            .then("shuffle", R"("buffer": 1e15)")
                            .then("prefetch", R"("buffer": 1e15)")
                            .then("batch", R"("size": 1e15)");
    EXPECT_THAT(valuesOf(chain), testing::UnorderedElementsAre(0, 1, 2));
}

TEST_P(Streams, ReduceMayCarryTheElementItself) {
    const std::string nodes = Chain("1, 6").then("prefetch", R"("buffer": 1)").nodes() + R"(,
        {"id": "zero", "op": "const", "value": 0, "dtype": "int64"},
        {"id": "r", "op": "data.reduce", "inputs": ["s1", "zero", "zero"], "body": {"args": ["total", "before", "e"],
         "nodes": [{"id": "next", "op": "expr", "text": "total + before * e"}], "outputs": ["next", "e"]}},
        {"id": "y", "op": "expr", "text": "r.0 * 10 + r.1"})";
    EXPECT_THAT(valuesOf(nodes), ElementsAre(405));
}

TEST_P(Streams, TwoShufflesWithOneSeedGiveOneOrder) {
    const auto shuffled = [](const char* prefix, int seed) {
        return Chain("40", prefix).then("shuffle", fmt::format(R"("buffer": 40, "seed": {})", seed));
    };
    const Values both = valuesOf(joined(shuffled("s", 3).collected("a"), shuffled("t", 3).collected("b")));
    const Values first(both.begin(), both.begin() + 40);
    EXPECT_EQ(first, Values(both.begin() + 40, both.end()));
    EXPECT_NE(first, valuesOf(shuffled("s", 4)));
    EXPECT_THAT(first, UnorderedElementsAreArray(valuesOf(Chain("40"))));
}

TEST_P(Streams, EachPassHasANewOrderUnlessReshuffleIsOff) {
    for (const bool reshuffles : {true, false}) {
        const Chain chain = Chain("40").then("shuffle", fmt::format(R"("buffer": 40, "reshuffle": {})", reshuffles));
        for (const Values& both : {valuesOf(joined(chain.collected("a"), chain.sink("b"))),
                                   valuesOf(chain.then("repeat", R"("count": 2)"))}) {
            EXPECT_EQ(std::equal(both.begin(), both.begin() + 40, both.begin() + 40), !reshuffles);
        }
    }
}

TEST_P(Streams, CacheRunsItsInputOnceInEachCall) {
    const Chain chain = Chain("5").map("sleep(e, us=0)").then("cache").then("repeat", R"("count": 3)");
    const Prepared prepared(joined(chain.collected("a"), chain.sink("b")), GetParam());
    EXPECT_EQ(prepared.values().size(), 30U);
    EXPECT_EQ(prepared.calls("s1/z", "sleep"), 5);
}

TEST_P(Streams, AnIncompletePassIsNotCached) {
    const Chain cached = Chain("5").then("cache");
    const std::string nodes = joined(cached.then("take", R"("count": 2)").collected("a"), cached.sink("b"));
    EXPECT_THAT(valuesOf(nodes), ElementsAre(0, 1, 0, 1, 2, 3, 4));
}

TEST_P(Streams, AnErrorCountsOnlyIfItsElementIsConsumed) {
    const Chain faulty = Chain("10").map("12 // (4 - e)", R"("parallel": 3)").then("prefetch", R"("buffer": 8)");
    EXPECT_THAT(valuesOf(faulty.then("take", R"("count": 4)")), ElementsAre(3, 4, 6, 12));
    EXPECT_THAT([&] { valuesOf(faulty); }, ThrowsMessage<RunError>(HasSubstr("'s1/z'")));
}

TEST_P(Streams, StoppingEndsThreadsThatWouldNeverReturn) {
    const Chain endless = Chain("1").then("repeat").then("filter", bodyOf("e < 0")).then("prefetch", R"("buffer": 1)");
    const Chain asleep = Chain("1", "t").map("sleep(e, us=1e11)");
    for (const Chain& stuck : {endless, asleep}) {
        const std::string nodes = stuck.nodes() + fmt::format(R"(,
            {{"id": "turns", "op": "data.range", "inputs": [3]}},
            {{"id": "all", "op": "data.interleave", "inputs": ["turns"], "cycle": 3, "parallel": 3, "body": {{"args": ["e"],
              "nodes": [{{"id": "isFirst", "op": "eq", "inputs": ["e", 0]}},
                        {{"id": "c", "op": "cond", "inputs": ["isFirst"], "then": {{"outputs": ["turns"]}},
                          "else": {{"outputs": ["{}"]}}}}], "outputs": ["c"]}}}},
            {{"id": "one", "op": "data.take", "inputs": ["all"], "count": 1}},
            {{"id": "y", "op": "data.collect", "inputs": ["one"]}})",
                                                              stuck.last());
        EXPECT_THAT(valuesOf(nodes), ElementsAre(0));
    }
}

TEST_P(Streams, TheShortBatchOfAnUnorderedMapComesLast) {
    const std::string slowAtFirst = R"json("parallel": 2, "ordered": false, "body": {"args": ["e"], "nodes": [
        {"id": "zero", "op": "expr", "text": "e * 0"},
        {"id": "z", "op": "while", "inputs": ["zero"], "test": "i < where(e < 8, e + 20000, e)",
         "body": {"args": ["i"], "nodes": [{"id": "j", "op": "expr", "text": "i + 1"}], "outputs": ["j"]}}],
        "outputs": ["z"]})json";
    EXPECT_THAT(valuesOf(Chain("10").then("map", slowAtFirst).then("batch", R"("size": 8)").map("len(e)")),
                ElementsAre(8, 2));
}

TEST_P(Streams, AnErrorInAParallelMapOfTensorsStopsItsOtherSlices) {
    const std::string nodes = fmt::format(R"json({{"id": "x", "op": "expr", "text": "arange(4)"}},
        {{"id": "y", "op": "map", "inputs": ["x"], "parallel": 4, {}}})json",
                                          bodyOf("sleep(1 // sleep(e, us=5000), us=1e11)"));
    EXPECT_THAT([&] { valuesOf(nodes); }, ThrowsMessage<RunError>(HasSubstr("division by zero")));
}

TEST_P(Streams, UnequalShapesFailABatchButNotADroppedRemainder) {
    const Chain growing = Chain("5").map("arange(maximum(e, 2))");
    EXPECT_THAT([&] { valuesOf(growing.then("batch", R"("size": 3)")); }, ThrowsMessage<RunError>(HasSubstr("'s2'")));
    EXPECT_EQ(valuesOf(growing.then("batch", R"("size": 3, "drop_remainder": true)")).size(), 6U);
}

TEST_P(Streams, AStreamPassesThroughACall) {
    const std::string nodes = Chain("4").nodes() + fmt::format(R"(,
        {{"id": "f", "op": "call", "inputs": ["s0", 10], "body": {{"args": ["source", "step"], "nodes": [
          {{"id": "wide", "op": "cast", "inputs": ["step"], "dtype": "int64"}},
          {{"id": "m", "op": "data.map", "inputs": ["source"], {}}}], "outputs": ["m"]}}}},
        {{"id": "y", "op": "data.collect", "inputs": ["f"]}})",
                                                               bodyOf("e * wide"));
    EXPECT_THAT(valuesOf(nodes), ElementsAre(0, 10, 20, 30));
}

TEST_P(Streams, PeakMemoryDoesNotGrowWithTheStream) {
    const auto peakBytes = [](const char* count) {
        const Chain chain = Chain(count)
                                .map("cast(e, dtype=float32) + arange(1000.0)")
                                .then("shuffle", R"("buffer": 8)")
                                .then("batch", R"("size": 4)");
        const std::string sum = R"json(, {"id": "y", "op": "data.reduce", "inputs": ["s3", 0.0],
            "body": {"args": ["total", "e"], "nodes": [{"id": "z", "op": "expr", "text": "total + sum(e)"}],
                     "outputs": ["z"]}})json";
        return Prepared(chain.nodes() + sum, GetParam()).trace().peakBytes;
    };
    EXPECT_EQ(peakBytes("2000"), peakBytes("100"));
}

} // namespace
} // namespace opscope::test
