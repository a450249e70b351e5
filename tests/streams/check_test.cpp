#include "engine/check/inspect.h"
#include "tests/streams/chain.h"

#include <gmock/gmock.h>

namespace opscope::test {
namespace {

using testing::HasSubstr;

void expectProblem(const std::string& nodes, std::string_view node, const std::string& words) {
    const Inspection inspection = inspect(workloadOf(nodes));
    ASSERT_EQ(inspection.problems.size(), 1U) << nodes;
    EXPECT_EQ(inspection.problems[0].node, node);
    EXPECT_THAT(inspection.problems[0].message, HasSubstr(words));
}

TEST(StreamChecks, TypesNameTheParts) {
    const Inspection inspection = inspect(workloadOf(Chain("4").then("batch", R"("size": 3)").collected()));
    EXPECT_EQ(inspection.types.at("s1")[0], "stream of (int64[?])");
}

TEST(StreamChecks, OnlySinksGiveTensors) {
    const std::string range = Chain("4").nodes();
    expectProblem(range + R"(, {"id": "y", "op": "expr", "text": "s0 + 1"})", "y", "'s0' is a stream");
    expectProblem(range + R"(, {"id": "y", "op": "expr", "text": "s0"})", "", "data.collect");
    expectProblem(range + R"(, {"id": "y", "op": "while", "inputs": ["s0"], "test": "true",
                                "body": {"args": ["s"], "outputs": ["s"]}})",
                  "y", "'s0' is a stream");
    expectProblem(R"({"id": "y", "op": "data.collect", "inputs": [3]})", "y", "takes a stream");
}

TEST(StreamChecks, BodiesGiveWhatTheirStageNeeds) {
    expectProblem(Chain("4").then("filter", bodyOf("e")).collected(), "s1", "scalar bool");
    expectProblem(Chain("4").then("flat_map", bodyOf("e")).collected(), "s1", "one stream");
    expectProblem(Chain("4").then("map", Chain("2", "t").asBody()).collected(), "s1", "flat_map");
    expectProblem(Chain("4").then("unbatch").collected(), "s1", "scalar");
}

TEST(StreamChecks, NumbersHaveToFit) {
    expectProblem(Chain("2.5").collected(), "s0", "integer scalars");
    expectProblem(Chain("4").then("batch", R"("size": 0)").collected(), "s1", "at least 1");
    expectProblem(Chain("4").map("e", R"("parallel": "many")").collected(), "s1", "many");
    expectProblem(Chain("4").then("interleave", R"("cycle": 5000, )" + Chain("2", "t").asBody()).collected(), "s1",
                  "at most 4096");
}

TEST(StreamChecks, APathCanOnlyGoIntoAReader) {
    const std::string files = R"({"id": "f", "op": "data.files", "pattern": "resources/examples/data/*.csv"}, )";
    expectProblem(files + R"({"id": "y", "op": "data.collect", "inputs": ["f"]})", "y", "only go into a reader");
    expectProblem(files + R"({"id": "m", "op": "data.map", "inputs": ["f"], )" + bodyOf("e + 1") +
                      R"(}, {"id": "y", "op": "data.collect", "inputs": ["m"]})",
                  "m/z", "only go into a reader");
    expectProblem(files + R"({"id": "c", "op": "data.csv", "inputs": ["f"]},
                             {"id": "y", "op": "data.collect", "inputs": ["c"]})",
                  "c", "data.flat_map");
}

TEST(StreamChecks, AStreamThatKeepsDoublingIsRefused) {
    Chain chain("2");
    for (int level = 0; level < 40; ++level) {
        chain = chain.then("flat_map", fmt::format(R"("body": {{"args": ["e"], "outputs": ["{}"]}})", chain.last()));
    }
    expectProblem(chain.collected(), "s8", "at most 500 stages");
}

} // namespace
} // namespace opscope::test
