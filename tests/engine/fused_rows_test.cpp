#include "engine/passes/code_listing.h"
#include "tests/engine/prepared.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

// The layouts in which generated kernels take narrow rows, against the library's kernels.
namespace opscope::test {
namespace {

using testing::NanSensitiveDoubleNear;

MATCHER(isClose, "") {
    const auto [found, wanted] = arg;
    return testing::Value(found,
                          NanSensitiveDoubleNear(wanted, std::isfinite(wanted) ? 1e-4 * (1 + std::abs(wanted)) : 0));
}

/// Whole tiles, parts of one, and enough rows for threads.
void expectAgreement(const std::string& nodes, std::string_view layout) {
    Workload workload = workloadOf(nodes, R"("params": {"n": 1}, "sweep": {"n": [1]})");
    for (const std::int64_t rows : {0, 1, 7, 16, 25, 1003}) {
        workload.params = {{"n", rows}};
        Prepared fused(workload, {.strategy = Strategy::Fused});
        ASSERT_THAT(fused.values(),
                    testing::Pointwise(isClose(), Prepared(workload, {.strategy = Strategy::Vectorized}).values()))
            << rows << " rows of " << nodes;
        if (rows > 1) {
            const auto hasLayout = [&](const CodeListing& code) {
                return code.name.starts_with("kernel") && code.text.find(layout) != std::string::npos;
            };
            EXPECT_TRUE(std::ranges::any_of(fused.executable().code(), hasLayout)) << layout << " in " << nodes;
        }
    }
}

TEST(FusedRows, EveryReductionAgreesAtEveryWidth) {
    for (const int width : {2, 3, 4, 7, 8, 9, 16, 17, 24, 37, 256}) {
        expectAgreement(mapOver(fmt::format(R"(["n", {}])", width),
                                "(row - mean(row)) * std(row) + exp(row - max(row)) / sum(row) - min(row) + "
                                "where(argmax(row) > 1, 1.0, 2.0)"),
                        width < 8 ? "i64 rows" : "foldMax(");
    }
}

TEST(FusedRows, NanAndInfinityStayInTheirRow) {
    for (const char* reduction : {"sum", "min", "max"}) {
        expectAgreement(
            mapOver(R"(["n", 21])", fmt::format("{}(sqrt(row - 0.02) / floor(row + 0.97)) * 2.0", reduction)), "fold");
    }
}

TEST(FusedRows, RowsOfSeveralAxesAndSharedOperandsAgree) {
    const std::string shared = R"({"id": "w", "op": "uniform", "shape": [10], "seed": 5}, )";
    expectAgreement(shared + mapOver(R"(["n", 3, 10])", "sum(row * w, axis=1) - max(row + w)"), "foldSum(");
    expectAgreement(shared + mapOver(R"(["n", 3, 10])", "row - mean(row, axis=0) * w"), "i64 rows");
    expectAgreement(mapOver(R"(["n", 13])", "sum(cast(row * 100.0, dtype='int32')) * 3"), "i64 rows");
}

TEST(FusedRows, PairwiseDistancesAgreeInEveryDimension) {
    for (const auto& [dimensions, layout] :
         {std::pair{2, "columns"}, {3, "columns"}, {7, "columns"}, {12, "foldSum("}}) {
        for (const int points : {19, 203}) {
            expectAgreement(fmt::format(R"json(
                {{"id": "a", "op": "uniform", "shape": ["n", {0}], "seed": 1}},
                {{"id": "b", "op": "uniform", "shape": [{1}, {0}], "seed": 2}},
                {{"id": "y", "op": "map", "inputs": ["a"], "body": {{"args": ["p"], "outputs": ["line"], "nodes": [
                    {{"id": "line", "op": "map", "inputs": ["b"], "body": {{"args": ["q"], "outputs": ["d"], "nodes": [
                        {{"id": "d", "op": "expr", "text": "sqrt(sum((p - q) ** 2))"}}]}}}}]}}}})json",
                                        dimensions, points),
                            layout);
        }
    }
}

TEST(FusedRows, SmallWholePowersKeepTheirSigns) {
    expectAgreement(mapOver(R"(["n", 5])", "(row - 0.5) ** 3 * 8.0 + (row - 2.0) ** 4"), {});
}

} // namespace
} // namespace opscope::test
