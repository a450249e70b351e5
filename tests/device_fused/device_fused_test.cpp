#include "tests/device_fused/comparison.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace opscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

using Formulas = std::vector<std::string_view>;

class EverySpread : public DeviceFused, public testing::WithParamInterface<Setting> {};

/// Each of `formulas` is `name = text`. They see the vector `v` of `w` floats from 0 to 1 and the step `i` of a
/// scan in a map, so all go into one kernel. Those whose name starts with `out` are compared.
void expectFormulasAsOnHost(const Setting& setting, const Formulas& formulas) {
    std::string nodes;
    std::string results;
    std::vector<std::string> stacked;
    std::vector<std::string> outputs;
    for (const std::string_view formula : formulas) {
        const std::size_t equals = formula.find(" = ");
        const std::string_view name = formula.substr(0, equals);
        nodes += fmt::format(R"(, {{"id": "{}", "op": "expr", "text": "{}"}})", name, formula.substr(equals + 3));
        if (name.starts_with("out")) {
            results += fmt::format(R"(, "{}")", name);
            outputs.push_back(fmt::format(R"("y.{}")", outputs.size()));
            stacked.push_back(fmt::format(R"("s.{}")", outputs.size()));
        }
    }
    const std::string workload = fmt::format(
        R"({{"id": "x", "op": "uniform", "shape": [131, 2, "w"], "seed": 1}},
               {{"id": "m", "op": "uniform", "shape": ["w", 3], "seed": 2}},
               {{"id": "y", "op": "map", "inputs": ["x"], "body": {{"args": ["row"], "nodes": [
                 {{"id": "s", "op": "scan", "inputs": [0, "row"], "body": {{"args": ["i", "v"],
                   "nodes": [{{"id": "next", "op": "expr", "text": "i + 1"}}{}], "outputs": ["next"{}]}}}}],
                 "outputs": [{}]}}}})",
        nodes, results, fmt::join(stacked, ", "));
    EXPECT_THAT(expectAsOnHost(setting, workload, fmt::format("{}", fmt::join(outputs, ", "))), SizeIs(1));
}

INSTANTIATE_TEST_SUITE_P(, EverySpread,
                         testing::Values(kRunsOfRows, kThreadPerRow, kBlockInSharedMemory, kBlockInScratch),
                         [](const auto& each) { return each.param.name; });

TEST_F(DeviceFused, ComputesElementwiseOps) {
    const Formulas formulas{
        "c = v * 8 - 4",
        "d = cast(c, dtype=float64)",
        "k = cast(c * 4, dtype=int32)",
        "big = cast(k, dtype=int64) * 4611686018427387905",
        "out0 = sqrt(abs(c)) + exp(-v) * log(v + 1) - sin(c) / (cos(c) + 2) + tanh(c) + sigmoid(c) + v ** 1.5",
        "out1 = floor(c) + relu(c) + c // 0.75 + c % -0.75 + minimum(c, v) + maximum(sqrt(c), v)",
        "out2 = exp(d) + d / 3.1 + d % 0.3",
        "out3 = (c < 1 and c >= -1) or not (k != 3) or (k == -2 and v <= 0.5) or c > 3",
        "out4 = k // 3 + k % -5 + k ** 11 + abs(k) + where(k > 0, minimum(k, 7), maximum(relu(k), -k))",
        "out5 = cast(k + 2147483640 > k, dtype=int32) + cast(abs(k * 1073741824) < 0, dtype=int32) * 2",
        "out6 = big + (big - 9223372036854775807) // -1 - big ** 3",
        "out7 = cast(c * 1e9, dtype=int32) + cast(cast(sqrt(c), dtype=bool), dtype=int32)",
        "out8 = cast(log(d) * 1e30, dtype=int64)",
    };
    expectFormulasAsOnHost(kThreadPerRow, formulas);
}

TEST_P(EverySpread, ComputesReductions) {
    const Formulas formulas{
        "k = cast(v * 5, dtype=int32)",
        "holed = where(v > 0.99, sqrt(-v), v)",
        "out0 = (v - mean(v)) / (std(v) + 1)",
        "out1 = sum(k * 1000000007)",
        "out2 = max(holed)",
        "out3 = min(cast(k, dtype=int64) - 9)",
        "out4 = argmax(k)",
        "out5 = argmin(holed)",
        "out6 = sum(cast(v, dtype=float64), keepdims=true)",
    };
    expectFormulasAsOnHost(GetParam(), formulas);
}

TEST_P(EverySpread, ReducesAlongAxesAndMultiplies) {
    const Formulas formulas{
        "grid = reshape(v, shape=[w, 1]) * m", "out0 = sum(grid, axis=0)", "out1 = std(grid, axis=1, keepdims=true)",
        "out2 = argmax(grid, axis=1)",         "out3 = mean(grid)",        "out4 = v @ v",
        "out5 = transpose(grid) @ m",          "out6 = grid @ m[i]",
    };
    expectFormulasAsOnHost(GetParam(), formulas);
}

TEST_P(EverySpread, MovesElements) {
    const Formulas formulas{
        "twice = v * 2",
        "at = cast(v * 11, dtype=int32) - 6",
        "out0 = concat(twice[1:], twice[:-4], cast(arange(3), dtype=float32))",
        "out1 = twice[at] + twice[i - 1]",
        "out2 = update(update(twice, i, twice[3]), -1, cast(len(v), dtype=float32))",
        "out3 = transpose(concat(m, reshape(twice, shape=[w, 1]), axis=1))",
        "out4 = update(m, at[0], twice[2])",
        "out5 = twice[2:2]",
    };
    expectFormulasAsOnHost(GetParam(), formulas);
}

TEST_P(EverySpread, RunsNestedControlFlow) {
    // Each step reads what other threads wrote in the one before, and the rows take different paths.
    const char* nodes = R"json(
        {"id": "x", "op": "uniform", "shape": [131, "w"], "seed": 3},
        {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "nodes": [
          {"id": "start", "op": "expr", "text": "cast(row * 10, dtype=int32)"},
          {"id": "l", "op": "while", "inputs": ["start", "start", 0], "test": "n < start[0] and a[1] != 7", "body": {
            "args": ["a", "b", "n"], "nodes": [
              {"id": "isOdd", "op": "expr", "text": "sum(a) % 2 == 1"},
              {"id": "c", "op": "cond", "inputs": ["isOdd"],
               "then": {"nodes": [{"id": "t", "op": "expr", "text": "concat(a[1:], a[:1]) + b[-1]"}], "outputs": ["t"]},
               "else": {"nodes": [
                 {"id": "few", "op": "expr", "text": "b[:3]"},
                 {"id": "s", "op": "scan", "inputs": ["a", "few"], "unroll": 2, "body": {"args": ["u", "e"],
                  "nodes": [{"id": "put", "op": "expr", "text": "update(u, e % 5, u[0] + e)"}], "outputs": ["put"]}}],
                 "outputs": ["s"]}},
              {"id": "more", "op": "expr", "text": "n + 1"}],
            "outputs": ["c", "a", "more"]}}],
          "outputs": ["l.0", "l.1", "l.2"]}})json";
    EXPECT_THAT(expectAsOnHost(GetParam(), nodes, R"("y.0", "y.1", "y.2")"), SizeIs(1));
}

TEST_P(EverySpread, RunsAWholeLoopInOneKernel) {
    // It takes enough steps to look for other kernels' faults on the way.
    const char* nodes = R"json(
        {"id": "x", "op": "uniform", "shape": ["w"], "seed": 4},
        {"id": "y", "op": "while", "inputs": ["x", 0], "test": "min(v) < 5000", "body": {"args": ["v", "n"], "nodes": [
          {"id": "up", "op": "map", "inputs": ["x"], "body": {"args": ["e"],
           "nodes": [{"id": "z", "op": "expr", "text": "floor(e * 2) + 1"}], "outputs": ["z"]}},
          {"id": "moved", "op": "expr", "text": "v + up"},
          {"id": "more", "op": "expr", "text": "n + 1"}], "outputs": ["moved", "more"]}})json";
    const std::vector<SeenLaunch> launches = expectAsOnHost(GetParam(), nodes, R"("y.0", "y.1")");
    ASSERT_THAT(launches, SizeIs(1));
    EXPECT_EQ(launches[0].blocks, 1);
}

/// `y` fails at the last element of its first row, in the way that `mode` picks. Each other row would take 10^18 steps.
std::string faultyNodes(int mode) {
    return fmt::format(R"json(
        {{"id": "mode", "op": "const", "value": [{}]}},
        {{"id": "rows", "op": "expr", "text": "arange(131)"}},
        {{"id": "y", "op": "map", "inputs": ["rows"], "body": {{"args": ["r"], "nodes": [
          {{"id": "bad", "op": "expr", "text": "cast(arange(w) == w - 1 and r == 0, dtype=int32) * mode[0]"}},
          {{"id": "divide", "op": "expr", "text": "r // (bad - 1)"}},
          {{"id": "pick", "op": "expr", "text": "divide[where(bad == 2, 2000000000, 0)]"}},
          {{"id": "short", "op": "while", "inputs": [0], "test": "n < 2 or bad[-1] == 3", "max_steps": 9, "body": {{
            "args": ["n"], "nodes": [{{"id": "more", "op": "expr", "text": "n + 1"}}], "outputs": ["more"]}}}},
          {{"id": "put", "op": "expr", "text": "update(pick, where(bad[-1] == 4, -w - 1, short), 1)"}},
          {{"id": "long", "op": "while", "inputs": ["put"], "test": "r > 0", "max_steps": 1e18, "body": {{
            "args": ["v"], "nodes": [{{"id": "more", "op": "expr", "text": "v * v + 1"}}], "outputs": ["more"]}}}}],
          "outputs": ["long"]}}}})json",
                       mode);
}

TEST_P(EverySpread, StopsAtTheFirstFaultAndNamesItsNode) {
    const auto fault = [](int mode) { return faultOf(GetParam(), faultyNodes(mode), R"("y")"); };
    EXPECT_THAT(fault(1), AllOf(StartsWith("y/divide:"), HasSubstr("division by zero")));
    EXPECT_THAT(fault(2), AllOf(StartsWith("y/pick:"), HasSubstr("out of range")));
    EXPECT_THAT(fault(3), AllOf(StartsWith("y/short:"), HasSubstr("max_steps")));
    EXPECT_THAT(fault(4), AllOf(StartsWith("y/put:"), HasSubstr("out of range")));
}

TEST_F(DeviceFused, KeepsTheFaultOfAnEarlierKernel) {
    const char* nodes = R"json(
        {"id": "x", "op": "uniform", "shape": ["w"], "seed": 8},
        {"id": "first", "op": "expr", "text": "7 // cast(x, dtype=int32)"},
        {"id": "endless", "op": "while", "inputs": ["first"], "test": "v[0] == v[0]", "max_steps": 1e18, "body": {
          "args": ["v"], "nodes": [{"id": "more", "op": "expr", "text": "v * v + 1"}], "outputs": ["more"]}},
        {"id": "last", "op": "expr", "text": "endless ** (cast(x, dtype=int32) - 1)"})json";
    EXPECT_THAT(faultOf(kBlockInScratch, nodes, R"("last")"), StartsWith("first:"));
}

constexpr const char* kNormalize = R"json(
    {"id": "x", "op": "uniform", "shape": [5, "w"], "seed": 5},
    {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"],
     "nodes": [{"id": "z", "op": "expr", "text": "(row - mean(row)) / (std(row) + 1e-6)"}], "outputs": ["z"]}})json";

TEST_F(DeviceFused, ChoosesTheSpreadFromTheSizesAndKeepsOneSourceForEach) {
    const auto launchAt = [](int width, bool givesBlockPerRow) {
        return expectAsOnHost({"", kAsGpuWithoutFloat64, width, true, givesBlockPerRow}, kNormalize, R"("y")").at(0);
    };
    EXPECT_EQ(launchAt(3, false).source, launchAt(48, false).source);
    // At the last, each thread adds up its share pairwise.
    EXPECT_EQ(launchAt(49, true).source, launchAt(100003, true).source);
    EXPECT_THAT(launchAt(49, true).source->text, testing::Not(HasSubstr("f64")));
}

TEST_F(DeviceFused, StartsFewerBlocksWhereScratchWouldBeLarge) {
    const char* nodes = R"json(
        {"id": "x", "op": "uniform", "shape": [2, "w"], "seed": 6},
        {"id": "y", "op": "expr", "text": "std(x * x, axis=1)"})json";
    EXPECT_EQ(expectAsOnHost({"", kAsGpu, 100, true, true}, nodes, R"("y")").at(0).blocks, 2);
    EXPECT_EQ(expectAsOnHost({"", kAsGpu, 9000000, true, true}, nodes, R"("y")").at(0).blocks, 1);
}

TEST_F(DeviceFused, GivesEachElementOfAChainAThreadAndLaunchesNothingForNone) {
    const char* nodes = R"json(
        {"id": "x", "op": "uniform", "shape": [7, "w"], "seed": 7},
        {"id": "y", "op": "expr", "text": "tanh(x * 2 + 1)"})json";
    EXPECT_THAT(expectAsOnHost({"", kAsGpu, 500, true, false}, nodes, R"("y")"), SizeIs(1));
    EXPECT_THAT(expectAsOnHost({"", kAsGpu, 0, true, false}, nodes, R"("y")"), IsEmpty());
}

} // namespace
} // namespace opscope::test
