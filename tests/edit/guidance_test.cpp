#include "engine/analysis/fused_groups.h"
#include "engine/check/inspect.h"
#include "engine/edit/completion.h"
#include "engine/edit/edits.h"
#include "engine/edit/fits.h"
#include "engine/edit/flows.h"
#include "engine/edit/preview.h"
#include "engine/edit/preview_text.h"
#include "engine/workload/workload_file.h"
#include "kernels/ops/op_table.h"
#include "tests/edit/results.h"

#include <gmock/gmock.h>

namespace opscope::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

class Guidance : public testing::Test {
protected:
    std::string reason(const Outlet& from, const std::string& path, std::size_t port) const {
        return whyNotFit(workload, inspect(workload), {from, {Inlet::Kind::NodePort, path, port}}).value_or("");
    }

    std::vector<std::string> offered(const Outlet& outlet) const {
        std::vector<std::string> names;
        for (const OpDef* op : opsThatTake(workload, inspect(workload), outlet)) {
            names.emplace_back(op->name);
        }
        return names;
    }

    std::vector<std::string> completions(const std::string& path, std::string_view typed) const {
        std::vector<std::string> texts;
        for (const Completion& completion : completionsFor(workload, inspect(workload), path, typed)) {
            texts.push_back(completion.text);
        }
        return texts;
    }

    Workload workload = parseWorkload(R"json({"format": 1, "params": {"n": 1000}, "sweep": {"n": [1, 64, 2]}, "nodes": [
        {"id": "x", "op": "const", "value": [[1.0, 2.0], [3.0, 4.0]]},
        {"id": "long", "op": "fill", "shape": ["n"], "value": 7.0},
        {"id": "k", "op": "const", "value": 3},
        {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["z"],
            "nodes": [{"id": "z", "op": "expr", "text": "row * 10.0"}]}},
        {"id": "l", "op": "while", "inputs": ["y"], "test": "sum(v) < 1e6", "body": {"args": ["v"],
            "nodes": [{"id": "next", "op": "add", "inputs": ["v", "x"]}], "outputs": ["next"]}},
        {"id": "s", "op": "data.slices", "inputs": ["x"]},
        {"id": "t", "op": "data.reduce", "inputs": ["s", 5.0], "body": {"args": ["total", "e"],
            "nodes": [{"id": "u", "op": "expr", "text": "total + sum(e)"}], "outputs": ["u"]}}],
        "outputs": ["l", "t"]})json");
};

TEST_F(Guidance, AWireOfTheWrongDtypeOrShapeIsRefusedWithTheReason) {
    EXPECT_THAT(reason({"", "k"}, "l/next", 1), HasSubstr("cast"));
    EXPECT_THAT(reason({"", "long"}, "l/next", 1), HasSubstr("1000"));
    EXPECT_NE(reason({"", "k"}, "y", 0), "");
    EXPECT_THAT(reason({"", "k"}, addNode(workload, "", "div", {}), 0), HasSubstr("takes no int32"));
}

TEST_F(Guidance, WorkInProgressIsNotRefused) {
    EXPECT_EQ(reason({"", "x"}, addNode(workload, "", "add", {}), 0), "");
    EXPECT_EQ(reason({"", "k"}, "y/z", 1), "");
    EXPECT_EQ(reason({"", "long"}, "y", 0), "");
}

TEST_F(Guidance, OnlyOpsThatFitAreOffered) {
    EXPECT_THAT(offered({"", "x"}),
                AllOf(IsSupersetOf({"expr", "map", "scan", "mapspec", "sqrt", "matmul", "data.slices"}),
                      Not(Contains("cond")), Not(Contains("data.batch")), Not(Contains("uniform")),
                      Not(Contains("data.range"))));
    EXPECT_THAT(offered({"", "k"}),
                AllOf(IsSupersetOf({"arange", "cast", "add"}), Not(Contains("sqrt")), Not(Contains("map"))));
    EXPECT_THAT(offered({"", "s"}), AllOf(IsSupersetOf({"data.batch", "data.collect"}), Not(Contains("relu"))));
}

TEST_F(Guidance, CompletesNamesInSightThenFunctionsAndKeywords) {
    EXPECT_THAT(completions("y/z", "2.0 * r"), ElementsAre("row", "relu(", "reshape("));
    EXPECT_THAT(completions("y/z", "nex"), IsEmpty());
    EXPECT_THAT(completions("l", "v"), ElementsAre("v"));
    EXPECT_THAT(completions("y/z", "mean(abs(row), ax"), ElementsAre("axis="));
    EXPECT_THAT(completions("y/z", "cast(row, dtype=i"), ElementsAre("int32", "int64"));
}

TEST_F(Guidance, APreviewTakesTheFirstSliceStepOrElementAtASmallSize) {
    EXPECT_THAT(floatsOf(previewOf(workload, {"", "long"}).workload), ElementsAre(7, 7));
    EXPECT_THAT(floatsOf(previewOf(workload, {"y", "z"}).workload), ElementsAre(10, 20));
    EXPECT_THAT(floatsOf(previewOf(workload, {"l", "next"}).workload), ElementsAre(11, 22, 33, 44));
    EXPECT_THAT(floatsOf(previewOf(workload, {"t", "u"}).workload), ElementsAre(8));
    EXPECT_THAT(floatsOf(previewOf(workload, {"", "s"}).workload), ElementsAre(1, 2, 3, 4));
    EXPECT_EQ(previewOf(workload, {"y", "z"}).caption, "n = 2, first slice");
}

TEST(Preview, OfEveryWireOfEveryCasePassesTheChecker) {
    int count = 0;
    for (const auto& [name, workload] : soundCases()) {
        for (const Wire& wire : wiresOf(workload)) {
            const Flow flow = Flows(workload).from(wire.from);
            if (flow.kind != Flow::Kind::Path && std::ranges::count(flow.parts, Flow::Kind::Path) == 0) {
                const std::vector<Problem> problems = inspect(previewOf(workload, wire.from).workload).problems;
                EXPECT_TRUE(problems.empty()) << name << ", " << wire.from.name << ": " << problems.front().message;
                ++count;
            }
        }
    }
    EXPECT_GT(count, 150);
}

TEST(Preview, ShowsTheCornerOfATensor) {
    EXPECT_EQ(
        previewText(R"({"outputs": [{"dtype": "float32", "shape": [2, 2], "values": [1.0, -2.5, "nan", 0.123456]}]})"),
        "float32[2, 2]\n     1    -2.5\n   nan  0.1235");
    EXPECT_EQ(previewText(R"({"outputs": [{"dtype": "int32", "shape": [9, 8], "values": [0, 1, 2, 3, 4, 5, 6, 7]}]})"),
              "int32[9, 8]\n0  1  2  3  4  5  …\n…");
    EXPECT_THAT(previewText(R"({"outputs": [{"dtype": "bool", "shape": [3, 0], "values": []}]})"),
                StartsWith("bool[3, 0]"));
}

TEST(FusedGroups, JoinTheNodesThatShareKernels) {
    const std::vector<FusedGroup> groups =
        fusedGroups({{.node = "a", .op = "mul", .kind = "kernel", .reason = "fused into the kernel of y/b"},
                     {.node = "y/b", .op = "fused", .kind = "kernel"},
                     {.node = "y/b", .op = "fused", .kind = "launch"},
                     {.node = "c", .op = "sort", .kind = "kernel"},
                     {.node = "d", .op = "fused", .kind = "kernel"}});
    ASSERT_EQ(groups.size(), 2U);
    EXPECT_THAT(groups[0].nodes, ElementsAre("a", "y/b"));
    EXPECT_EQ(groups[0].kernels, 1);
    EXPECT_THAT(groups[1].nodes, ElementsAre("d"));
}

} // namespace
} // namespace opscope::test
