#include "engine/analysis/timeline_layout.h"
#include "engine/analysis/trace_overview.h"
#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/store/packed_timeline.h"
#include "engine/store/session_reader.h"
#include "engine/traces/chrome_trace.h"
#include "engine/traces/microseconds.h"
#include "engine/traces/trace_import.h"
#include "tests/store/query.h"
#include "tests/traces/made_trace.h"

#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <random>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class TraceImport : public testing::Test {
protected:
    std::filesystem::path database() const { return m_folder.path() / "sessions.db"; }
    std::filesystem::path file() const { return m_folder.path() / "model.pt.trace.json"; }

    ImportedSession importText(const std::string& text) {
        writeFileAtomically(file(), text);
        return importFile();
    }
    ImportedSession importFile() {
        const ImportedSession imported = importTrace(database(), file());
        m_last = imported.id;
        return imported;
    }
    void writePacked(const std::string& text) const {
        gzFile packed = gzopen(file().c_str(), "wb");
        gzwrite(packed, text.data(), static_cast<unsigned>(text.size()));
        gzclose(packed);
    }

    Session session() const { return SessionReader(database()).load(m_last); }
    TimelineRecord timeline() const { return unpack(SessionReader(database()).timeline(session().points.at(0).id)); }
    /// From the `ops` view of the last import.
    std::string ops(std::string_view value, std::string_view rest) const {
        return query(database(), fmt::format("SELECT {} AS v FROM ops WHERE session_id = {} AND {}", value,
                                             static_cast<std::int64_t>(m_last), rest));
    }

private:
    TemporaryFolder m_folder;
    SessionId m_last{};
};

TEST_F(TraceImport, TiesWorkToTheInnermostOpRoundItsLaunch) {
    importText(madeTrace());
    EXPECT_EQ(ops("node || ' ' || op", "kind = 'kernel'"), "aten::addmm gemm,aten::relu " + std::string(kLongKernel));
    EXPECT_EQ(ops("node || ' ' || bytes", "kind = 'transfer'"), "aten::linear 64");
    const TimelineLayout layout(timeline());
    std::vector<std::string> arrows;
    const std::vector<Arrow> all = *layout.arrowsIn(layout.whole(), 10);
    arrows.reserve(all.size());
    for (const Arrow& arrow : all) {
        arrows.push_back(layout.opOf(arrow.from).op + " to " + layout.laneOf(arrow.to).name);
    }
    EXPECT_THAT(arrows, ElementsAre("cudaLaunchKernel to cuda:0 stream 7", "cudaMemcpyAsync to cuda:0 stream 9",
                                    "cudaMemsetAsync to cuda:0 stream 7", "cuLaunchKernel to cuda:0 stream 7"));
}

TEST_F(TraceImport, DividesTheTimeWithoutAKernel) {
    importText(madeTrace());
    EXPECT_EQ(ops("kind || ' ' || (sum(exposed_ns) / 1000)", "kind <> 'kernel' GROUP BY kind"),
              "annotation 35.0,api_call 1.0,dispatch 0.0,host_op 10.0,launch 7.0,memset 2.0,sync 5.0,transfer 5.0");
    const Point point = session().points.at(0);
    EXPECT_EQ(point.timeNs->value, 100'000);
    EXPECT_EQ(point.timeNs->low, point.timeNs->high);
    EXPECT_EQ(point.overheadNs->value, 65'000);
    const TraceBreakdown breakdown = traceBreakdown(point, SessionReader(database()).ops(point.id), 1);
    EXPECT_EQ(breakdown.byKind.at(0).partsNs(), 100'000);
    EXPECT_EQ(breakdown.byHostOp.at(0).label, "2 others");
    EXPECT_EQ(breakdown.byHostOp.at(0).callNs, 35'000);
}

TEST_F(TraceImport, HasTheMachineOfTheTrace) {
    importText(madeTrace());
    EXPECT_EQ(session().summary.name, "model");
    EXPECT_EQ(session().summary.origin, SessionOrigin::Trace);
    EXPECT_EQ(toJson(session().machine), R"({"cuda_runtime_version": 12040, "devices": [{"name": "cuda:0", )"
                                         R"("kind": "gpu", "model": "Test <b>GPU</b>", "multiprocessors": 4}]})");
}

TEST_F(TraceImport, StoresATraceOnceAndKeepsRowsAlikeBetweenSteps) {
    const SessionId first = importText(madeTrace(1)).id;
    const std::string rows = ops("node || op || kind", "1");
    writePacked("\xEF\xBB\xBF\r\n" + madeTrace(1));
    EXPECT_TRUE(importFile().wasPresent);
    EXPECT_EQ(session().summary.id, first);
    EXPECT_NE(importText(madeTrace(2)).id, first);
    EXPECT_EQ(ops("node || op || kind", "1"), rows);
}

TEST_F(TraceImport, ReadsTheFormOf2021WithItsFaultyJson) {
    importText(R"([
        {"ph": "X", "cat": "Operator", "name": "ProfilerStep#3", "pid": 9, "tid": "9", "ts": 1614800519473200, "dur": 50},
        {"ph": "X", "cat": "Operator", "name": "C:\model \u00e9\ud83d\ude00)"
               "\x01\xff"
               R"json(", "pid": 9, "tid": "9", "ts": 1614800519473210, "dur": 9},
        {"ph": "X", "cat": "Runtime", "name": "cudaLaunchKernelExC", "pid": 9, "tid": 9, "ts": 1614800519473211,
         "dur": 9, "args": {"correlation": 5}},
        {"args": {"correlation": 5, "grid": [1, {"a": "]"}]}, "ph": "X", "cat": "Kernel", "name": "k", "pid": 2,
         "tid": "stream 7", "ts": 1614800519473220.001, "dur": 1.5e-2},
        {"ph": "X", "cat": "Memcpy", "name": "Memcpy DtoH", "pid": 2, "tid": "stream 7", "ts": 1614800519473230,
         "dur": 0, "args": {"bytes": 200, "memory bandwidth (GB/s)": inf,
}
}, {},
    ])json");
    EXPECT_EQ(ops("node || ' ' || device || ' ' || total_ns", "kind = 'kernel'"),
              "C:\\model é😀\x01\uFFFD cuda:2 15.0");
    EXPECT_EQ(ops("op", "kind = 'annotation'"), "ProfilerStep");
    EXPECT_EQ(timeline().lanes.at(1).name, "cuda:2 stream 7");
    EXPECT_EQ(timeline().lanes.at(1).spans.at(0).startNs, 20'001);
    EXPECT_EQ(session().summary.started, "2021-03-03T19:41:59Z");
}

TEST_F(TraceImport, CountsAmdLaunchesAndTiesAGraphToAllItsKernels) {
    std::vector<std::string> events{traceEvent("user_annotation", "replay", "1", 0, 100)};
    for (int id = 0;
         const char* name : {"hipGraphLaunch", "hipLaunchKernel", "hipExtModuleLaunchKernel", "hipModuleLaunchKernel",
                             "hipLaunchCooperativeKernel", "hipMemcpyWithStream"}) {
        ++id;
        events.push_back(traceEvent("cuda_runtime", name, "1", id, 1, correlated(id)));
    }
    for (const int start : {10, 20, 30}) {
        events.push_back(traceEvent("kernel", "k", "0", start, 5, correlated(1)));
    }
    importText(traceOf(events));
    EXPECT_EQ(ops("sum(calls)", "kind = 'launch'"), "5");
    EXPECT_EQ(ops("node || ' ' || calls", "kind = 'kernel'"), "replay 3");
    const TimelineLayout layout(timeline());
    EXPECT_EQ(layout.arrowsIn(layout.whole(), 10)->size(), 3);
}

TEST_F(TraceImport, TakesHostOpsAsTheWorkOfATraceWithoutADevice) {
    importText(traceOf({traceEvent("cpu_op", "a", "1", 10, 10), traceEvent("cpu_op", "b", "1", 12, 3),
                        traceEvent("cpu_op", "a", "2", 15, 10), traceEvent("cpu_op", "b", "1", 40, 10),
                        traceEvent("python_function", "main", "1", 0, 900)}));
    EXPECT_EQ(ops("op || ' ' || total_ns", "1"), "a 17000.0,b 13000.0,dispatch 15000.0");
    EXPECT_EQ(session().points.at(0).device, "cpu");
    EXPECT_EQ(session().points.at(0).overheadNs->value, 15'000);
    EXPECT_EQ(timeline().lanes.at(0).spans.at(0).durationNs, 40'000);
}

TEST_F(TraceImport, CountsSpansWithLostTimesButLeavesThemOffTheTimeline) {
    constexpr std::int64_t kStart = 1'700'000'000'000'000;
    importText(traceOf({traceEvent("Trace", "PyTorch Profiler (0)", "0", kStart - 5, 55),
                        traceEvent("user_annotation", "ProfilerStep#1", "1", kStart, 9'000'000),
                        traceEvent("kernel", "k", "7", kStart + 10, 5), traceEvent("kernel", "k", "7", 0, 2),
                        traceEvent("kernel", "k", "7", kStart + 20, "18446744073709551")}));
    EXPECT_EQ(ops("calls || ' ' || total_ns", "kind = 'kernel'"), "3 7000.0");
    EXPECT_EQ(timeline().wallNs, 50'000);
    EXPECT_EQ(timeline().lanes.at(1).spans.size(), 1);
    EXPECT_THAT(session().disturbances.at(0).text, HasSubstr("not drawn: 2."));
    EXPECT_THAT(session().disturbances.at(1).text, HasSubstr("no host op: 3."));
}

TEST_F(TraceImport, RefusesWhatIsNoWholeTraceAndStoresNothing) {
    const std::string whole = madeTrace();
    const std::vector<std::pair<std::string, std::string>> cases{
        {" \n", "is empty"},
        {"a,b\n1,2\n", "holds no JSON"},
        {R"({"format": 1, "nodes": []})", "no list 'traceEvents'"},
        {R"({"traceEvents": [{"ph": "X", "name": "other", "ts": 1, "dur": 1}]})", "another tool's"},
        {R"([{"ph": "X", "name": "a "quoted" word"}])", "offset 25: the JSON is broken"},
        {R"([{"ph": "X", "cat": "kernel"}])", "has a start and a duration"},
        {whole + whole, "more text follows"},
        {std::string(1'000'000, '['), "truncated"}};
    for (const auto& each : cases) {
        EXPECT_THAT([&] { importText(each.first); }, ThrowsMessage<InputError>(HasSubstr(each.second)));
    }
    for (std::size_t size = 1; size < whole.size(); size += 13) {
        EXPECT_THAT([&] { importText(whole.substr(0, size)); }, ThrowsMessage<InputError>(HasSubstr("truncated")));
    }
    writePacked(whole);
    std::filesystem::resize_file(file(), std::filesystem::file_size(file()) - 4);
    EXPECT_THAT([&] { importFile(); }, ThrowsMessage<InputError>(HasSubstr("truncated")));
    EXPECT_FALSE(std::filesystem::exists(database()));
}

/// A trace in steps of 100 ns, with what a plain count over all its steps gives.
class RandomTrace {
public:
    explicit RandomTrace(unsigned seed) : m_random(seed) {
        m_events.push_back(traceEvent("user_annotation", "all", "9", timeAt(0), formatMicroseconds(100 * kSteps)));
        for (const char* thread : {"1", "\"2\""}) {
            addOps(thread, 0, kSteps / 2, "", 0);
        }
        std::ranges::shuffle(m_events, m_random);
    }

    std::string text() const { return traceOf(m_events); }
    int launches() const { return m_launches; }
    double idleNs() const { return 100.0 * static_cast<double>(std::ranges::count(m_isBusy, false)); }
    /// "node calls ns" for each.
    std::string kernels() const {
        std::vector<std::string> rows;
        rows.reserve(m_kernels.size());
        for (const auto& [node, sums] : m_kernels) {
            rows.push_back(fmt::format("{} {} {}.0", node, sums.first, sums.second));
        }
        return fmt::format("{}", fmt::join(rows, ","));
    }

private:
    static constexpr std::int64_t kSteps = 2000;

    static std::string timeAt(std::int64_t step) {
        return formatMicroseconds(1'700'000'000'000'000'000 + (100 * step));
    }
    std::int64_t upTo(std::int64_t most) { return static_cast<std::int64_t>(m_random() % (most + 1)); }

    void addOps(const char* thread, std::int64_t first, std::int64_t last, const std::string& node, int depth) {
        for (std::int64_t start = first + 1; start < last;) {
            const std::int64_t length = 1 + upTo(std::min<std::int64_t>(last - start - 1, 200));
            const std::string duration = formatMicroseconds(100 * length);
            if (depth < 3 && upTo(2) > 0) {
                const std::string name = fmt::format("op{}", upTo(5));
                m_events.push_back(traceEvent("cpu_op", name, thread, timeAt(start), duration));
                addOps(thread, start, start + length, name, depth + 1);
            } else {
                m_events.push_back(traceEvent("cuda_runtime", "cudaGraphLaunch", thread, timeAt(start), duration,
                                              correlated(++m_launches)));
                for (std::int64_t left = upTo(2); left > 0; --left) {
                    addKernel(start + upTo(900), upTo(30), node);
                }
            }
            start += length + upTo(3);
        }
    }

    void addKernel(std::int64_t start, std::int64_t length, const std::string& node) {
        const auto stream = static_cast<int>(upTo(1));
        m_events.push_back(traceEvent("kernel", "k", "7", timeAt(start), formatMicroseconds(100 * length),
                                      correlated(m_launches, stream, static_cast<int>(upTo(1)))));
        std::fill_n(m_isBusy.begin() + start, length, true);
        ++m_kernels[node].first;
        m_kernels[node].second += 100 * length;
    }

    std::mt19937 m_random;
    std::vector<std::string> m_events;
    int m_launches = 0;
    std::array<bool, kSteps> m_isBusy{};
    std::map<std::string, std::pair<int, std::int64_t>> m_kernels;
};

TEST_F(TraceImport, AgreesWithAPlainCountAlsoAfterAnExport) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        const RandomTrace trace(seed);
        for (const bool isExport : {false, true}) {
            SCOPED_TRACE(fmt::format("seed {}, export {}", seed, isExport));
            importText(isExport ? chromeTraceOf(session(), SessionReader(database())) : trace.text());
            EXPECT_EQ(ops("node || ' ' || sum(calls) || ' ' || sum(total_ns)", "kind = 'kernel' GROUP BY node"),
                      trace.kernels());
            EXPECT_EQ(ops("sum(calls)", "kind = 'launch'"), std::to_string(trace.launches()));
            EXPECT_EQ(session().points.at(0).overheadNs->value, trace.idleNs());
            EXPECT_EQ(std::stod(ops("sum(exposed_ns)", "1")), trace.idleNs());
        }
    }
}

} // namespace
} // namespace opscope
