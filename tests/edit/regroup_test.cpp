#include "engine/check/inspect.h"
#include "engine/edit/carried.h"
#include "engine/edit/clipboard.h"
#include "engine/edit/edits.h"
#include "engine/edit/expand.h"
#include "engine/edit/layout.h"
#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "engine/edit/rehome.h"
#include "engine/edit/shown_types.h"
#include "engine/edit/siblings.h"
#include "engine/edit/wrap.h"
#include "engine/errors.h"
#include "engine/workload/workload_file.h"
#include "tests/edit/results.h"

#include <gmock/gmock.h>

namespace opscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::ThrowsMessage;

Workload placed(const std::string& nodes, const std::string& outputs) {
    Workload workload = parseWorkload(R"({"format": 1, "params": {"n": 2, "unused": 1}, "nodes": [
        {"id": "x", "op": "const", "value": [[1.0, 2.0], [3.0, 4.0]]},
        {"id": "w", "op": "const", "value": [10.0, 20.0]}, )" +
                                      nodes + R"(], "outputs": [)" + outputs + "]}");
    placeNodes(workload);
    return workload;
}

/// Without the two constants.
std::string outline(const Workload& workload) {
    return outlineOf(workload.graph).substr(std::string_view("x = const; w = const; ").size());
}

class Regroup : public testing::Test {
protected:
    Workload workload = placed(R"json(
        {"id": "a", "op": "expr", "text": "x * w"},
        {"id": "y", "op": "map", "inputs": ["a"], "body": {"args": ["row"], "outputs": ["z"],
            "nodes": [{"id": "z", "op": "expr", "text": "row - mean(row)"}]}},
        {"id": "b", "op": "relu", "inputs": ["y"]})json",
                               R"("b")");
    const std::string results = resultsOf(workload);
};

TEST_F(Regroup, ANodeAfterAMapBecomesItsLastStepAndComesOutAgain) {
    const std::string before = outline(workload);
    EXPECT_THAT(moveToGraph(workload, {"b"}, "y"), ElementsAre("y/b"));
    EXPECT_EQ(outline(workload), "a = x * w; y = map(a) {row: z = row - mean(row); b = relu(z); -> b}; -> y");
    EXPECT_EQ(resultsOf(workload), results);
    moveToGraph(workload, {"y/b"}, "");
    EXPECT_EQ(outline(workload), before);
}

TEST_F(Regroup, ANodeBeforeAMapBecomesItsFirstStepAndComesOutAgain) {
    moveToGraph(workload, {"a"}, "y");
    EXPECT_EQ(outline(workload), "y = map(x) {row: z = a - mean(a); a = row * w; -> z}; b = relu(y); -> b");
    EXPECT_EQ(resultsOf(workload), results);
    moveToGraph(workload, {"y/a"}, "");
    EXPECT_EQ(outline(workload), "y = map(a) {row2: z = row2 - mean(row2); -> z}; b = relu(y); a = x * w; -> b");
    EXPECT_EQ(resultsOf(workload), results);
}

TEST_F(Regroup, ANodeBesideAMapGetsTheSliceOfTheirCommonInput) {
    connectWire(workload, {{"", "a"}, {Inlet::Kind::NodePort, addNode(workload, "", "neg", {}), 0}});
    workload.graph.outputs.emplace_back("neg1");
    const std::string both = resultsOf(workload);
    moveToGraph(workload, {"neg1"}, "y");
    EXPECT_THAT(outline(workload), HasSubstr("neg1 = neg(row)"));
    EXPECT_EQ(resultsOf(workload), both);
}

TEST_F(Regroup, ANodeThatLeavesALoopLosesTheCarriedValue) {
    moveToGraph(workload, {wrapNodes(workload, {"b"}, "while") + "/b"}, "");
    EXPECT_THAT(outline(workload), HasSubstr("b = relu(?)"));
}

TEST_F(Regroup, NamesThatWouldClashAreChanged) {
    renameInGraph(workload, "", "b", "z");
    EXPECT_THAT(moveToGraph(workload, {"z"}, "y"), ElementsAre("y/z"));
    EXPECT_EQ(resultsOf(workload), results);
    renameInGraph(workload, "y", "z", "x");
    EXPECT_THAT(moveToGraph(workload, {"y/x"}, ""), ElementsAre("x2"));
    EXPECT_EQ(resultsOf(workload), results);
}

TEST_F(Regroup, AMoveCrossesSeveralBorders) {
    const std::string call = wrapNodes(workload, {"y"}, "call");
    EXPECT_THAT(moveToGraph(workload, {"b"}, call + "/y"), ElementsAre(call + "/y/b"));
    EXPECT_EQ(resultsOf(workload), results);
    EXPECT_THAT(moveToGraph(workload, {call + "/y/b"}, ""), ElementsAre("b"));
    EXPECT_EQ(resultsOf(workload), results);
}

TEST_F(Regroup, WhatCannotWorkIsRefusedAndChangesNothing) {
    connectWire(workload, {{"", "b"}, {Inlet::Kind::NodePort, addNode(workload, "", "neg", {}), 0}});
    const Workload before = workload;
    EXPECT_THAT([&] { moveToGraph(workload, {"neg1"}, "y"); }, ThrowsMessage<InputError>(HasSubstr("its own result")));
    EXPECT_THAT([&] { moveToGraph(workload, {"y"}, "y"); }, ThrowsMessage<InputError>(HasSubstr("its own body")));
    EXPECT_THAT([&] { wrapNodes(workload, {"a", "b"}, "call"); }, ThrowsMessage<InputError>(HasSubstr("between")));
    EXPECT_THAT([&] { copyNodes(workload, {"a", "y/z"}); }, ThrowsMessage<InputError>(HasSubstr("different bodies")));
    EXPECT_EQ(workload, before);
}

TEST_F(Regroup, AMapSlicesTheLargestInputAndCapturesTheRest) {
    EXPECT_EQ(wrapNodes(workload, {"a"}, "map"), "map1");
    EXPECT_THAT(outline(workload), HasSubstr("map1 = map(x) {row2: a = row2 * w; -> a}"));
    EXPECT_EQ(resultsOf(workload), results);
}

TEST(Wrap, ALoopCarriesTheResultBackToItsInput) {
    Workload workload = placed(R"({"id": "a", "op": "expr", "text": "w + x"})", R"("a")");
    wrapNodes(workload, {"a"}, "while");
    EXPECT_EQ(outline(workload), "loop = while i < 10 {v, i: a = w + v; count = i + 1; -> a, count}; -> loop");
    EXPECT_THAT(floatsOf(workload), ElementsAre(101, 202, 103, 204));
}

TEST(Carried, ValuesComeAndGoWhileReadersFollow) {
    Workload workload = placed(R"json({"id": "s", "op": "scan", "inputs": [0.0, "x"], "body": {"args": ["t", "row"],
        "nodes": [{"id": "u", "op": "expr", "text": "t + sum(row)"}], "outputs": ["u", "u"]}})json",
                               R"("s.1", "s")");
    const std::string results = resultsOf(workload);
    addCarriedValue(workload, "s");
    EXPECT_THAT(carriedNames(nodeAt(workload, "s")), ElementsAre("t", "total"));
    EXPECT_THAT(workload.graph.outputs, ElementsAre("s.2", "s"));
    EXPECT_EQ(resultsOf(workload), results);

    removeCarriedValue(workload, "s", 0);
    EXPECT_EQ(outline(workload), "s = scan(0.0, x, carry=1) {total, row: u = input + sum(row); -> total, u}; -> s.1");
    EXPECT_THROW(removeCarriedValue(workload, "s", 0), InputError);
    EXPECT_THROW(addCarriedValue(workload, "x"), InputError);
}

TEST_F(Regroup, ACopyKeepsItsInnerWiresAndItsSources) {
    EXPECT_THAT(duplicateNodes(workload, {"y", "y/z", "b"}), ElementsAre("b2", "y2"));
    EXPECT_THAT(outline(workload), HasSubstr("y2 = map(a) {row: z = row - mean(row); -> z}; b2 = relu(y2)"));
    EXPECT_FALSE(boxRound(workload, {"", {"y", "b"}}).overlaps(boxRound(workload, {"", {"y2", "b2"}})));
}

TEST(Clipboard, BringsParametersAndKeepsFilesTheSame) {
    Workload source = placed(R"({"id": "u", "op": "uniform", "shape": ["n * 2"]},
                                {"id": "f", "op": "npy", "path": "data/a.npy"})",
                             R"("u")");
    source.folder = "/study/first";
    Workload target = blankWorkload();
    target.folder = "/study";
    pasteNodes(target, "", copyNodes(source, {"u", "f"}), std::nullopt);
    EXPECT_EQ(toJson(target.params), R"({"n": 2})");
    EXPECT_EQ(*findKey(nodeAt(target, "f").attributes, "path"), JsonValue("first/data/a.npy"));
}

TEST(Expand, GivesANodeForEachOp) {
    Workload workload = placed(R"json({"id": "a", "op": "expr", "device": "cpu",
        "text": "reshape(x[1:] * -2.0, shape=[n * 1, -1]) + cast(3, dtype=float32)"})json",
                               R"("a")");
    EXPECT_THAT(expandFormula(workload, "a"), ElementsAre("a", "cast1", "mul1", "reshape1", "slice1"));
    EXPECT_THAT(outline(workload), HasSubstr("mul1 = mul(slice1, -2.0); reshape1 = reshape(mul1, [n * 1, -1])"));
    EXPECT_NE(findKey(nodeAt(workload, "mul1").attributes, "device"), nullptr);
    EXPECT_THAT(floatsOf(workload), ElementsAre(-3, -5));
    EXPECT_THROW(expandFormula(workload, "a"), InputError);
}

TEST_F(Regroup, CollapsingAndNotesChangeOnlyTheLooks) {
    const Workload before = workload;
    setCollapsed(workload, "y", true);
    EXPECT_EQ(shownPathOf(workload, "y/z"), "y");
    EXPECT_LT(nodeAt(workload, "b").pos->x, findNode(before, "b")->pos->x);
    setNote(workload, 0, {"first", {1, 2}});
    setNote(workload, 1, {"second", {}});
    setNote(workload, 0, {});
    const Workload reread = parseWorkload(formatWorkload(workload));
    ASSERT_THAT(notesOf(reread), SizeIs(1));
    EXPECT_EQ(notesOf(reread).front().text, "second");
    EXPECT_TRUE(computesTheSame(reread, before));
    EXPECT_EQ(resultsOf(reread), results);

    setNote(workload, 0, {});
    setCollapsed(workload, "y", false);
    EXPECT_EQ(workload, before);
}

TEST(EveryCase, GivesTheSameWithItsFormulasExpanded) {
    int count = 0;
    for (auto [name, workload] : soundCases()) {
        const std::string results = resultsOf(workload);
        for (const std::string& path : pathsIn(workload.graph)) {
            if (nodeAt(workload, path).op == "expr" &&
                formulaOf(nodeAt(workload, path)).find_first_of("(*+[") != std::string::npos) {
                expandFormula(workload, path);
                ++count;
            }
        }
        EXPECT_EQ(resultsOf(workload), results) << name;
    }
    EXPECT_GT(count, 30);
}

TEST(EveryCase, GivesTheSameWithAnyNodeWrappedInACallAndTakenOutAgain) {
    int count = 0;
    for (const auto& [name, original] : soundCases()) {
        const std::string results = resultsOf(original);
        const Inspection inspection = inspect(original);
        for (const std::string& path : pathsIn(original.graph)) {
            if (!tensorAt(inspection, {graphPathOf(path), findNode(original, path)->id})) {
                continue;
            }
            Workload workload = original;
            const std::string call = wrapNodes(workload, {path}, "call");
            EXPECT_EQ(resultsOf(workload), results) << name << ": " << outlineOf(workload.graph);
            moveToGraph(workload, {nodePath(call, findNode(original, path)->id)}, graphPathOf(path));
            EXPECT_EQ(resultsOf(workload), results) << name << ": " << outlineOf(workload.graph);
            ++count;
        }
    }
    EXPECT_GT(count, 100);
}

TEST(EveryCase, GivesTheSameWhenPastedIntoAnEmptyWorkload) {
    for (const auto& [name, original] : soundCases()) {
        Workload workload;
        pasteNodes(workload, "", copyNodes(original, pathsIn(original.graph)), std::nullopt);
        workload.graph.outputs = original.graph.outputs;
        EXPECT_THAT(inspect(workload).problems, IsEmpty()) << name;
        EXPECT_EQ(resultsOf(workload), resultsOf(original)) << name;
    }
}

} // namespace
} // namespace opscope::test
