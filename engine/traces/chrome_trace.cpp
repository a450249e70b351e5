#include "engine/traces/chrome_trace.h"

#include "engine/analysis/point_text.h"
#include "engine/errors.h"
#include "engine/store/packed_timeline.h"
#include "engine/store/timeline_record.h"
#include "engine/traces/microseconds.h"
#include "engine/traces/traced_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace opscope {
namespace {

/// An imported trace gets PyTorch's categories back, so that the tools that read those can read the export.
std::string_view categoryInPyTorch(std::string_view kind) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kCategories{
        {{"kernel", "kernel"},
         {"transfer", "gpu_memcpy"},
         {kMemsetKind, "gpu_memset"},
         {kHostOpKind, "cpu_op"},
         {kAnnotationKind, "user_annotation"},
         {kPythonKind, "python_function"}}};
    const auto* known = std::ranges::find_if(kCategories, [&](const auto& entry) { return entry.first == kind; });
    return known == kCategories.end() ? "cuda_runtime" : known->second;
}

/// Perfetto drops a span that overlaps another of its thread in part, so such a span goes to a further thread.
class NestedThreads {
public:
    /// The spans have to come by rising start, the outer ones first.
    std::size_t place(const TimelineSpan& span) {
        for (std::size_t thread = 0;; ++thread) {
            std::vector<std::int64_t>& ends = thread < m_ends.size() ? m_ends[thread] : m_ends.emplace_back();
            while (!ends.empty() && ends.back() <= span.startNs) {
                ends.pop_back();
            }
            if (ends.empty() || span.endNs() <= ends.back()) {
                ends.push_back(span.endNs());
                return thread;
            }
        }
    }

private:
    /// Of the open spans of each thread.
    std::vector<std::vector<std::int64_t>> m_ends;
};

class ChromeTraceWriter {
public:
    explicit ChromeTraceWriter(const Session& session) : m_session(session) {}

    void addPoint(const Point& point, TimelineRecord record) {
        ++m_process;
        addMetadata("process_name", 0, "name", pointCaption(m_session, point));
        addMetadata("process_sort_index", 0, "sort_index", m_process);
        if (record.droppedSpans > 0) {
            addMetadata("process_labels", 0, "labels", fmt::format("{} later events not kept", record.droppedSpans));
        }
        m_shiftNs = 0;
        for (TimelineLane& lane : record.lanes) {
            std::ranges::stable_sort(
                lane.spans, {}, [](const TimelineSpan& span) { return std::pair(span.startNs, -span.durationNs); });
            m_shiftNs = std::max(m_shiftNs, lane.spans.empty() ? 0 : -lane.spans.front().startNs);
        }
        m_fieldsOfOp.clear();
        for (const TimelineOp& op : record.ops) {
            m_fieldsOfOp.push_back(fieldsOf(op));
        }
        m_causes.clear();
        m_effects.clear();
        for (const TimelineLane& lane : record.lanes) {
            addLane(lane);
        }
        addFlows();
    }

    bool isEmpty() const { return m_process == 0; }

    std::string finish() && {
        const JsonObject about{{"session", m_session.summary.name}, {"started", m_session.summary.started}};
        m_text += fmt::format("\n], \"displayTimeUnit\": \"ns\", {}\"otherData\": {}}}\n",
                              isImported() ? "" : "\"opscopeMeasured\": true, ", toJson(about));
        return std::move(m_text);
    }

private:
    struct FlowEnd {
        std::int64_t thread = 0;
        std::int64_t startNs = 0;
        std::uint32_t flow = 0;
    };

    bool isImported() const { return m_session.summary.origin == SessionOrigin::Trace; }

    /// It leaves `args` open.
    std::string fieldsOf(const TimelineOp& op) const {
        const std::string category(isImported() ? categoryInPyTorch(op.kind) : op.kind);
        return fmt::format(R"("name": {}, "cat": {}, "args": {{"node": {}, "kind": {}, "ran on": {})", toJson(op.op),
                           toJson(category), toJson(op.node), toJson(op.kind), toJson(op.device));
    }

    void addEvent(char phase, std::int64_t thread, std::string_view fields) {
        fmt::format_to(std::back_inserter(m_text), R"({}{{"ph": "{}", "pid": {}, "tid": {}, {}}})",
                       m_text.ends_with('[') ? "\n" : ",\n", phase, m_process, thread, fields);
    }

    void addMetadata(std::string_view name, std::int64_t thread, const std::string& key, const JsonValue& value) {
        addEvent('M', thread, fmt::format(R"("name": "{}", "args": {})", name, toJson(JsonObject{{key, value}})));
    }

    void addLane(const TimelineLane& lane) {
        const std::int64_t first = m_lastThread + 1;
        const bool isStream = isImported() && lane.kind != LaneKind::Thread;
        const std::string place =
            isStream ? fmt::format(R"(, "device": {})", toJson(lane.device.substr(lane.device.find(':') + 1))) : "";
        NestedThreads threads;
        for (const TimelineSpan& span : lane.spans) {
            const std::int64_t thread = first + static_cast<std::int64_t>(threads.place(span));
            if (thread > m_lastThread) {
                m_lastThread = thread;
                addMetadata("thread_name", thread, "name", lane.name + (thread == first ? "" : " (overlapping)"));
                addMetadata("thread_sort_index", thread, "sort_index", thread);
            }
            addEvent('X', thread,
                     fmt::format(R"("ts": {}, "dur": {}, {}{}{}}})", formatMicroseconds(span.startNs + m_shiftNs),
                                 formatMicroseconds(span.durationNs), m_fieldsOfOp[span.op], place,
                                 span.flow == 0 ? "" : fmt::format(R"(, "correlation": {})", span.flow)));
            if (span.flow != 0 && lane.kind == LaneKind::Thread) {
                m_causes.try_emplace(span.flow, FlowEnd{thread, span.startNs, span.flow});
            } else if (span.flow != 0) {
                m_effects.push_back({thread, span.startNs, span.flow});
            }
        }
    }

    /// A flow has one end, so the launch of a graph starts one for each of its kernels.
    void addFlows() {
        for (const FlowEnd& effect : m_effects) {
            // Two clocks can put work before its launch, and a flow cannot run backwards.
            const auto cause = m_causes.find(effect.flow);
            if (cause == m_causes.end() || effect.startNs < cause->second.startNs) {
                continue;
            }
            const auto fields = [this, id = ++m_lastFlow](const FlowEnd& end) {
                return fmt::format(R"("ts": {}, "id": {}, "name": "launch", "cat": "launch")",
                                   formatMicroseconds(end.startNs + m_shiftNs), id);
            };
            addEvent('s', cause->second.thread, fields(cause->second));
            addEvent('f', effect.thread, fields(effect) + R"(, "bp": "e")");
        }
    }

    const Session& m_session;
    std::string m_text = R"({"traceEvents": [)";
    std::int64_t m_process = 0;
    /// A thread with the id of its process would be taken for its main thread, and moved to the top.
    std::int64_t m_lastThread = 1'000'000;
    std::int64_t m_lastFlow = 0;

    /// These are of the point in hand.
    std::int64_t m_shiftNs = 0;
    std::vector<std::string> m_fieldsOfOp;
    std::unordered_map<std::uint32_t, FlowEnd> m_causes;
    std::vector<FlowEnd> m_effects;
};

} // namespace

std::string chromeTraceOf(const Session& session, const SessionReader& reader) {
    ChromeTraceWriter writer(session);
    for (const Point& point : session.points) {
        if (const PackedTimeline packed = reader.timeline(point.id); !packed.bytes.empty()) {
            writer.addPoint(point, unpack(packed));
        }
    }
    if (writer.isEmpty()) {
        throw InputError(
            "there is no timeline to export: a point has one only if it ran, with --timeline-events above 0");
    }
    return std::move(writer).finish();
}

} // namespace opscope
