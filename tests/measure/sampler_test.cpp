#include "engine/measure/overhead.h"
#include "engine/measure/sampler.h"
#include "engine/measure/summary.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;

constexpr double kAmpleNs = 10e9;

struct Kernels {
    std::int64_t runs = 0;
    double eachNs = 0;
};

/// What a call is made of, and how the machine treats it.
struct Script {
    std::vector<Kernels> kernels;
    /// Before each kernel.
    double dispatchNs = 0;
    double allocationNs = 0;
    bool isConcurrent = false;
    bool canReplay = true;
    /// What the probes' calibration misses, and so wrongly moves from each kernel to the gap before it.
    double probeErrorNs = 0;
    /// Multiplies the time of a call with empty kernels.
    double emptyFactor = 1;
    /// The machine stalls for a millisecond in every so many batches or traces.
    int stallPeriod = 0;
};

class ScriptedSubject final : public Subject {
public:
    explicit ScriptedSubject(Script script) : m_script(std::move(script)) {
        for (const Kernels& kernels : m_script.kernels) {
            m_runs += kernels.runs;
            m_workNs += static_cast<double>(kernels.runs) * kernels.eachNs;
        }
        m_overheadNs = (static_cast<double>(m_runs) * m_script.dispatchNs) + m_script.allocationNs;
    }

    double callNs() const { return m_workNs + m_overheadNs; }
    double elapsedNs() const { return m_nowNs; }

    void call(std::int64_t times) override {
        m_nowNs += (static_cast<double>(times) * callNs()) + stallNs();
        m_pageFaults += 3 * times;
    }
    void callWithEmptyKernels(std::int64_t times) override {
        EXPECT_TRUE(m_hasBranches);
        m_nowNs += (static_cast<double>(times) * m_overheadNs * m_script.emptyFactor) + stallNs();
    }
    bool recordBranches() override {
        m_nowNs += callNs();
        m_hasBranches = m_script.canReplay && !m_script.isConcurrent;
        return m_hasBranches;
    }
    CallTrace traceCall() override {
        const auto runs = static_cast<double>(m_runs);
        const double coldNs = std::exchange(m_hasTraced, true) || callNs() > 1e6 ? 0 : 5000;
        CallTrace trace{.probeNs = 40 * runs,
                        .kernelBusyNs = m_workNs - (runs * m_script.probeErrorNs),
                        .gapNs = m_overheadNs + (runs * m_script.probeErrorNs) + coldNs + stallNs(),
                        .kernels = m_runs,
                        .isConcurrent = m_script.isConcurrent,
                        .peakBytes = 4096};
        trace.wallNs = trace.probeNs + trace.kernelBusyNs + trace.gapNs;
        for (const Kernels& kernels : m_script.kernels) {
            const double totalNs = static_cast<double>(kernels.runs) * (kernels.eachNs - m_script.probeErrorNs);
            trace.ops.push_back({.node = "y/z", .op = "add", .calls = kernels.runs, .totalNs = totalNs});
        }
        trace.ops.push_back({.kind = SpanKind::Allocation,
                             .calls = 1,
                             .totalNs = m_script.allocationNs,
                             .exposedNs = m_script.allocationNs});
        m_nowNs += trace.wallNs;
        return trace;
    }
    double nowNs() override { return m_nowNs += 30; }
    ResourceUsage usage() override { return {m_nowNs, m_pageFaults}; }

private:
    double stallNs() { return m_script.stallPeriod > 0 && m_steps++ % m_script.stallPeriod == 0 ? 1e6 : 0; }

    Script m_script;
    std::int64_t m_runs = 0;
    double m_workNs = 0;
    double m_overheadNs = 0;
    double m_nowNs = 0;
    std::int64_t m_pageFaults = 0;
    int m_steps = 0;
    bool m_hasBranches = false;
    bool m_hasTraced = false;
};

struct Measured {
    Point point;
    std::vector<OpRecord> ops;

    double timeNs() const { return point.timeNs.value_or(Estimate{-1}).value; }
    double overheadNs() const { return point.overheadNs.value_or(Estimate{-1}).value; }
};

Measured measure(const Script& script, int count = 3, double budgetNs = kAmpleNs) {
    std::vector<RoundResult> rounds;
    for (int round = 0; round < count; ++round) {
        ScriptedSubject subject(script);
        const OverheadMethod method = round == 0 ? OverheadMethod::Undecided : rounds[0].timings.overheadMethod;
        rounds.push_back({.timings = sampleRound(subject, subject.callNs(), budgetNs, method)});
    }
    const Point point = summarisePoint({.threads = 2}, rounds);
    return {point, summariseOps(point, rounds)};
}

TEST(Sampler, BatchesCallsThatAreShorterThanAClockRead) {
    const Measured measured = measure({.kernels = {{1, 4}}, .dispatchNs = 6});
    EXPECT_NEAR(measured.timeNs(), 10, 0.01);
    EXPECT_NEAR(measured.overheadNs(), 6, 0.01);
    EXPECT_EQ(measured.point.pageFaults, 3);
    EXPECT_THAT(measured.point.utilisation, testing::Optional(DoubleNear(0.5, 0.01)));
    EXPECT_EQ(measured.point.peakBytes, 4096);
}

TEST(Sampler, StallsMoveNeitherTheTimeNorTheOverhead) {
    for (const double kernelNs : {4.0, 4000.0}) {
        const Measured measured = measure({.kernels = {{1, kernelNs}}, .dispatchNs = 6, .stallPeriod = 5});
        EXPECT_NEAR(measured.timeNs(), kernelNs + 6, kernelNs / 100);
        EXPECT_NEAR(measured.overheadNs(), 6, 0.1);
    }
}

TEST(Sampler, ASlowFirstCallIsNotTakenForALongOne) {
    ScriptedSubject subject({.kernels = {{1, 4}}, .dispatchNs = 6});
    EXPECT_GT(sampleRound(subject, 50e6, kAmpleNs, OverheadMethod::Undecided).calls.callsPerSample, 10000);
}

TEST(Sampler, KeepsWithinTheBudgetButForOneTraceAndOneSample) {
    for (const double calls : {1.1, 2.5, 4.0, 5.5, 7.0, 20.0}) {
        ScriptedSubject subject({.kernels = {{1'000'000, 60}}, .dispatchNs = 40});
        const double budgetNs = calls * subject.callNs();
        const Timings timings = sampleRound(subject, subject.callNs(), budgetNs, OverheadMethod::Undecided);
        // A traced call of these takes about twice as long as a plain one.
        EXPECT_LE(subject.elapsedNs(), std::max(budgetNs, 3.5 * subject.callNs())) << calls;
        EXPECT_EQ(timings.trace.kernels, 1'000'000);
        EXPECT_FALSE(timings.calls.timesNs.empty());
    }
}

TEST(Overhead, LongKernelsAreTracedWarm) {
    const Measured measured = measure({.kernels = {{4, 100e3}, {1, 20}}, .dispatchNs = 50, .emptyFactor = 9});
    EXPECT_EQ(measured.point.overheadMethod, "traced");
    EXPECT_NEAR(measured.overheadNs(), 250, 1);
    EXPECT_EQ(measured.point.counts.kernels, 5);
    EXPECT_EQ(measured.point.probeNs, 200);
}

TEST(Overhead, TinyKernelsAreTimedEmptySoThatProbeErrorsDoNotCount) {
    const Measured measured = measure({.kernels = {{1000, 12}}, .dispatchNs = 8, .probeErrorNs = 10});
    EXPECT_EQ(measured.point.overheadMethod, "empty_kernels");
    EXPECT_NEAR(measured.overheadNs(), 8000, 10);
}

TEST(Overhead, AFewLongKernelsDoNotMakeManyTinyOnesTraceable) {
    const Measured measured = measure({.kernels = {{1000, 12}, {2, 2e6}}, .dispatchNs = 8, .probeErrorNs = 10});
    EXPECT_EQ(measured.point.overheadMethod, "empty_kernels");
    EXPECT_NEAR(measured.overheadNs(), 8016, 10);
}

TEST(Overhead, APreemptedTraceDoesNotMakeTinyKernelsTraceable) {
    const CallTrace trace{.ops = {{.calls = 1000, .totalNs = 12e3}}, .probeNs = 40e3, .gapNs = 3e6};
    EXPECT_TRUE(canTraceGaps(trace, 3e6));
    EXPECT_FALSE(canTraceGaps(trace, 20e3));
}

TEST(Overhead, AGapThatTheClockCannotSeeIsTimedEmpty) {
    const Measured measured = measure({.kernels = {{1, 5000}}, .dispatchNs = 4, .probeErrorNs = -10});
    EXPECT_EQ(measured.point.overheadMethod, "empty_kernels");
    EXPECT_NEAR(measured.overheadNs(), 4, 0.1);
}

TEST(Overhead, IsLeftOutWithTheReasonWhereNoMethodWorks) {
    const auto reasonFor = [](const Script& script, double budgetNs = kAmpleNs) {
        const Point point = measure(script, 3, budgetNs).point;
        EXPECT_TRUE(point.timeNs);
        EXPECT_FALSE(point.overheadNs || point.overheadShare);
        EXPECT_EQ(point.overheadMethod, "");
        return point.overheadReason;
    };
    EXPECT_THAT(reasonFor({.kernels = {{1000, 12}}, .dispatchNs = 8, .isConcurrent = true}), HasSubstr("threads"));
    EXPECT_THAT(reasonFor({.kernels = {{1000, 12}}, .dispatchNs = 8, .canReplay = false}), HasSubstr("replayed"));
    EXPECT_THAT(reasonFor({.kernels = {{10'000'000, 12}}, .dispatchNs = 8}, 0.5e9), HasSubstr("--budget"));
    EXPECT_THAT(reasonFor({.kernels = {{1000, 2}}, .dispatchNs = 8, .emptyFactor = 1.5}), HasSubstr("120.0%"));
}

TEST(Overhead, LongKernelsOnSeveralThreadsAreTraced) {
    const Measured measured = measure({.kernels = {{30, 12}, {10, 1e5}}, .dispatchNs = 8, .isConcurrent = true});
    EXPECT_EQ(measured.point.overheadMethod, "traced");
    EXPECT_NEAR(measured.overheadNs(), 320, 1);
}

TEST(Overhead, ACallThatIsNearlyAllOverheadIsTraced) {
    const Measured measured = measure({.kernels = {{10, 10}}, .dispatchNs = 990, .emptyFactor = 1.02});
    EXPECT_EQ(measured.point.overheadMethod, "traced");
    EXPECT_NEAR(measured.overheadNs(), 9900, 5);
}

TEST(Overhead, DispatchIsWhatTheOtherPartsLeaveAndNegativeTotalsAreUnknown) {
    const Measured measured =
        measure({.kernels = {{100, 5}, {100, 30}}, .dispatchNs = 8, .allocationNs = 700, .probeErrorNs = 10});
    ASSERT_EQ(measured.ops.size(), 4U);
    EXPECT_EQ(measured.ops[0].totalNs, std::nullopt);
    EXPECT_EQ(measured.ops[0].calls, 100);
    EXPECT_EQ(measured.ops[1].totalNs, 2000);
    EXPECT_EQ(measured.ops[2].kind, "allocation");
    EXPECT_EQ(measured.ops[3].kind, "dispatch");
    EXPECT_THAT(measured.ops[3].totalNs, testing::Optional(DoubleNear(1600, 5)));
}

} // namespace
} // namespace opscope
