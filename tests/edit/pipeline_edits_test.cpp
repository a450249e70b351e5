#include "engine/check/inspect.h"
#include "engine/edit/captions.h"
#include "engine/edit/edits.h"
#include "engine/edit/flows.h"
#include "engine/edit/follow_streams.h"
#include "engine/edit/geometry.h"
#include "engine/edit/layout.h"
#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "engine/edit/spec_text.h"
#include "engine/edit/value_text.h"
#include "engine/errors.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"
#include "kernels/ops/op_table.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

Inlet port(std::string path, std::size_t index) {
    return {Inlet::Kind::NodePort, std::move(path), index};
}

Inlet output(std::string graphPath, std::size_t index) {
    return {Inlet::Kind::GraphOutput, std::move(graphPath), index};
}

class PipelineEdits : public testing::Test {
protected:
    std::string add(std::string_view op) { return addNode(workload, "", op, {}); }

    /// As the canvas does it.
    void wire(const Outlet& from, const Inlet& to) {
        const Workload before = workload;
        connectWire(workload, {from, to});
        followStreams(before, workload);
    }

    std::string reason(const Outlet& from, const Inlet& to) const {
        return whyNotConnect(workload, {from, to}).value_or("accepted");
    }

    std::string text(std::string_view path) { return nodeText(nodeAt(workload, path)); }
    const std::vector<std::string>& args(std::string_view path) { return graphAt(workload, path).args; }

    std::vector<std::string> labels(std::string_view path) {
        std::vector<std::string> all;
        std::ranges::transform(inputPorts(nodeAt(workload, path)), std::back_inserter(all), &InputPort::label);
        return all;
    }

    std::string problems() const {
        std::string all;
        for (const Problem& problem : inspect(workload).problems) {
            all += problem.node + ": " + problem.message + "\n";
        }
        return all;
    }

    Workload workload = parseWorkload(R"json({"format": 1, "nodes": [
        {"id": "x", "op": "uniform", "shape": [4, 3]},
        {"id": "w", "op": "uniform", "shape": [4]},
        {"id": "one", "op": "data.range", "inputs": [5]},
        {"id": "two", "op": "data.slices", "inputs": ["x", "w"]}],
        "outputs": ["x"]})json");
};

TEST_F(PipelineEdits, EveryStageAndSinkWorksOnAnyStreamAsItStarts) {
    const Workload start = workload;
    for (const OpDef& op : opTable()) {
        // Both streams hold a scalar, which cannot be unbatched.
        if (op.inputs.empty() || op.inputs.front().takes != Takes::Stream || op.code == OpCode::DataUnbatch) {
            continue;
        }
        for (const char* stream : {"one", "two"}) {
            workload = start;
            wire({"", stream}, port(add(op.name), 0));
            EXPECT_EQ(problems(), "") << op.name << " of " << stream;
        }
    }
}

TEST_F(PipelineEdits, ArgsFollowThePartsAlsoFurtherDown) {
    const std::string first = add("data.map");
    const std::string second = add("data.filter");
    wire({"", first}, port(second, 0));
    wire({"", "two"}, port(first, 0));
    ASSERT_THAT(args(first), SizeIs(2));
    EXPECT_THAT(args(second), SizeIs(1));
    wire({first, args(first)[1]}, output(first, 1));
    EXPECT_THAT(args(second), SizeIs(2));
    wire({"", "one"}, port(second, 0));
    EXPECT_THAT(args(second), SizeIs(1));
    EXPECT_EQ(problems(), "");
}

TEST_F(PipelineEdits, AnArgThatIsReadStaysAndIsReported) {
    const std::string map = add("data.map");
    wire({"", "two"}, port(map, 0));
    wire({map, "v2"}, port(map + "/z", 0));
    wire({"", "one"}, port(map, 0));
    EXPECT_THAT(args(map), ElementsAre("v", "v2"));
    EXPECT_THAT(problems(), HasSubstr(map));
}

TEST_F(PipelineEdits, AReduceCarriesItsValuesBeforeTheParts) {
    const std::string reduce = add("data.reduce");
    wire({"", "two"}, port(reduce, 0));
    const Workload before = workload;
    wire({"", "w"}, port(reduce, 2));
    EXPECT_THAT(args(reduce), ElementsAre("total", "total2", "v", "v2"));
    EXPECT_THAT(labels(reduce), ElementsAre("stream", "total", "total2", ""));
    EXPECT_THAT(graphAt(workload, reduce).outputs, ElementsAre("step", "total2"));
    EXPECT_EQ(problems(), "");
    removeLastInput(workload, reduce);
    EXPECT_EQ(workload, before);
}

TEST_F(PipelineEdits, ACollectHasAnOutputForEachPart) {
    const std::string collect = add("data.collect");
    wire({"", "one"}, port(collect, 0));
    EXPECT_EQ(reason({"", collect, 1}, output("", 1)), "there is no such port");
    wire({"", "two"}, port(collect, 0));
    wire({"", collect, 1}, output("", 1));
    placeNodes(workload);
    EXPECT_THAT(geometryOf(workload).nodes.back().outlets, SizeIs(2));
    EXPECT_EQ(problems(), "");
}

TEST_F(PipelineEdits, ARangeKeepsItsStopWhenItGainsAStart) {
    EXPECT_THAT(labels("one"), ElementsAre("stop", ""));
    appendInput(workload, "one", {});
    EXPECT_THAT(labels("one"), ElementsAre("start", "stop"));
    EXPECT_EQ(text("one"), "range(0, 5)");
    removeLastInput(workload, "one");
    EXPECT_EQ(text("one"), "range(5)");
}

TEST_F(PipelineEdits, AFlatteningStageReadsTheFilesThatAreWiredIn) {
    const std::string files = add("data.files");
    const std::string stage = add("data.interleave");
    wire({"", files}, port(stage, 0));
    const std::string reader = stage + "/csv1";
    EXPECT_EQ(text(reader), "csv(file)");

    setAttribute(workload, reader, "path", std::string("data/a.csv"));
    EXPECT_EQ(text(reader), "csv(a.csv)");
    wire({stage, "file"}, port(reader, 0));
    EXPECT_EQ(text(reader), "csv(file)");
    disconnectWire(workload, port(reader, 0));
    EXPECT_THAT(labels(reader), ElementsAre("file"));
    EXPECT_THAT(reason({stage, "file"}, output(stage, 0)), HasSubstr("a path can only go into a reader"));
    EXPECT_THAT(reason({"", files}, port(reader, 0)), HasSubstr("takes a path"));
}

TEST_F(PipelineEdits, StreamsAndTensorsAreKeptApartWithTheReason) {
    const std::string flat = add("data.flat_map");
    const std::string call = add("call");
    EXPECT_THAT(reason({"", "x"}, port(flat, 0)), HasSubstr("data.slices makes a stream"));
    EXPECT_THAT(reason({"", "x"}, output(flat, 0)), HasSubstr("must give a stream"));
    for (const Inlet& inlet : {output("", 1), port(add("relu"), 0), port(add("expr"), 0), port(add("while"), 0),
                               port(add("mapspec"), 0), port(add("data.reduce"), 1), output(add("data.map"), 0)}) {
        EXPECT_THAT(reason({"", "one"}, inlet), HasSubstr("'one' is a stream")) << inlet.path;
    }
    wire({"", "two"}, output(flat, 0));
    wire({"", flat}, output(call, 0));
    EXPECT_THAT(Flows(workload).from({"", call}).parts, SizeIs(2));
}

TEST_F(PipelineEdits, StagesInACycleHaveNoKnownParts) {
    const std::string first = add("data.cache");
    const std::string second = add("data.cache");
    setInput(workload, first, 0, second);
    setInput(workload, second, 0, first);
    EXPECT_THAT(Flows(workload).from({"", first}).parts, SizeIs(0));
}

TEST_F(PipelineEdits, TheNamesOfASpecAreWires) {
    const std::string sweep = add("mapspec");
    wire({"", "x"}, port(sweep, 0));
    wire({"", "w"}, port(sweep, 1));
    EXPECT_EQ(text(sweep), "mapspec x[i], w[j] -> mapspec1[i, j]");
    EXPECT_THAT(wiresOf(workload), Contains(Wire{{"", "w"}, port(sweep, 1)}));
    EXPECT_THAT(wiresOf(workload), Contains(Wire{{sweep, "x"}, port(sweep + "/z", 0)}));
    EXPECT_THAT(reason({"", "x"}, port(sweep, 2)), HasSubstr("already"));
    EXPECT_THAT(reason({"", "w"}, port(sweep + "/z", 0)), HasSubstr("is sliced"));

    renameInGraph(workload, "", "x", "i");
    renameInGraph(workload, "", sweep, "y");
    EXPECT_EQ(text("y"), "mapspec i[i], w[j] -> y[i, j]");
    EXPECT_EQ(text("y/z"), "i * 2");
    EXPECT_EQ(problems(), "");
}

TEST_F(PipelineEdits, ASlicedNameOutlivesItsNodeInTheBody) {
    const std::string sweep = add("mapspec");
    wire({"", "w"}, port(sweep, 0));
    wire({sweep, "w"}, output(sweep, 1));
    removeNode(workload, "w");
    wire({"", "x"}, port(sweep, 0));
    EXPECT_THAT(graphAt(workload, sweep).outputs, ElementsAre("z", "x"));
}

TEST(SpecText, TakesANameHoweverUnfinishedItIs) {
    EXPECT_EQ(specWithName("", "a", "y"), "a[i] -> y[i]");
    EXPECT_EQ(specWithName("m[i, :], ", "a", "y"), "m[i, :], a[j] -> y[j]");
    EXPECT_EQ(specWithName("m[j,:]->p[j], q[j]", "a", "y"), "m[j,:], a[i] ->p[j, i], q[j, i]");
}

TEST(AttributeText, ReadsTextAndJsonAsPeopleTypeThem) {
    const auto parsed = [](const char* key, const char* text) {
        const AttributeSpec& spec = *findOp("data.csv")->findAttribute(key);
        const JsonValue value = parseAttributeText(spec, text);
        EXPECT_EQ(parseAttributeText(spec, attributeText(spec, value)), value) << text;
        return toJson(value);
    };
    EXPECT_EQ(parsed("separator", "tab"), R"("\t")");
    EXPECT_EQ(parsed("separator", " "), R"(" ")");
    EXPECT_EQ(parsed("separator", ";"), R"(";")");
    EXPECT_EQ(parsed("path", "2024"), R"("2024")");
    EXPECT_EQ(parsed("missing", "nan"), R"("nan")");
    EXPECT_EQ(parsed("columns", "temp, 2, true"), R"(["temp", 2, "true"])");
    EXPECT_EQ(parsed("columns", R"("a, b", "2")"), R"(["a, b", "2"])");
    EXPECT_THROW(parsed("columns", R"(["a")"), InputError);
}

TEST(ComputesTheSame, ComparesTheFilesThatPathsName) {
    Workload first = parseWorkload(R"({"format": 1, "nodes": [{"id": "x", "op": "npy", "path": "a.npy"}],
                                       "outputs": ["x"]})");
    first.folder = "/home/ann/study";
    Workload second = first;
    moveToFolder(second, "/home/ann/runs");
    EXPECT_TRUE(computesTheSame(first, second));
    second.graph = first.graph;
    EXPECT_FALSE(computesTheSame(first, second));
}

} // namespace
} // namespace opscope
