#include "engine/check/inspect.h"
#include "tests/engine/prepared.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace opscope::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

auto at(const char* node) {
    return Field(&Problem::node, node);
}

TEST(Inspect, SizesKeepTheNamesOfTheirParameters) {
    const Inspection found = inspect(
        workloadOf(mapOver(R"(["n * 2", "width", 3])", "sum(row, axis=1)"), R"("params": {"n": 4, "width": 4})"));
    EXPECT_THAT(found.problems, IsEmpty());
    EXPECT_THAT(found.types.at("x"), ElementsAre("float32[n * 2, width, 3]"));
    EXPECT_THAT(found.types.at("y/row"), ElementsAre("float32[width, 3]"));
    EXPECT_THAT(found.types.at("y"), ElementsAre("float32[n * 2, width]"));
}

TEST(Inspect, SizesThatDependOnDataAreUnknown) {
    EXPECT_THAT(inspect(workloadOf(mapOver("[5, 4]", "mask(row, row > 0.5)"))).types.at("y"),
                ElementsAre("float32[5, ?]"));
}

TEST(Inspect, MarksEachFaultyNodeButNotThoseThatReadIt) {
    const Inspection found = inspect(workloadOf(R"(
        {"id": "y", "op": "expr", "text": "a + b"},
        {"id": "a", "op": "expr", "text": "nowhere"},
        {"id": "b", "op": "sqr", "inputs": [2]},
        {"id": "sound", "op": "fill", "shape": [2], "value": 1})"));
    EXPECT_THAT(found.problems, UnorderedElementsAre(at("a"), at("b")));
    EXPECT_THAT(found.types.at("sound"), ElementsAre("float32[2]"));
}

TEST(Inspect, ALengthHasToFitItsDType) {
    const Workload workload = workloadOf(R"j({"id": "x", "op": "uniform", "shape": [3e9, 0]},
                                             {"id": "y", "op": "expr", "text": "len(x)"})j");
    EXPECT_THAT(inspect(workload).problems, ElementsAre(at("y")));
}

TEST(Inspect, NamesANodeInABranchByItsWholePath) {
    const Inspection found = inspect(workloadOf(R"(
        {"id": "y", "op": "cond", "inputs": [true],
         "then": {"nodes": [{"id": "v", "op": "expr", "text": "1 +"}], "outputs": ["v"]},
         "else": {"nodes": [{"id": "v", "op": "expr", "text": "not 1"}], "outputs": ["v"]}})"));
    EXPECT_THAT(found.problems, ElementsAre(at("y/then/v"), at("y/else/v")));
}

TEST(Inspect, ALoopThatGrowsFromNothingMayGuardAReduction) {
    constexpr std::string_view kNodes = R"j(
        {"id": "none", "op": "fill", "shape": [0], "value": 0},
        {"id": "y", "op": "while", "inputs": ["none"], "test": "len(v) < 3", "body": {"args": ["v"], "nodes": [
            {"id": "any", "op": "expr", "text": "len(v) > 0"},
            {"id": "top", "op": "cond", "inputs": ["any"],
             "then": {"nodes": [{"id": "t", "op": "expr", "text": "max(v)"}], "outputs": ["t"]},
             "else": {"nodes": [{"id": "t", "op": "expr", "text": "0.0"}], "outputs": ["t"]}},
            {"id": "w", "op": "expr", "text": "concat(v, reshape(top + 1.0, shape=[1]))"}], "outputs": ["w"]}})j";
    EXPECT_THAT(inspect(workloadOf(kNodes)).types.at("y"), ElementsAre("float32[?]"));
    for (const Strategy strategy : kHostStrategies) {
        EXPECT_THAT(Prepared(kNodes, strategy).values(), ElementsAre(1, 2, 3));
    }
}

TEST(Inspect, AChainOfTenThousandNodesListedBackwardsRuns) {
    constexpr int kLength = 10000;
    std::string nodes = fmt::format(R"({{"id": "y", "op": "neg", "inputs": ["n{}"]}})", kLength);
    for (int index = kLength; index > 0; --index) {
        nodes += fmt::format(R"(, {{"id": "n{}", "op": "add", "inputs": ["n{}", 1]}})", index, index - 1);
    }
    nodes += R"(, {"id": "n0", "op": "const", "value": [0, 5]})";
    EXPECT_THAT(Prepared(nodes, Strategy::Vectorized).values(), ElementsAre(-kLength, -kLength - 5));
}

} // namespace
} // namespace opscope::test
