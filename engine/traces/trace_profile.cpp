#include "engine/traces/trace_profile.h"

#include "engine/traces/trace_clock.h"
#include "engine/traces/trace_links.h"
#include "engine/traces/traced_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace opscope {
namespace {

constexpr std::string_view kHost = "cpu";
constexpr std::size_t kLongestNode = 200;

/// A moment goes to the first of these that is under way on any thread or device. A thread that only waits comes late,
/// so that it does not hide the one that it waits for.
constexpr std::array<std::string_view, 9> kClaimOrder{
    "kernel", "transfer", kMemsetKind, "launch", "allocation", kApiCallKind, kHostOpKind, "sync", kAnnotationKind};

std::size_t rankOf(std::string_view kind) {
    return static_cast<std::size_t>(std::ranges::find(kClaimOrder, kind) - kClaimOrder.begin());
}

std::string_view kindOf(TraceCategory category, std::string_view name) {
    constexpr std::array<std::string_view, 7> kKinds{kPythonKind, kAnnotationKind, kHostOpKind, kApiCallKind,
                                                     "kernel",    "transfer",      kMemsetKind};
    return category == TraceCategory::ApiCall ? kindOfApiCall(name) : kKinds.at(static_cast<std::size_t>(category));
}

std::string deviceOf(const TraceTrack& track) {
    return track.isStream ? tracedDeviceName(std::stoll(track.owner)) : std::string(kHost);
}

struct Gap {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
};

/// Takes the times out of the gaps, and tells `credit` what each span got. Both lists rise by their start.
template <class Credit>
std::vector<Gap> claim(std::vector<Gap> gaps, const std::vector<OwnTime>& times, Credit credit) {
    std::vector<Gap> left;
    auto gap = gaps.begin();
    for (const OwnTime& time : times) {
        while (gap != gaps.end() && gap->startNs < time.endNs) {
            if (gap->startNs < time.startNs) {
                left.push_back({gap->startNs, std::min(gap->endNs, time.startNs)});
                gap->startNs = left.back().endNs;
            } else {
                const std::int64_t untilNs = std::min(gap->endNs, time.endNs);
                credit(time.span, untilNs - gap->startNs);
                gap->startNs = untilNs;
            }
            gap += gap->startNs == gap->endNs ? 1 : 0;
        }
    }
    left.insert(left.end(), gap, gaps.end());
    return left;
}

std::int64_t lengthOf(const std::vector<Gap>& gaps) {
    std::int64_t ns = 0;
    for (const Gap& gap : gaps) {
        ns += gap.endNs - gap.startNs;
    }
    return ns;
}

/// Streams follow threads, and a shorter number comes before a longer.
auto laneOrder(const TraceTrack& track) {
    return std::tuple(track.isStream, track.owner.size(), track.owner, track.id.size(), track.id);
}

class Profiler {
public:
    explicit Profiler(Trace& trace) : m_trace(trace), m_extent(alignTimes(trace)), m_links(linkSpans(trace)) {}

    TraceProfile profile() && {
        m_profile.originNs = m_extent.originNs;
        m_profile.timeline.wallNs = m_extent.wallNs;
        findDevices();
        nameSpans();
        countSpans();
        divideWallTime();
        addLanes();
        std::erase_if(m_profile.ops, [](const OpRecord& op) { return op.kind == kPythonKind; });
        std::ranges::stable_sort(m_profile.ops, {},
                                 [](const OpRecord& op) { return std::pair(rankOf(op.kind), -*op.totalNs); });
        return std::move(m_profile);
    }

private:
    OpRecord& rowOf(SpanIndex span) { return m_profile.ops[m_rowOfOp[m_opOfSpan[span]]]; }

    void findDevices() {
        std::set<std::int64_t> numbers;
        for (const TraceTrack& track : m_trace.tracks) {
            if (track.isStream) {
                numbers.insert(std::stoll(track.owner));
            }
        }
        m_profile.devices.assign(numbers.begin(), numbers.end());
    }

    /// The timeline keeps each name as it was traced. Rows join those that differ only in a step's number.
    void nameSpans() {
        std::map<std::tuple<std::uint32_t, std::uint32_t, TraceCategory, std::uint32_t>, std::uint32_t> ops;
        m_opOfSpan.reserve(m_trace.spans.size());
        for (SpanIndex index = 0; index < m_trace.spans.size(); ++index) {
            const TraceSpan& span = m_trace.spans[index];
            const SpanIndex owner = m_links.owner[index];
            const std::tuple key(owner == kNoSpan ? kNoSpan : m_trace.spans[owner].name, span.name, span.category,
                                 isDeviceWork(span.category) ? span.track : 0);
            const auto [entry, isNew] = ops.try_emplace(key, static_cast<std::uint32_t>(ops.size()));
            if (isNew) {
                addOp(span, owner);
            }
            m_opOfSpan.push_back(entry->second);
        }
    }

    void addOp(const TraceSpan& span, SpanIndex owner) {
        const std::string& name = m_trace.names[span.name];
        const TimelineOp& op = m_profile.timeline.ops.emplace_back(TimelineOp{
            .node = owner == kNoSpan ? "" : cutName(stableName(m_trace.names[m_trace.spans[owner].name]), kLongestNode),
            .op = name,
            .kind = std::string(kindOf(span.category, name)),
            .device = deviceOf(m_trace.tracks[span.track])});
        const std::array key{op.node, isOwnNode(op.kind) ? op.node : op.op, op.kind, op.device};
        const auto [row, isNew] = m_rows.try_emplace(key, m_profile.ops.size());
        if (isNew) {
            m_profile.ops.push_back(
                {.node = op.node, .op = key[1], .kind = op.kind, .device = op.device, .totalNs = 0});
        }
        m_rowOfOp.push_back(row->second);
    }

    void countSpans() {
        for (SpanIndex index = 0; index < m_trace.spans.size(); ++index) {
            const TraceSpan& span = m_trace.spans[index];
            OpRecord& row = rowOf(index);
            ++row.calls;
            row.bytes += span.category == TraceCategory::Copy ? span.bytes : 0;
            *row.totalNs += span.isTimed ? 0 : static_cast<double>(span.durationNs);
            m_profile.untimedSpans += span.isTimed ? 0 : 1;
            const bool lacksLaunch = span.category == TraceCategory::Kernel && m_links.cause[index] == kNoSpan;
            m_profile.kernelsWithoutLaunch += lacksLaunch ? 1 : 0;
        }
        for (const OwnTime& time : m_links.ownTimes) {
            *rowOf(time.span).totalNs += static_cast<double>(time.endNs - time.startNs);
        }
    }

    void divideWallTime() {
        std::vector<std::size_t> rankOfRow;
        const std::string_view work = m_profile.devices.empty() ? kHostOpKind : "kernel";
        for (OpRecord& row : m_profile.ops) {
            row.exposedNs = row.kind == work ? std::nullopt : std::optional(0.0);
            rankOfRow.push_back(row.kind == work ? 0 : rankOf(row.kind));
        }
        std::array<std::vector<OwnTime>, kClaimOrder.size()> timesByRank;
        for (const OwnTime& time : std::exchange(m_links.ownTimes, {})) {
            timesByRank.at(rankOfRow[m_rowOfOp[m_opOfSpan[time.span]]]).push_back(time);
        }
        std::vector<Gap> gaps{{0, m_extent.wallNs}};
        for (std::vector<OwnTime>& times : timesByRank) {
            std::ranges::stable_sort(times, {}, &OwnTime::startNs);
            gaps = claim(std::move(gaps), times, [this](SpanIndex span, std::int64_t ns) {
                if (std::optional<double>& exposedNs = rowOf(span).exposedNs) {
                    *exposedNs += static_cast<double>(ns);
                }
            });
            if (&times == timesByRank.data()) {
                m_profile.overheadNs = lengthOf(gaps);
            }
        }
        const auto restNs = static_cast<double>(lengthOf(gaps));
        m_profile.ops.push_back({.op = "dispatch",
                                 .kind = "dispatch",
                                 .device = std::string(kHost),
                                 .calls = 1,
                                 .totalNs = restNs,
                                 .exposedNs = restNs});
    }

    std::vector<std::uint32_t> numberFlows() const {
        std::vector<std::uint32_t> flows(m_trace.spans.size());
        std::uint32_t last = 0;
        for (SpanIndex index = 0; index < flows.size(); ++index) {
            const SpanIndex cause = m_links.cause[index];
            if (cause != kNoSpan && m_trace.spans[cause].isTimed && m_trace.spans[index].isTimed) {
                flows[cause] = flows[cause] == 0 ? ++last : flows[cause];
                flows[index] = flows[cause];
            }
        }
        return flows;
    }

    void addLanes() {
        const std::vector<std::uint32_t> flows = numberFlows();
        std::map<decltype(laneOrder({})), TimelineLane> lanes;
        TimelineLane* lane = nullptr;
        std::optional<std::uint32_t> lastTrack;
        for (SpanIndex index = 0; index < flows.size(); ++index) {
            const TraceSpan& span = m_trace.spans[index];
            if (!span.isTimed) {
                continue;
            }
            if (std::exchange(lastTrack, span.track) != span.track) {
                const TraceTrack& track = m_trace.tracks[span.track];
                lane = &lanes[laneOrder(track)];
                lane->device = deviceOf(track);
                lane->name =
                    track.isStream ? fmt::format("{} stream {}", lane->device, track.id) : "thread " + track.id;
                lane->kind = track.isStream ? LaneKind::Copies : LaneKind::Thread;
            }
            lane->kind = span.category == TraceCategory::Kernel ? LaneKind::Kernels : lane->kind;
            lane->spans.push_back({span.startNs, span.durationNs, m_opOfSpan[index], flows[index]});
        }
        for (auto& entry : lanes) {
            m_profile.timeline.lanes.push_back(std::move(entry.second));
        }
    }

    const Trace& m_trace;
    TraceExtent m_extent;
    TraceLinks m_links;
    TraceProfile m_profile;
    std::vector<std::uint32_t> m_opOfSpan;
    std::vector<std::size_t> m_rowOfOp;
    /// By node, op, kind and device.
    std::map<std::array<std::string, 4>, std::size_t> m_rows;
};

} // namespace

TraceProfile profileTrace(Trace& trace) {
    return Profiler(trace).profile();
}

std::string tracedDeviceName(std::int64_t number) {
    return fmt::format("cuda:{}", number);
}

} // namespace opscope
