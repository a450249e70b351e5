#pragma once

#include "tests/engine/prepared.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

namespace opscope::test {

inline constexpr int kPrefetchedRows = 12;
inline constexpr int kPrefetchedParts = 2;

/// Pairs of rows are made on the host, prefetched to the run's device by the node `p`, and summed there.
inline Workload prefetchingWorkload() {
    return workloadOf(fmt::format(R"json(
        {{"id": "a", "op": "uniform", "shape": [{0}, 33], "seed": 1, "device": "cpu"}},
        {{"id": "b", "op": "uniform", "shape": [{0}, 33], "seed": 2, "device": "cpu"}},
        {{"id": "zero", "op": "fill", "shape": [33], "value": 0}},
        {{"id": "s", "op": "data.slices", "inputs": ["a", "b"], "device": "cpu"}},
        {{"id": "p", "op": "data.prefetch", "inputs": ["s"], "buffer": 2, "device": "gpu"}},
        {{"id": "y", "op": "data.reduce", "inputs": ["p", "zero"], "body": {{"args": ["total", "u", "v"],
          "nodes": [{{"id": "z", "op": "expr", "text": "total * 0.5 + u * v"}}], "outputs": ["z"]}}}})json",
                                  kPrefetchedRows));
}

/// Each part of each element is uploaded once, by the producer, and the device times each of those copies.
inline void expectPrefetchedOnce(Prepared& prepared) {
    const std::vector<double> onHost = Prepared(prefetchingWorkload(), {}).values();
    EXPECT_THAT(prepared.values(), testing::Pointwise(testing::DoubleNear(1e-5), onHost));
    const CallTrace trace = prepared.executable().traceCall(100'000);
    std::int64_t copies = 0;
    std::int64_t bytes = 0;
    for (const OpTotal& row : trace.ops) {
        if (row.kind == SpanKind::Transfer && row.calls > 0) {
            EXPECT_EQ(row.node, "p") << row.op;
            copies += row.calls;
            bytes += row.bytes;
        }
    }
    EXPECT_EQ(copies, kPrefetchedRows * kPrefetchedParts);
    EXPECT_EQ(bytes, copies * 33 * 4);
    const auto isStaged = [&](const TraceEvent& event) { return event.lane < 0 && trace.ops[event.op].node == "p"; };
    EXPECT_EQ(std::ranges::count_if(trace.events, isStaged), copies);
}

} // namespace opscope::test
