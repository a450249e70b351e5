#include "engine/check/inspect.h"
#include "engine/edit/captions.h"
#include "engine/edit/edits.h"
#include "engine/edit/looks.h"
#include "engine/edit/names.h"
#include "engine/edit/paths.h"
#include "engine/edit/value_text.h"
#include "engine/edit/wires.h"
#include "engine/edit/wrap.h"
#include "engine/errors.h"
#include "engine/workload/workload_file.h"
#include "kernels/ops/op_table.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Workload sample() {
    return parseWorkload(R"json({"format": 1, "params": {"n": 4}, "nodes": [
        {"id": "x", "op": "uniform", "shape": ["n", 3]},
        {"id": "w", "op": "uniform", "shape": [3]},
        {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["z"],
            "nodes": [{"id": "z", "op": "expr", "text": "(row - mean(row)) * w"}]}},
        {"id": "l", "op": "while", "inputs": [0, "y"], "test": "i < n", "body": {"args": ["i", "v"],
            "nodes": [{"id": "j", "op": "expr", "text": "i + 1"}], "outputs": ["j", "v"]}},
        {"id": "s", "op": "expr", "text": "sum(l.1) + sum(w)"}],
        "outputs": ["s", "l.1"]})json");
}

Inlet port(std::string path, std::size_t index) {
    return {Inlet::Kind::NodePort, std::move(path), index};
}

Inlet output(std::string graphPath, std::size_t index) {
    return {Inlet::Kind::GraphOutput, std::move(graphPath), index};
}

std::string textAt(Workload& workload, std::string_view path) {
    return nodeText(nodeAt(workload, path));
}

std::string problemsOf(const Workload& workload) {
    std::string text;
    for (const Problem& problem : inspect(workload).problems) {
        text += problem.node + ": " + problem.message + "\n";
    }
    return text;
}

TEST(Paths, TellABranchFromANodeOfTheSameName) {
    Workload workload = blankWorkload();
    const std::string cond = addNode(workload, "", "cond", {});
    const std::string call = addNode(workload, "", "call", {});
    renameInGraph(workload, call, "z", "then");

    EXPECT_NE(findGraph(workload, cond + "/then"), nullptr);
    EXPECT_EQ(findNode(workload, cond + "/then"), nullptr);
    EXPECT_NE(findNode(workload, call + "/then"), nullptr);
    EXPECT_EQ(ownerPathOf(workload, cond + "/else"), cond);
    EXPECT_EQ(ownerPathOf(workload, call), call);
    EXPECT_THROW(nodeAt(workload, "nowhere/z"), InputError);
}

TEST(Wires, FollowInputsFormulasCapturesAndOutputs) {
    const std::vector<Wire> wires = wiresOf(sample());
    EXPECT_THAT(wires, Contains(Wire{{"", "x"}, port("y", 0)}));
    EXPECT_THAT(wires, Contains(Wire{{"y", "row"}, port("y/z", 0)}));
    EXPECT_THAT(wires, Contains(Wire{{"", "w"}, port("y/z", 1)}));
    EXPECT_THAT(wires, Contains(Wire{{"l", "v"}, output("l", 1)}));
    EXPECT_THAT(wires, Contains(Wire{{"", "l", 1}, output("", 1)}));
    EXPECT_EQ(wires.size(), 12U);
}

TEST(Wires, ALoopHasAPortForEachOuterNameOfItsTest) {
    Workload workload = sample();
    std::vector<std::string> labels;
    for (const InputPort& each : inputPorts(nodeAt(workload, "l"))) {
        labels.push_back(each.label);
    }
    EXPECT_THAT(labels, ElementsAre("i", "v", "n", ""));
}

TEST(Wires, ToAFormulaRewriteEveryMentionOfTheName) {
    Workload workload = sample();
    connectWire(workload, {{"", "x"}, port("y/z", 0)});
    connectWire(workload, {{"", "y"}, port("s", 0)});
    EXPECT_EQ(textAt(workload, "y/z"), "(x - mean(x)) * w");
    EXPECT_EQ(textAt(workload, "s"), "sum(y) + sum(w)");
}

TEST(Wires, ToASparePortStartOrExtendAFormula) {
    Workload workload = sample();
    const std::string path = addNode(workload, "", "expr", {});
    connectWire(workload, {{"", "x"}, port(path, 0)});
    EXPECT_EQ(textAt(workload, path), "x");
    connectWire(workload, {{"", "l", 1}, port(path, 1)});
    EXPECT_EQ(textAt(workload, path), "x + l.1");
    setAttribute(workload, path, "text", std::string("x > 0.5"));
    connectWire(workload, {{"", "w"}, port(path, 1)});
    EXPECT_EQ(textAt(workload, path), "(x > 0.5) + w");
}

TEST(Wires, ToASparePortOfALoopAddACarriedValue) {
    Workload workload = sample();
    connectWire(workload, {{"", "w"}, port("l", 3)});
    EXPECT_THAT(graphAt(workload, "l").args, ElementsAre("i", "v", "v2"));
    EXPECT_THAT(graphAt(workload, "l").outputs, ElementsAre("j", "v", "v2"));
    EXPECT_EQ(problemsOf(workload), "");
    removeLastInput(workload, "l");
    EXPECT_EQ(workload, sample());
}

TEST(Wires, AreRefusedWithTheReason) {
    Workload workload = sample();
    const auto reason = [&](const Wire& wire) { return whyNotConnect(workload, wire).value_or("accepted"); };
    EXPECT_THAT(reason({{"", "s"}, port("y", 0)}), HasSubstr("cycle"));
    EXPECT_THAT(reason({{"", "s"}, port("y/z", 1)}), HasSubstr("cycle"));
    EXPECT_THAT(reason({{"", "y"}, output("y", 0)}), HasSubstr("its own result"));
    EXPECT_THAT(reason({{"y", "z"}, port("s", 0)}), HasSubstr("only inside 'y'"));
    EXPECT_THAT(reason({{"y", "row"}, port("l/j", 0)}), HasSubstr("only inside 'y'"));
    EXPECT_THAT(reason({{"", "x"}, port("s", 9)}), HasSubstr("no such port"));
    renameInGraph(workload, "", "x", "row");
    EXPECT_THAT(reason({{"", "row"}, port("y/z", 1)}), HasSubstr("hides"));
    EXPECT_THROW(connectWire(workload, {{"", "s"}, port("y", 0)}), InputError);
}

TEST(Wires, LeaveTheirPortBehindWhenTheyGo) {
    Workload workload = sample();
    disconnectWire(workload, port("y", 0));
    disconnectWire(workload, port("y/z", 1));
    disconnectWire(workload, output("l", 0));
    disconnectWire(workload, output("", 0));
    EXPECT_EQ(textAt(workload, "y"), "map(?)");
    EXPECT_EQ(textAt(workload, "y/z"), "(row - mean(row)) * input");
    EXPECT_THAT(graphAt(workload, "l").outputs, ElementsAre("", "v"));
    EXPECT_THAT(workload.graph.outputs, ElementsAre("l.1"));
}

TEST(Wires, CanBeMovedToAnotherPortOfTheSameFormula) {
    Workload workload = sample();
    reconnectWire(workload, {{"", "l", 1}, port("s", 0)}, port("s", 1));
    EXPECT_EQ(textAt(workload, "s"), "sum(input) + sum(l.1)");
}

TEST(AddNode, GivesEachControlOpABodyThatWorksOnceItIsWired) {
    for (const OpDef& op : opTable()) {
        if (!op.isDrawable() || op.bodies.empty() || op.kind != OpKind::Control) {
            continue;
        }
        Workload workload = blankWorkload();
        const std::string source = addNode(workload, "", "uniform", {});
        const std::string path = addNode(workload, "", op.name, {});
        for (JsonValue& input : nodeAt(workload, path).inputs) {
            if (input == JsonValue()) {
                input = op.code == OpCode::Cond ? JsonValue(true) : JsonValue(source);
            }
        }
        connectWire(workload, {{"", path}, output("", 0)});
        EXPECT_EQ(problemsOf(workload), "") << op.name;
    }
}

TEST(AddNode, TakesNoNameThatIsStillRead) {
    Workload workload = sample();
    removeNode(workload, "w");
    setAttribute(workload, "s", "text", std::string("x2 + 1.0"));
    EXPECT_EQ(addNode(workload, "y", "uniform", {}), "y/x3");
}

TEST(RemoveNode, UnplugsItsReaders) {
    Workload workload = sample();
    removeNode(workload, "l");
    removeNode(workload, "x");
    EXPECT_THAT(workload.graph.outputs, ElementsAre("s"));
    EXPECT_EQ(textAt(workload, "y"), "map(?)");
    EXPECT_EQ(textAt(workload, "s"), "sum(l.1) + sum(w)");
}

TEST(RemoveNode, DoesNotLetAFormulaFallThroughToAnOuterName) {
    Workload workload = sample();
    renameInGraph(workload, "l", "j", "w");
    const std::string reader = addNode(workload, "l", "expr", {});
    connectWire(workload, {{"l", "w"}, port(reader, 0)});
    removeNode(workload, "l/w");
    EXPECT_EQ(textAt(workload, reader), "input");
}

TEST(Rename, IsFollowedByCapturesOutputsAndTests) {
    Workload workload = sample();
    renameInGraph(workload, "", "w", "weights");
    renameInGraph(workload, "", "l", "loop");
    setArgs(workload, "loop", {"count", "v"});
    EXPECT_EQ(textAt(workload, "y/z"), "(row - mean(row)) * weights");
    EXPECT_EQ(textAt(workload, "s"), "sum(loop.1) + sum(weights)");
    EXPECT_EQ(textAt(workload, "loop"), "while count < n");
    EXPECT_THAT(workload.graph.outputs, ElementsAre("s", "loop.1"));
    EXPECT_EQ(problemsOf(workload), "");
}

TEST(Rename, RefusesANameThatWouldChangeTheMeaning) {
    Workload workload = sample();
    for (const char* name : {"x", "n", "row", "2w", "not", ""}) {
        EXPECT_THROW(renameInGraph(workload, "", "w", name), InputError) << name;
    }
    EXPECT_THROW(renameInGraph(workload, "y", "row", "w"), InputError);
    EXPECT_THROW(renameInGraph(workload, "l", "i", "n"), InputError);
    EXPECT_EQ(workload, sample());
}

TEST(UnusedNodes, AreThoseThatNoOutputNeeds) {
    Workload workload = sample();
    EXPECT_THAT(unusedNodes(workload), IsEmpty());
    setOutputs(workload, "", {"y"});
    addNode(workload, "y", "relu", {});
    EXPECT_THAT(unusedNodes(workload), ElementsAre("l", "s", "y/relu1"));
}

TEST(Params, TakeTheirSweepWithThem) {
    Workload workload = blankWorkload();
    setParam(workload, "n", {});
    EXPECT_THAT(workload.sweep, IsEmpty());
    workload = sample();
    EXPECT_THROW(setParam(workload, "x", 1.0), InputError);
}

TEST(ComputesTheSame, IgnoresLooksButNotFormulas) {
    Workload workload = sample();
    nodeAt(workload, "y/z").pos = {1, 2};
    nodeAt(workload, "y/z").label = "centred";
    EXPECT_TRUE(computesTheSame(workload, sample()));
    setAttribute(workload, "y/z", "text", std::string("row"));
    EXPECT_FALSE(computesTheSame(workload, sample()));
}

TEST(ValueText, ReadsWhatPeopleType) {
    const AttributeSpec& shape = *findOp("uniform")->findAttribute("shape");
    EXPECT_EQ(toJson(parseAttributeText(shape, " [n * 2, 16] ")), toJson(parseJson(R"(["n * 2", 16])")));
    EXPECT_EQ(valueText(parseAttributeText(shape, "minimum(n, 4),16")), "[minimum(n, 4), 16]");
    EXPECT_EQ(parseAttributeText(shape, "[]"), JsonValue(JsonList()));
    EXPECT_EQ(parseAttributeText(shape, " "), JsonValue());
    EXPECT_EQ(parseScalarText("2.0"), JsonValue(2.0));
    EXPECT_EQ(parseScalarText("2"), JsonValue(std::int64_t{2}));
    EXPECT_EQ(parseScalarText("l.1"), JsonValue(std::string("l.1")));
}

TEST(ValueText, ExpandsAndSumsUpSweeps) {
    const Params params = sample().params;
    EXPECT_EQ(listText(parseSweepText(params, "n", "3, 1..100 x4, 4")), "3, 1, 4, 16, 64");
    EXPECT_EQ(parseSweepText(params, "n", "1..9223372036854775807").size(), 63U);
    for (const char* text : {"0..4", "8..4", "1..4 x1", "1..", "many", "1.5"}) {
        EXPECT_THROW(parseSweepText(params, "n", text), InputError) << text;
    }
    EXPECT_EQ(sweepText({{"n", parseSweepText(params, "n", "1..1048576 x4")}}), "n = 1 … 1M, ×4");
    EXPECT_EQ(sweepText({{"n", parseSweepText(params, "n", "1, 2, 5, 10")}}), "n = 1 … 10, 4 values");
}

Workload sizedByANode() {
    return parseWorkload(R"json({"format": 1, "params": {"n": 4}, "outputs": ["y"], "nodes": [
        {"id": "y", "op": "uniform", "shape": ["k + 1", "n"]},
        {"id": "k", "op": "expr", "text": "n * 2"}]})json");
}

TEST(Names, ANodeThatGivesASizeIsInUseAndItsReadersFollowItsName) {
    Workload workload = sizedByANode();
    EXPECT_THAT(unusedNodes(workload), IsEmpty());
    renameInGraph(workload, "", "k", "rows");
    EXPECT_EQ(toJson(*findKey(nodeAt(workload, "y").attributes, "shape")), R"(["rows + 1", "n"])");
    EXPECT_EQ(problemsOf(workload), "");
}

TEST(Names, ASizeIsNotTurnedIntoAnArgWhenItsReaderIsWrapped) {
    Workload workload = sizedByANode();
    const std::string call = wrapNodes(workload, {"y"}, "call");
    EXPECT_THAT(nodeAt(workload, call).inputs, IsEmpty());
    EXPECT_EQ(problemsOf(workload), "");
}

TEST(Names, ALoopsTestDoesNotFindAnOuterNameInPlaceOfARemovedArg) {
    Workload workload = parseWorkload(R"json({"format": 1, "params": {"n": 4}, "outputs": ["l"], "nodes": [
        {"id": "l", "op": "while", "inputs": [0, 9], "test": "i < n", "body": {"args": ["i", "n"],
            "nodes": [{"id": "j", "op": "expr", "text": "i + 1"}], "outputs": ["j", "n"]}}]})json");
    removeLastInput(workload, "l");
    EXPECT_EQ(formulaOf(nodeAt(workload, "l")), "i < input");
}

} // namespace
} // namespace opscope
