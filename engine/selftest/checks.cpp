#include "engine/selftest/checks.h"

#include "engine/errors.h"
#include "engine/selftest/sample_files.h"
#include "engine/workload/examples.h"
#include "engine/workload/suggest.h"
#include "engine/workload/workload_file.h"
#include "kernels/ops/op_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

using enum DType;

/// The sizes are odd, so that rows start at odd addresses and no block of threads is full.
constexpr std::string_view kSmallShape = "[3, 37, 29]";
/// A row is more than one block can reduce, scan or sort.
constexpr std::string_view kLargeShape = "[2, 301, 257]";

/// The node z, or nodes that end in it, in the body of a map. They read matrices: x, of both signs and with ties; y,
/// positive; and r, float32 from 0 to 1 with all its digits. Decisions rest on x and y, which rounding cannot change.
struct Recipe {
    std::string_view subject;
    std::string nodes;
    std::vector<DType> dtypes{Float32};
    std::string_view note;
    std::string_view shape = kSmallShape;
};

std::string formula(std::string_view text) {
    return fmt::format(R"({{"id": "z", "op": "expr", "text": "{}"}})", text);
}

/// A body with one formula as its output.
std::string body(std::string_view args, std::string_view text) {
    return fmt::format(R"({{"args": [{}], "nodes": [{}], "outputs": ["z"]}})", args, formula(text));
}

std::string control(std::string_view op, std::string_view keys) {
    return fmt::format(R"({{"id": "z", "op": "{}", {}}})", op, keys);
}

/// The formulas of all rows of x and of y.
std::pair<std::string, std::string> operandsOf(DType dtype) {
    if (dtype == Bool) {
        return {"u < 0.5", "v < 0.5"};
    }
    const auto quantized = [&](std::string_view whole) {
        return fmt::format("cast({}, dtype={}){}", whole, dtypeName(dtype),
                           accepts(DTypeClass::Float, dtype) ? " / 4" : "");
    };
    return {quantized("floor(u * 64) - 32"), quantized("floor(v * 12) + 1")};
}

Workload workloadOf(const Recipe& recipe, DType dtype) {
    const auto [xs, ys] = operandsOf(dtype);
    return parseWorkload(fmt::format(R"({{"format": 1, "outputs": ["rows"], "nodes": [
        {{"id": "u", "op": "uniform", "shape": {0}, "seed": 1}},
        {{"id": "v", "op": "uniform", "shape": {0}, "seed": 2}},
        {{"id": "xs", "op": "expr", "device": "cpu", "text": "{1}"}},
        {{"id": "ys", "op": "expr", "device": "cpu", "text": "{2}"}},
        {{"id": "rows", "op": "map", "inputs": ["xs", "ys", "v"],
          "body": {{"args": ["x", "y", "r"], "nodes": [{3}], "outputs": ["z"]}}}}]}})",
                                     recipe.shape, xs, ys, recipe.nodes));
}

void addPointwise(std::vector<Recipe>& recipes) {
    for (const OpDef& op : opTable()) {
        if (op.kind != OpKind::Pointwise || op.code == OpCode::Where || op.code == OpCode::Cast) {
            continue;
        }
        const DTypeClass accepted = op.input(0).accepted;
        std::vector<DType> dtypes = accepted == DTypeClass::Bool ? std::vector{Bool} : std::vector{Float32, Int32};
        // The wide dtypes run other routines of the device's library only where an op is more than an instruction.
        if (op.cost > 1) {
            dtypes.insert(dtypes.end(), {Float64, Int64});
        }
        std::erase_if(dtypes, [&](DType dtype) { return !accepts(accepted, dtype); });
        const std::string_view inputs = op.inputs.size() == 1 ? R"("inputs": ["x"])" : R"("inputs": ["x", "y"])";
        recipes.push_back({op.name, control(op.name, inputs), dtypes});
    }
    recipes.push_back({"where", formula("where(x < y, x, y)"), {Float32, Int64}});
    recipes.push_back({"cast", formula("cast(x * 1e9, dtype=int32)"), {Float32, Float64}});
    recipes.push_back({"cast", formula("cast(x, dtype=float32)"), {Int64, Bool}});
    recipes.push_back({"expr", formula("tanh(x * r + y[0]) - mean(r)")});
}

void addSources(std::vector<Recipe>& recipes) {
    const auto source = [&](std::string_view op, std::string_view keys) {
        recipes.push_back({op, fmt::format(R"({{"id": "s", "op": "{}", {}}}, {})", op, keys, formula("s + x[0][0]"))});
    };
    source("const", R"("value": [1.5, -2.0, 3.25])");
    source("fill", R"("shape": [5, 67], "value": 2.5)");
    source("uniform", R"("shape": [5, 67], "seed": 7)");
    source("npy", R"("path": "rows.npy")");
    source("csv", R"("path": "rows.csv")");
}

void addReductions(std::vector<Recipe>& recipes) {
    const auto reduction = [&](std::string_view op, const std::vector<DType>& dtypes) {
        recipes.push_back({op, formula(fmt::format("{}(x, axis=1)", op)), dtypes});
        recipes.push_back({op, formula(fmt::format("{}(x, axis=0)", op)), {Float32}, "axis 0"});
        recipes.push_back(
            {op, formula(fmt::format("{}(reshape(x + y, shape=[-1]))", op)), {Float32}, "large", kLargeShape});
    };
    reduction("sum", {Float32, Float64, Int32, Int64});
    for (const std::string_view op : {"mean", "std"}) {
        reduction(op, {Float32, Float64});
    }
    for (const std::string_view op : {"min", "max", "argmin", "argmax", "cumsum", "sort"}) {
        reduction(op, {Float32, Int32});
    }
}

void addTensorOps(std::vector<Recipe>& recipes) {
    recipes.insert(recipes.end(), {{"matmul", formula("x @ transpose(y)"), {Float32, Float64}},
                                   {"matmul", formula("x @ r[0]"), {Float32}, "by a vector"},
                                   {"matmul", formula("r @ transpose(u[0][:67])"), {Float32}, "large", kLargeShape},
                                   {"conv2d", formula("conv2d(reshape(r, shape=[37, 29, 1]), reshape(u[0][0][:18], "
                                                      "shape=[3, 3, 1, 2]), stride=2, padding=same)")},
                                   {"reshape", formula("reshape(x, shape=[29, 37]) + 1")},
                                   {"transpose", formula("transpose(x)"), {Float32, Int64, Bool}},
                                   {"concat", formula("concat(x, y, x, axis=1)"), {Float32, Bool}},
                                   {"arange", formula("arange(y[0][0] + 300)"), {Int32}},
                                   {"len", formula("len(mask(x, x[0][0] < sum(y, axis=1) - 47))")},
                                   {"gather", formula("x[cast(y[0], dtype=int32) * 3 - 6]"), {Float32, Int64}},
                                   {"slice", formula("x[cast(y[0][0], dtype=int32):-2]")},
                                   {"update", formula("update(x, cast(y[0][0], dtype=int32), y[1])"), {Float32, Int64}},
                                   {"mask", formula("mask(y, sum(x, axis=1) > 0)")},
                                   {"spin", formula("spin(x + y, us=1) * y")},
                                   {"sleep", formula("sleep(x + y, us=1) * y")}});
}

void addControl(std::vector<Recipe>& recipes) {
    const std::string halving =
        R"("inputs": ["x"], "test": "max(s) * max(y[0]) > y[1][1]", "body": )" + body(R"("s")", "s / 2");
    const std::string branches =
        R"("inputs": ["t"], "then": )" + body("", "x + y") + R"(, "else": )" + body("", "x * y");
    const std::string function = R"("inputs": ["x"], "body": )" + body(R"("s")", "s * y + 1");
    recipes.insert(
        recipes.end(),
        {{"map", control("map", R"("inputs": ["x"], "body": )" + body(R"("s")", "s - mean(s)"))},
         {"while", control("while", halving)},
         {"while", control("while", halving + R"(, "unroll": 3)"), {Float32}, "unrolled"},
         {"scan", control("scan", R"("inputs": [0.0, "x"], "body": )" + body(R"("c", "s")", "c / 2 + sum(s)"))},
         {"cond", R"json({"id": "t", "op": "expr", "text": "sum(x) == sum(xs[1])"}, )json" + control("cond", branches)},
         {"call", control("call", function)},
         {"host_call", control("host_call", function)},
         {"faults", formula("x // (y - 1)"), {Int32}, "division by zero"},
         {"faults", formula("x[y[0] + 30]"), {Int32}, "index out of range"},
         {"faults", control("while", halving + R"(, "max_steps": 1)"), {Float32}, "too many steps"}});
}

/// The node `id`, which reads the stream `input`.
std::string stage(std::string_view id, std::string_view op, std::string_view input, std::string_view keys = {}) {
    return fmt::format(R"({{"id": "{}", "op": "{}", "inputs": ["{}"]{}{}}})", id, op, input, keys.empty() ? "" : ", ",
                       keys);
}

/// The nodes give the stream `s`, whose elements then meet a kernel and are collected.
std::string consumed(std::string_view nodes) {
    return fmt::format(
        "{}, {}, {}", nodes,
        stage("scaled", "data.map", "s", R"("body": )" + body(R"("e")", "cast(e, dtype=float32) * r[0][0] + 1")),
        stage("z", "data.collect", "scaled"));
}

void addStreamSources(std::vector<Recipe>& recipes) {
    const auto source = [&](std::string_view op, std::string_view keys) {
        recipes.push_back({op, consumed(fmt::format(R"({{"id": "s", "op": "{}", {}}})", op, keys))});
    };
    source("data.range", R"("inputs": [2, 7])");
    source("data.slices", R"("inputs": ["x"])");
    source("data.csv", R"("path": "rows.csv")");
    source("data.tfrecord",
           R"("path": "rows.tfrecord", "features": [{"name": "x", "dtype": "float32", "shape": [2]}])");
    source("data.sql", R"("path": "rows.db", "query": "select a, b from samples")");
    const std::string eachFile =
        fmt::format(R"("body": {{"args": ["p"], "nodes": [{}], "outputs": ["t"]}})", stage("t", "data.csv", "p"));
    recipes.push_back({"data.files", consumed(R"({"id": "paths", "op": "data.files", "pattern": "*.csv"}, )" +
                                              stage("s", "data.flat_map", "paths", eachFile))});
}

void addStreamStages(std::vector<Recipe>& recipes) {
    const std::string lines = stage("lines", "data.slices", "x") + ", ";
    const auto add = [&](std::string_view op, std::string_view keys, std::string_view note = {}) {
        recipes.push_back({op, consumed(lines + stage("s", op, "lines", keys)), {Float32}, note});
    };
    const std::string arithmetic = R"("body": )" + body(R"("e")", "e - mean(e)");
    const std::string twoLines = fmt::format(R"("body": {{"args": ["e"], "nodes": [{}, {}], "outputs": ["t"]}})",
                                             formula("y[:2] + e"), stage("t", "data.slices", "z"));
    add("data.map", arithmetic);
    add("data.map", arithmetic + R"(, "parallel": 3)", "parallel");
    add("data.filter", R"("body": )" + body(R"("e")", "sum(e) > sum(xs[0][0]) - 1"));
    add("data.flat_map", twoLines);
    add("data.interleave", twoLines + R"(, "cycle": 3, "parallel": 2)");
    add("data.batch", R"("size": 5, "drop_remainder": true)");
    add("data.unbatch", "");
    add("data.window", R"("size": 3, "shift": 2)");
    add("data.shuffle", R"("buffer": 8)");
    add("data.take", R"("count": 5)");
    add("data.skip", R"("count": 30)");
    add("data.repeat", R"("count": 2)");
    add("data.prefetch", R"("buffer": 2)");
    add("data.prefetch", R"("buffer": 2, "device": "gpu")", "staged");
    const std::string sum = R"("inputs": ["lines", 0.0], "body": )" + body(R"("c", "e")", "c / 2 + sum(e)");
    const std::string sweep = R"("spec": "x[i, :], y[j, :] -> d[i, j]", "body": )" + body("", "sum(x * y)");
    const std::string zip = R"("spec": "x[i, :], y[i, :] -> d[i]", "body": )" + body("", "x * y");
    recipes.insert(recipes.end(),
                   {{"data.cache", consumed(lines + stage("kept", "data.cache", "lines") + ", " +
                                            stage("s", "data.repeat", "kept", R"("count": 2)"))},
                    {"data.collect", consumed(stage("s", "data.slices", "x")), {Int64, Bool}},
                    {"data.reduce", lines + control("data.reduce", sum)},
                    {"mapspec", control("mapspec", sweep), {Float32}, "product", "[2, 7, 29]"},
                    {"mapspec",
                     control("mapspec", zip + R"(, "executor": "threads", "chunk": 5, "storage": "disk")"),
                     {Float32},
                     "threads, disk"}});
}

/// At the second point of each axis of its sweep, as the first is often a single element.
SelfCheck checkOf(const Example& example) {
    SelfCheck check{example.key, "example", example.workload};
    for (const SweepAxis& axis : check.workload.sweep) {
        for (auto& [name, value] : check.workload.params) {
            if (name == axis.param) {
                value = axis.values[std::min<std::size_t>(1, axis.values.size() - 1)];
            }
        }
    }
    return check;
}

} // namespace

std::vector<SelfCheck> selfChecks() {
    std::vector<Recipe> recipes;
    for (const auto add :
         {addPointwise, addSources, addReductions, addTensorOps, addControl, addStreamSources, addStreamStages}) {
        add(recipes);
    }
    const std::shared_ptr<const TemporaryFolder> files = writeSampleFiles();
    std::vector<SelfCheck> checks;
    for (const Recipe& recipe : recipes) {
        for (const DType dtype : recipe.dtypes) {
            checks.push_back({std::string(recipe.subject),
                              fmt::format("{}{}{}", dtypeName(dtype), recipe.note.empty() ? "" : ", ", recipe.note),
                              workloadOf(recipe, dtype), files});
            checks.back().workload.folder = files->path();
        }
    }
    std::ranges::transform(builtInExamples(), std::back_inserter(checks), checkOf);
    return checks;
}

std::vector<SelfCheck> selfChecksOf(const std::vector<std::string>& subjects) {
    std::vector<SelfCheck> checks = selfChecks();
    std::vector<std::string_view> known(checks.size());
    std::ranges::transform(checks, known.begin(), &SelfCheck::subject);
    for (const std::string& subject : subjects) {
        if (std::ranges::count(known, subject) == 0) {
            throw InputError(
                fmt::format("the self-test has no op or example '{}'{}", subject, didYouMean(subject, known)));
        }
    }
    std::erase_if(checks, [&](const SelfCheck& check) { return std::ranges::count(subjects, check.subject) == 0; });
    return checks;
}

} // namespace opscope
