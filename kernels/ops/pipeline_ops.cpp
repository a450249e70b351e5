#include "kernels/ops/pipeline_ops.h"

namespace opscope {
namespace {

using enum AttributeType;
using Table = std::vector<OpDef>;
using Specs = std::vector<AttributeSpec>;

constexpr std::array<std::string_view, 3> kExecutors{"serial", "threads", "processes"};
constexpr std::array<std::string_view, 2> kStorages{"memory", "disk"};
constexpr std::array<std::string_view, 1> kAuto{"auto"};
constexpr std::array<std::string_view, 1> kNotANumber{"nan"};

constexpr InputSpec kStream{"stream", DTypeClass::Any, false, Takes::Stream};
constexpr InputSpec kFile{"file", DTypeClass::Any, false, Takes::Path};

constexpr AttributeSpec kReaderPath{"path", Text, "The file, relative to the workload.", "the input"};
constexpr AttributeSpec kElementType{"dtype", Word, "The type of the elements.", "float32", "", kDTypeNames};
constexpr AttributeSpec kParallel{"parallel", Integer, "How many threads work at once, or auto.", "1", "", kAuto};
constexpr AttributeSpec kOrdered{"ordered", Flag, "Keep the order even if that means waiting.", "true"};

Specs csvAttributes(const AttributeSpec& path) {
    return {path,
            {"columns", Json, "A list of names, or of positions from 0.", "all"},
            kElementType,
            {"separator", Text, "What stands between two cells.", "detected"},
            {"decimal", Text, "The decimal mark, a point or a comma.", "detected"},
            {"skip", Integer, "How many lines at the top to leave out.", "0"},
            {"header", Flag, "Whether a row of names comes first.", "detected"},
            {"missing", Number, "The value of an empty or non-numeric cell; may be nan.", "an error", "", kNotANumber}};
}

void addMapSpec(Table& table) {
    table.push_back(
        {.code = OpCode::MapSpec,
         .name = "mapspec",
         .kind = OpKind::MapSpec,
         .category = "Control",
         .summary = "Runs the body for each combination of named axes, in pipefunc's index notation.",
         .attributes = {{"spec", Text, "Shared indices zip, and distinct ones form a product.", "", "\"x[i] -> y[i]\""},
                        {"executor", Word, "What runs the tasks.", "serial", "", kExecutors},
                        {"workers", Integer, "How many threads or processes.", "the run's threads"},
                        {"chunk", Integer, "How many iterations go in one task.", "1"},
                        {"storage", Word, "Where each result is kept.", "memory", "", kStorages}},
         .bodies = {"body"}});
}

void addFileSources(Table& table) {
    const auto path = [](std::string_view example) {
        return AttributeSpec{"path", Text, kReaderPath.summary, "", example};
    };
    table.push_back({.code = OpCode::Npy,
                     .name = "npy",
                     .kind = OpKind::FileSource,
                     .category = "Sources",
                     .summary = "The tensor in a NumPy .npy file.",
                     .attributes = {path("\"data.npy\"")}});
    table.push_back({.code = OpCode::Csv,
                     .name = "csv",
                     .kind = OpKind::FileSource,
                     .category = "Sources",
                     .summary = "The numbers in a CSV or TSV file, as [rows, columns].",
                     .attributes = csvAttributes(path("\"data.csv\""))});
}

void addStreamSources(Table& table) {
    const auto source = [&](OpCode code, std::string_view name, std::string_view summary, std::vector<InputSpec> inputs,
                            int fewestInputs, Specs attributes) {
        table.push_back({.code = code,
                         .name = name,
                         .kind = OpKind::Stage,
                         .category = "Stream sources",
                         .summary = summary,
                         .inputs = std::move(inputs),
                         .isVariadic = code == OpCode::DataSlices,
                         .fewestInputs = fewestInputs,
                         .attributes = std::move(attributes)});
    };
    source(OpCode::DataRange, "data.range", "The int64 numbers from start up to stop. A lone input is stop.",
           {{"start", DTypeClass::Integer, false}, {"stop", DTypeClass::Integer, false}}, 1, {});
    source(OpCode::DataSlices, "data.slices", "The slices of tensors along axis 0.", {{"rows", DTypeClass::Any, false}},
           1, {});
    source(OpCode::DataFiles, "data.files", "The paths that match a pattern, sorted. A path goes into a reader.", {}, 0,
           {{"pattern", Text, "With *, ? and [...], relative to the workload.", "", "\"*.csv\""}});
    source(OpCode::DataCsv, "data.csv", "One vector for each row of a CSV or TSV file.", {kFile}, 0,
           csvAttributes(kReaderPath));
    source(OpCode::DataTfRecord, "data.tfrecord", "The features of each tf.train.Example in a TFRecord file.", {kFile},
           0,
           {kReaderPath,
            {"features", Json, "A list of objects with a name, a dtype and a shape.", "",
             R"([{"name": "x", "dtype": "float32", "shape": []}])"}});
    source(OpCode::DataSql, "data.sql", "One vector for each row of a query, from a SQLite file opened read-only.",
           {kFile}, 0, {kReaderPath, {"query", Text, "One SELECT statement.", "", "\"select 1\""}, kElementType});
}

void addStages(Table& table) {
    const auto stage = [&](OpCode code, std::string_view name, std::string_view summary, Specs attributes) -> OpDef& {
        return table.emplace_back(OpDef{.code = code,
                                        .name = name,
                                        .kind = OpKind::Stage,
                                        .category = "Stream stages",
                                        .summary = summary,
                                        .inputs = {kStream},
                                        .attributes = std::move(attributes)});
    };
    const auto withBody = [](OpDef& op) { op.bodies = {"body"}; };
    withBody(stage(OpCode::DataMap, "data.map", "The body's outputs for each element.", {kParallel, kOrdered}));
    withBody(stage(OpCode::DataFilter, "data.filter", "The elements for which the body gives true.", {}));
    withBody(stage(OpCode::DataFlatMap, "data.flat_map", "The streams that the body gives, one after another.", {}));
    withBody(stage(OpCode::DataInterleave, "data.interleave", "The streams that the body gives, read in turns.",
                   {{"cycle", Integer, "How many streams are open at once.", "", "2"},
                    {"block", Integer, "How many elements one stream gives in its turn.", "1"},
                    kParallel,
                    kOrdered}));
    stage(OpCode::DataBatch, "data.batch", "Consecutive elements, stacked.",
          {{"size", Integer, "How many elements go in a batch.", "", "32"},
           {"drop_remainder", Flag, "Leave out a last batch that is smaller.", "false"}});
    stage(OpCode::DataUnbatch, "data.unbatch", "The slices of each element along axis 0.", {});
    stage(OpCode::DataWindow, "data.window", "Each full window of consecutive elements, stacked.",
          {{"size", Integer, "How many elements go in a window.", "", "4"},
           {"shift", Integer, "How far one window starts after the last.", "size"}});
    stage(OpCode::DataShuffle, "data.shuffle", "Each element drawn at random from a buffer.",
          {{"buffer", Integer, "How many elements it draws from.", "", "100"},
           {"seed", Integer, "One seed gives one order.", "0"},
           {"reshuffle", Flag, "Take a new order on each pass.", "true"}});
    stage(OpCode::DataTake, "data.take", "The first elements.",
          {{"count", Integer, "How many; -1 for all.", "", "10"}});
    stage(OpCode::DataSkip, "data.skip", "All but the first elements.",
          {{"count", Integer, "How many to leave out; -1 for all.", "", "10"}});
    stage(OpCode::DataRepeat, "data.repeat", "Several passes, one after another.",
          {{"count", Integer, "How many passes.", "no end"}});
    stage(OpCode::DataCache, "data.cache", "Later passes of the same call replay the first complete one.", {});
    stage(OpCode::DataPrefetch, "data.prefetch",
          "Reads ahead on a thread of its own, and copies to its device if that is an accelerator.",
          {{"buffer", Integer, "How many elements may wait.", "", "2"}});
}

void addSinks(Table& table) {
    table.push_back({.code = OpCode::DataCollect,
                     .name = "data.collect",
                     .kind = OpKind::Sink,
                     .category = "Stream sinks",
                     .summary = "Each part of all elements, stacked; ragged if first axes differ.",
                     .inputs = {kStream}});
    table.push_back(
        {.code = OpCode::DataReduce,
         .name = "data.reduce",
         .kind = OpKind::Sink,
         .category = "Stream sinks",
         .summary = "Carries values over the elements. The body takes the values, then the element's parts.",
         .inputs = {kStream, {"initial", DTypeClass::Any, false}},
         .isVariadic = true,
         .bodies = {"body"}});
}

} // namespace

void addPipelineOps(Table& table) {
    for (const auto add : {addMapSpec, addFileSources, addStreamSources, addStages, addSinks}) {
        add(table);
    }
    table.push_back({.code = OpCode::DataChoose, .name = "cond", .kind = OpKind::Stage});
    table.push_back({.code = OpCode::StreamState, .name = "stream_state", .kind = OpKind::Internal});
}

} // namespace opscope
