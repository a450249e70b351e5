// Faults that random workloads have found, each reduced to what it takes.

#include "engine/workload/workload_file.h"
#include "tests/properties/agreement.h"

#include <gtest/gtest.h>

namespace opscope::test {
namespace {

/// The workload's output is the node y.
void expectAgreement(const std::string& nodes) {
    const Workload workload = parseWorkload(R"({"format": 1, "nodes": [)" + nodes + R"(], "outputs": ["y"]})");
    for (const StrategyInfo& info : strategies()) {
        if (info.appliesOnHost) {
            EXPECT_EQ(findDisagreement(workload, info.strategy).value_or(""), "");
        }
    }
}

TEST(Regression, TheCountersOfALongKernelDoNotHideTheNamesOfTypes) {
    std::string parts = "x";
    for (int part = 0; part < 24; ++part) {
        parts += ", x + 1";
    }
    expectAgreement(R"json(
        {"id": "x", "op": "const", "value": [[1, 2], [3, 4]]},
        {"id": "y", "op": "while", "inputs": [0], "test": "i < 999", "body": {
          "args": ["i"], "outputs": ["next"],
          "nodes": [{"id": "next", "op": "expr", "text": "i + sum(concat()json" +
                    parts + R"json())"}]}})json");
}

} // namespace
} // namespace opscope::test
