#include "kernels/ops/op_table.h"

#include "kernels/host/host_ops.h"
#include "kernels/ops/pipeline_ops.h"
#include "kernels/ops/shape_rules.h"

#include <algorithm>

namespace opscope {
namespace {

using enum AttributeType;
using Table = std::vector<OpDef>;

constexpr std::array<std::string_view, 2> kPaddings{"valid", "same"};

constexpr InputSpec kAnyX{"x"};
constexpr InputSpec kNumericX{"x", DTypeClass::Numeric};
constexpr InputSpec kFloatX{"x", DTypeClass::Float};

constexpr InputSpec ownDType(std::string_view name, DTypeClass accepted = DTypeClass::Any) {
    return {name, accepted, false};
}

constexpr AttributeSpec kShape{"shape", IntegerList, "The size of each axis.", "", "[16, 16]"};
constexpr AttributeSpec kFloat32{"dtype", Word, "The type of the elements.", "float32", "", kDTypeNames};
constexpr AttributeSpec kLastAxis{"axis", Integer, "The axis to work along.", "-1"};
constexpr AttributeSpec kMicroseconds{"us", Number, "How long, in microseconds.", "", "100"};

struct PointwiseRow {
    OpCode code;
    std::string_view name;
    int arity;
    DTypeClass accepted;
    bool givesBool;
    int cost;
    std::string_view summary;
    Formula formula;
};

enum ResultDType : bool { Same = false, Bool = true };

constexpr std::array kPointwiseRows{
#define POINTWISE(Code, name, arity, accepted, result, cost, summary, floats, integers, fault, message, ...)           \
    PointwiseRow{OpCode::Code, name, arity,   DTypeClass::accepted,                                                    \
                 result,       cost, summary, {#floats, #integers, #fault, message}},
#include "kernels/ops/pointwise.def"
#undef POINTWISE
};

void addPointwise(Table& table) {
    for (const PointwiseRow& row : kPointwiseRows) {
        const std::string_view numeric = row.arity == 1 ? "Functions" : "Arithmetic";
        table.push_back({.code = row.code,
                         .name = row.name,
                         .kind = OpKind::Pointwise,
                         .category = row.givesBool ? "Logic" : numeric,
                         .summary = row.summary,
                         .inputs = row.arity == 1 ? std::vector<InputSpec>{{"x", row.accepted}}
                                                  : std::vector<InputSpec>{{"a", row.accepted}, {"b", row.accepted}},
                         .infer = rules::pointwise,
                         .prepareOnHost = host::preparePointwise,
                         .formula = row.formula,
                         .givesBool = row.givesBool,
                         .cost = row.cost});
    }
    table.push_back({.code = OpCode::Where,
                     .name = "where",
                     .kind = OpKind::Pointwise,
                     .category = "Logic",
                     .summary = "a where the test is true, else b. All three are always evaluated.",
                     .inputs = {ownDType("test", DTypeClass::Bool), {"a"}, {"b"}},
                     .infer = rules::where,
                     .prepareOnHost = host::prepareWhere,
                     .formula = {"a ? b : c", "a ? b : c"}});
    table.push_back({.code = OpCode::Cast,
                     .name = "cast",
                     .kind = OpKind::Pointwise,
                     .category = "Functions",
                     .summary = "x in another dtype. A float truncates and saturates as an integer, and NaN gives 0.",
                     .inputs = {kAnyX},
                     .attributes = {{"dtype", Word, "The dtype to convert to.", "", "\"float32\"", kDTypeNames}},
                     .infer = rules::cast,
                     .prepareOnHost = host::prepareCast});
}

void addSources(Table& table) {
    table.push_back(
        {.code = OpCode::Const,
         .name = "const",
         .kind = OpKind::Constant,
         .category = "Sources",
         .summary = "A tensor that is written out.",
         .attributes = {{"value", Values, "A number, a boolean or nested lists of them.", "", "[1.0, 2.0, 3.0]"},
                        {"dtype", Word, "The type of the elements.", "by the values", "", kDTypeNames}}});
    table.push_back({.code = OpCode::Fill,
                     .name = "fill",
                     .kind = OpKind::Source,
                     .category = "Sources",
                     .summary = "A tensor with one value everywhere.",
                     .attributes = {kShape, {"value", Number, "The value of every element.", "", "1"}, kFloat32},
                     .infer = rules::source,
                     .prepareOnHost = host::prepareFill});
    table.push_back({.code = OpCode::Uniform,
                     .name = "uniform",
                     .kind = OpKind::Source,
                     .category = "Sources",
                     .summary = "Random floats from 0 up to 1, the same for one seed.",
                     .attributes = {kShape, {"seed", Integer, "Where the SplitMix64 generator starts.", "0"}, kFloat32},
                     .infer = rules::source,
                     .prepareOnHost = host::prepareUniform});
}

void addReductions(Table& table) {
    const auto reduction = [&](OpCode code, std::string_view name, InputSpec input, std::string_view summary) {
        table.push_back({.code = code,
                         .name = name,
                         .kind = OpKind::Reduction,
                         .category = "Reductions",
                         .summary = summary,
                         .inputs = {input},
                         .attributes = {{"axis", Integer, "The axis to reduce.", "all axes"},
                                        {"keepdims", Flag, "Keep what is reduced as axes of size 1.", "false"}},
                         .infer = rules::reduce,
                         .prepareOnHost = host::prepareReduce});
    };
    reduction(OpCode::Sum, "sum", kNumericX, "The sum, as accurate as pairwise summation.");
    reduction(OpCode::Mean, "mean", kFloatX, "The mean. That of nothing is NaN.");
    reduction(OpCode::Std, "std", kFloatX, "The standard deviation with divisor N, in two passes.");
    reduction(OpCode::Min, "min", kAnyX, "The smallest element. NaN spreads; that of nothing is an error.");
    reduction(OpCode::Max, "max", kAnyX, "The largest element. NaN spreads; that of nothing is an error.");

    const auto alongAxis = [&](OpCode code, std::string_view name, OpKind kind, InputSpec input,
                               HostKernel (*prepare)(const OpCall&), std::string_view summary) {
        table.push_back({.code = code,
                         .name = name,
                         .kind = kind,
                         .category = "Reductions",
                         .summary = summary,
                         .inputs = {input},
                         .attributes = {kLastAxis},
                         .infer = kind == OpKind::ArgReduction ? rules::argReduce : rules::alongAxis,
                         .prepareOnHost = prepare});
    };
    alongAxis(OpCode::ArgMin, "argmin", OpKind::ArgReduction, kAnyX, host::prepareArgReduce,
              "The int32 index of the first smallest element. NaN wins.");
    alongAxis(OpCode::ArgMax, "argmax", OpKind::ArgReduction, kAnyX, host::prepareArgReduce,
              "The int32 index of the first largest element. NaN wins.");
    alongAxis(OpCode::CumSum, "cumsum", OpKind::AlongAxis, kNumericX, host::prepareCumSum, "The running sum.");
    alongAxis(OpCode::Sort, "sort", OpKind::AlongAxis, kAnyX, host::prepareSort, "Ascending order, with NaN last.");
}

void addLinearAlgebra(Table& table) {
    table.push_back({.code = OpCode::MatMul,
                     .name = "matmul",
                     .kind = OpKind::MatMul,
                     .category = "Linear algebra",
                     .summary = "a @ b, by NumPy's rules for ranks 1 and up.",
                     .inputs = {{"a", DTypeClass::Float}, {"b", DTypeClass::Float}},
                     .infer = rules::matmul,
                     .prepareOnHost = host::prepareMatMul});
    table.push_back({.code = OpCode::Conv2d,
                     .name = "conv2d",
                     .kind = OpKind::Convolution,
                     .category = "Linear algebra",
                     .summary = "TensorFlow's convolution of x [H, W, C] or [N, H, W, C] with w [h, w, C, F].",
                     .inputs = {kFloatX, {"w", DTypeClass::Float}},
                     .attributes = {{"stride", Integer, "The step between windows.", "1"},
                                    {"padding", Word, "Whether to pad the image with zeros.", "valid", "", kPaddings}},
                     .infer = rules::conv2d,
                     .prepareOnHost = host::prepareConv2d});
}

void addShapeOps(Table& table) {
    table.push_back({.code = OpCode::Reshape,
                     .name = "reshape",
                     .kind = OpKind::View,
                     .category = "Shapes",
                     .summary = "The same elements in another shape.",
                     .inputs = {kAnyX},
                     .attributes = {{"shape", IntegerList, "The new sizes; one may be -1.", "", "[-1]"}},
                     .infer = rules::reshape});
    table.push_back({.code = OpCode::Transpose,
                     .name = "transpose",
                     .kind = OpKind::Transpose,
                     .category = "Shapes",
                     .summary = "x with its axes in another order.",
                     .inputs = {kAnyX},
                     .attributes = {{"axes", IntegerList, "The axis of x for each axis of the result.", "reversed"}},
                     .infer = rules::transpose,
                     .prepareOnHost = host::prepareTranspose});
    table.push_back({.code = OpCode::Concat,
                     .name = "concat",
                     .kind = OpKind::Concat,
                     .category = "Shapes",
                     .summary = "Two or more tensors, joined along an axis.",
                     .inputs = {{"a"}, {"b"}},
                     .isVariadic = true,
                     .attributes = {{"axis", Integer, "The axis to join along.", "0"}},
                     .infer = rules::concat,
                     .prepareOnHost = host::prepareConcat});
    table.push_back({.code = OpCode::Arange,
                     .name = "arange",
                     .kind = OpKind::Range,
                     .category = "Shapes",
                     .summary = "0 to n - 1, in the dtype of n.",
                     .inputs = {{"n", DTypeClass::Numeric}},
                     .infer = rules::arange,
                     .prepareOnHost = host::prepareArange});
    table.push_back({.code = OpCode::Len,
                     .name = "len",
                     .kind = OpKind::Length,
                     .category = "Shapes",
                     .summary = "The size of axis 0, as int32.",
                     .inputs = {kAnyX},
                     .infer = rules::length,
                     .prepareOnHost = host::prepareLen});
}

void addIndexing(Table& table) {
    table.push_back({.code = OpCode::Gather,
                     .name = "gather",
                     .kind = OpKind::Gather,
                     .category = "Indexing",
                     .summary = "x[i], for an integer tensor i of any rank.",
                     .inputs = {kAnyX, ownDType("i", DTypeClass::Integer)},
                     .infer = rules::gather,
                     .prepareOnHost = host::prepareGather});
    table.push_back({.code = OpCode::Slice,
                     .name = "slice",
                     .kind = OpKind::Selection,
                     .category = "Indexing",
                     .summary = "x[start:stop], clamped as in Python.",
                     .inputs = {kAnyX, ownDType("start", DTypeClass::Integer), ownDType("stop", DTypeClass::Integer)},
                     .infer = rules::slice,
                     .prepareOnHost = host::prepareSlice});
    table.push_back({.code = OpCode::Update,
                     .name = "update",
                     .kind = OpKind::Update,
                     .category = "Indexing",
                     .summary = "x with x[i] replaced by v, which is broadcast. i is a scalar.",
                     .inputs = {kAnyX, ownDType("i", DTypeClass::Integer), {"v"}},
                     .infer = rules::update,
                     .prepareOnHost = host::prepareUpdate});
    table.push_back({.code = OpCode::Mask,
                     .name = "mask",
                     .kind = OpKind::Selection,
                     .category = "Indexing",
                     .summary = "The rows of x where the vector keep is true.",
                     .inputs = {kAnyX, ownDType("keep", DTypeClass::Bool)},
                     .infer = rules::mask,
                     .prepareOnHost = host::prepareMask});
}

void addDelays(Table& table) {
    table.push_back({.code = OpCode::Spin,
                     .name = "spin",
                     .kind = OpKind::Delay,
                     .category = "Delays",
                     .summary = "x itself, after computing for a while on the host.",
                     .inputs = {kAnyX},
                     .attributes = {kMicroseconds},
                     .infer = rules::unchanged,
                     .prepareOnHost = host::prepareSpin});
    table.push_back({.code = OpCode::Sleep,
                     .name = "sleep",
                     .kind = OpKind::Delay,
                     .category = "Delays",
                     .summary = "x itself, after waiting for a while on the host.",
                     .inputs = {kAnyX},
                     .attributes = {kMicroseconds},
                     .infer = rules::unchanged,
                     .prepareOnHost = host::prepareSleep});
}

void addControl(Table& table) {
    table.push_back({.code = OpCode::Expr,
                     .name = "expr",
                     .kind = OpKind::Expression,
                     .category = "Formulas",
                     .summary = "A formula over other names. It expands to ops, each timed on its own.",
                     .attributes = {{"text", Expression, "The formula, in Python's syntax.", "", "\"0.0\""}}});

    const auto control = [&](OpCode code, std::string_view name, std::string_view input, int fewestInputs,
                             std::string_view summary, std::vector<AttributeSpec> attributes) {
        table.push_back({.code = code,
                         .name = name,
                         .kind = OpKind::Control,
                         .category = "Control",
                         .summary = summary,
                         .inputs = {ownDType(input)},
                         .isVariadic = true,
                         .fewestInputs = fewestInputs,
                         .attributes = std::move(attributes),
                         .bodies = {"body"}});
    };
    constexpr AttributeSpec kUnroll{"unroll", Integer, "How many steps go in one trip round the loop.", "1"};
    control(OpCode::Map, "map", "rows", 1, "Runs the body on each slice along axis 0, and stacks each output.",
            {{"parallel", Integer, "How many threads take slices, or chunks of them.", "1"},
             {"chunk", Integer, "The most slices that are vectorized at once.", "all"}});
    control(OpCode::While, "while", "initial", 0, "Replaces the values by the body's outputs while the test holds.",
            {{"test", Expression, "A formula over the body's args that gives a scalar bool.", "", "\"i < 10\""},
             {"max_steps", Integer, "More steps than this fail the run.", "1000000000"},
             kUnroll});
    control(OpCode::Scan, "scan", "value", 1,
            "Carries values over the slices of tensors, and stacks the body's further outputs.",
            {{"carry", Integer, "How many of the inputs are carried values; the rest are sliced.", "1"}, kUnroll});
    table.push_back({.code = OpCode::Cond,
                     .name = "cond",
                     .kind = OpKind::Control,
                     .category = "Control",
                     .summary = "Runs one of two bodies, and gives its outputs.",
                     .inputs = {ownDType("test", DTypeClass::Bool)},
                     .bodies = {"then", "else"}});
    control(OpCode::Call, "call", "value", 0, "Runs the body once: a named function, and a group on the canvas.", {});
    control(OpCode::HostCall, "host_call", "value", 0,
            "Runs the body op by op on the host, closed to every optimisation, as tf.py_function does.",
            {{"lock", Flag, "Run one at a time, as under Python's interpreter lock.", "false"}});
}

void addInternal(Table& table) {
    const auto view = [&](OpCode code, std::string_view name, rules::Rule* rule) {
        table.push_back({.code = code, .name = name, .kind = OpKind::View, .infer = rule});
    };
    view(OpCode::InsertAxes, "insert_axes", rules::insertAxes);
    view(OpCode::MergeBatch, "merge_axes", rules::mergeBatch);
    view(OpCode::SplitBatch, "split_axis", rules::splitBatch);
    view(OpCode::BatchShape, "batch_shape", rules::batchShape);
    view(OpCode::Dense, "check_dense", rules::unchanged);
    table.push_back({.code = OpCode::Expand,
                     .name = "broadcast",
                     .kind = OpKind::Internal,
                     .infer = rules::expand,
                     .prepareOnHost = host::prepareExpand});
    for (const auto& [code, name] :
         {std::pair{OpCode::Unstack, "unstack"}, std::pair{OpCode::Stack, "stack"},
          std::pair{OpCode::BatchedMap, "map"}, std::pair{OpCode::BatchedWhile, "while"},
          std::pair{OpCode::BatchedCond, "cond"}, std::pair{OpCode::Fused, "fused"}, std::pair{OpCode::Copy, "copy"}}) {
        table.push_back({.code = code, .name = name, .kind = OpKind::Internal});
    }
}

Table buildTable() {
    Table table;
    for (const auto add : {addPointwise, addSources, addReductions, addLinearAlgebra, addShapeOps, addIndexing,
                           addDelays, addControl, addPipelineOps, addInternal}) {
        add(table);
    }
    Table byCode(table.size());
    for (OpDef& op : table) {
        byCode.at(static_cast<std::size_t>(op.code)) = std::move(op);
    }
    return byCode;
}

} // namespace

std::span<const OpDef> opTable() {
    static const Table table = buildTable();
    return table;
}

const OpDef& opDef(OpCode code) {
    return opTable()[static_cast<std::size_t>(code)];
}

const OpDef* findOp(std::string_view name) {
    const std::span<const OpDef> table = opTable();
    const auto found = std::ranges::find_if(table, [&](const OpDef& op) { return op.isDrawable() && op.name == name; });
    return found == table.end() ? nullptr : &*found;
}

const AttributeSpec* OpDef::findAttribute(std::string_view key) const {
    const auto found = std::ranges::find(attributes, key, &AttributeSpec::name);
    return found == attributes.end() ? nullptr : &*found;
}

} // namespace opscope
