#include "engine/analysis/iterations.h"

#include "engine/check/lower.h"
#include "engine/workload/workload_file.h"

#include <gtest/gtest.h>

namespace opscope {
namespace {

std::int64_t countIn(const std::string& node) {
    const Workload workload = parseWorkload(R"({"format": 1, "outputs": ["y"], "nodes": [
        {"id": "x", "op": "uniform", "shape": [3, 5]}, {"id": "v", "op": "uniform", "shape": [7]}, )" +
                                            node + "]}");
    return iterationsOf(*lower(workload, workload.params));
}

constexpr const char* kRowMap = R"({"id": "m", "op": "map", "inputs": ["row"], "body": {"args": ["e"],
    "nodes": [{"id": "t", "op": "tanh", "inputs": ["e"]}], "outputs": ["t"]}})";

TEST(Iterations, AreTheRunsOfAllBodies) {
    EXPECT_EQ(countIn(R"({"id": "y", "op": "tanh", "inputs": ["x"]})"), 0);
    EXPECT_EQ(countIn(R"({"id": "y", "op": "mapspec", "spec": "x[i, :], v[j] -> y[i, j]",
        "body": {"nodes": [{"id": "t", "op": "expr", "text": "x * v"}], "outputs": ["t"]}})"),
              3 * 7);
    EXPECT_EQ(countIn(R"({"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["m"],
        "nodes": [)" + std::string(kRowMap) +
                      "]}}"),
              3 + (3 * 5));
}

} // namespace
} // namespace opscope
