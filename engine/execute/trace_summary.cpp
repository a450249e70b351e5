#include "engine/execute/trace_summary.h"

#include "engine/devices/host_device.h"

#include <algorithm>
#include <map>

namespace opscope {
namespace {

/// A union of stretches of time.
class Coverage {
public:
    /// Returns the length of what was not covered before.
    double add(double start, double end) {
        double fresh = end - start;
        double first = start;
        double last = end;
        auto next = m_stretches.upper_bound(start);
        if (next != m_stretches.begin() && std::prev(next)->second >= start) {
            --next;
        }
        for (; next != m_stretches.end() && next->first <= end; next = m_stretches.erase(next)) {
            fresh -= std::min(end, next->second) - std::max(start, next->first);
            first = std::min(first, next->first);
            last = std::max(last, next->second);
        }
        m_stretches.emplace(first, last);
        return fresh;
    }

private:
    std::map<double, double> m_stretches;
};

class Summary {
public:
    Summary(const TracedCall& call, const SiteTable& sites, std::vector<OpTotal> rows) : m_call(call) {
        m_trace.ops = std::move(rows);
        std::int32_t row = 0;
        for (std::size_t index = 0; index < sites.size(); ++index) {
            m_rowOfSite.push_back(sites[static_cast<SiteId>(index)].isReported ? row++ : -1);
        }
        m_trace.wallNs = ticksToNs(call.endTicks - call.startTicks);
    }

    CallTrace finish(std::size_t eventCap) {
        addHostTotals();
        shareOutClaims();
        addHostEvents();
        if (!m_call.deviceTraces.empty()) {
            addDeviceSpans();
            attributeTime();
        }
        if (std::vector<TraceEvent>& events = m_trace.events; events.size() > eventCap) {
            // The earliest, so that a device's events are kept along with the host's.
            std::ranges::nth_element(events, events.begin() + static_cast<std::ptrdiff_t>(eventCap), {},
                                     &TraceEvent::startNs);
            events.resize(eventCap);
        }
        m_trace.droppedEvents = m_spans - std::ssize(m_trace.events);
        return std::move(m_trace);
    }

private:
    OpTotal& rowOf(const TraceEvent& event) { return m_trace.ops[static_cast<std::size_t>(event.op)]; }

    void addHostTotals() {
        const ProbeCost& probe = m_call.probe;
        const double outsideNs = probe.totalNs - probe.insideNs;
        std::int64_t otherSpansOfCaller = 0;
        m_sharedTicks.resize(m_trace.ops.size());
        for (const Tracer& tracer : m_call.tracers) {
            const bool isCaller = &tracer == &m_call.tracers.front();
            for (std::size_t site = 0; site < tracer.totals().size(); ++site) {
                if (m_rowOfSite[site] < 0) {
                    continue;
                }
                const Tracer::Total& total = tracer.totals()[site];
                const auto index = static_cast<std::size_t>(m_rowOfSite[site]);
                OpTotal& row = m_trace.ops[index];
                row.calls += total.calls;
                row.bytes += total.bytes;
                const double ns = ticksToNs(total.ticks) - static_cast<double>(total.spans) * probe.insideNs -
                                  static_cast<double>(total.innerSpans) * outsideNs;
                row.totalNs += ns;
                m_spans += total.spans;
                if (row.kind == SpanKind::Kernel) {
                    m_trace.kernels += total.spans;
                    continue;
                }
                otherSpansOfCaller += isCaller ? total.spans : 0;
                if (!tracer.isWorker()) {
                    row.exposedNs += ns;
                } else if (isCaller || row.kind != SpanKind::QueueWait) {
                    m_sharedTicks[index] += static_cast<double>(total.ticks);
                }
            }
        }
        const auto stretches = static_cast<double>(m_call.activity.stretches());
        const double rawBusyNs = ticksToNs(m_call.activity.busyTicks());
        m_trace.probeNs = static_cast<double>(m_spans) * probe.totalNs + probe.insideNs;
        m_trace.kernelBusyNs = rawBusyNs - stretches * probe.insideNs;
        m_trace.gapNs = m_trace.wallNs - probe.insideNs - rawBusyNs - stretches * outsideNs -
                        static_cast<double>(otherSpansOfCaller) * probe.totalNs;
    }

    /// The rows of a kind divide the time that it has claimed, by their time in lanes that run at once.
    void shareOutClaims() {
        std::map<SpanKind, double> ticksOfKind;
        for (std::size_t row = 0; row < m_trace.ops.size(); ++row) {
            ticksOfKind[m_trace.ops[row].kind] += m_sharedTicks[row];
        }
        for (std::size_t row = 0; row < m_trace.ops.size(); ++row) {
            if (OpTotal& op = m_trace.ops[row]; m_sharedTicks[row] > 0) {
                const KernelActivity::Claim& claim = m_call.activity.claimOf(op.kind);
                const double ns = ticksToNs(claim.ticks) - (static_cast<double>(claim.pieces) * m_call.probe.insideNs);
                op.exposedNs += ns * m_sharedTicks[row] / ticksOfKind[op.kind];
            }
        }
    }

    void addHostEvents() {
        for (std::size_t lane = 0; lane < m_call.tracers.size(); ++lane) {
            for (const Tracer::Event& event : m_call.tracers[lane].events()) {
                m_trace.events.push_back({m_rowOfSite[static_cast<std::size_t>(event.site)],
                                          static_cast<std::int32_t>(lane), ticksToNs(event.start - m_call.startTicks),
                                          ticksToNs(event.ticks)});
            }
        }
    }

    /// A transfer's row gets the device's time for the copy, in place of the host's time to ask for it.
    void addDeviceSpans() {
        for (OpTotal& row : m_trace.ops) {
            row.totalNs = row.kind == SpanKind::Transfer && row.device != kHostDeviceName ? 0 : row.totalNs;
        }
        const double leadNs = ticksToNs(m_call.startTicks - m_call.clocks.ticks);
        std::int32_t lane = 0;
        for (const DeviceTrace& device : m_call.deviceTraces) {
            --lane;
            m_trace.deviceTiming = device.method;
            m_trace.deviceShortfall += device.shortfall;
            for (const DeviceSpan& span : device.spans) {
                if (span.tag < 0) {
                    continue;
                }
                const TraceEvent& event = m_trace.events.emplace_back(
                    TraceEvent{m_rowOfSite[static_cast<std::size_t>(span.tag)], lane,
                               static_cast<double>(span.startNs - m_call.clocks.nanoseconds) - leadNs,
                               static_cast<double>(span.endNs - span.startNs)});
                OpTotal& row = rowOf(event);
                row.totalNs += event.durationNs;
                ++m_spans;
                if (row.kind == SpanKind::Kernel) {
                    ++row.calls;
                    ++m_trace.kernels;
                }
            }
        }
    }

    enum class Turn : std::uint8_t { Device, Host, HostCall, QueueWait, Never };

    Turn turnOf(const TraceEvent& event) {
        switch (rowOf(event).kind) {
        case SpanKind::Kernel:
            return Turn::Never;
        case SpanKind::HostCall:
            return Turn::HostCall;
        case SpanKind::QueueWait:
            return event.lane == 0 ? Turn::QueueWait : Turn::Never;
        default:
            return event.lane < 0 ? Turn::Device : Turn::Host;
        }
    }

    /// Host and devices work at once, so each moment goes to the first that claims it: a kernel, a copy on a device,
    /// and then what the host was doing. The host's events are in the order of their ends, so inner ones come first.
    void attributeTime() {
        Coverage claimed;
        const auto claim = [&](const TraceEvent& event) {
            return claimed.add(event.startNs, event.startNs + event.durationNs);
        };
        double busyNs = 0;
        for (const TraceEvent& event : m_trace.events) {
            rowOf(event).exposedNs = 0;
            busyNs += rowOf(event).kind == SpanKind::Kernel ? claim(event) : 0;
        }
        for (const Turn turn : {Turn::Device, Turn::Host, Turn::HostCall, Turn::QueueWait}) {
            for (const TraceEvent& event : m_trace.events) {
                if (turnOf(event) == turn) {
                    rowOf(event).exposedNs += claim(event);
                }
            }
        }
        m_trace.kernelBusyNs = busyNs;
        m_trace.gapNs = m_trace.wallNs - busyNs;
    }

    const TracedCall& m_call;
    CallTrace m_trace;
    std::vector<std::int32_t> m_rowOfSite;
    /// By row.
    std::vector<double> m_sharedTicks;
    std::int64_t m_spans = 0;
};

} // namespace

std::vector<OpTotal> rowsOf(const SiteTable& sites, const DeviceSet& devices, const std::string& runDevice) {
    std::vector<OpTotal> rows;
    for (std::size_t index = 0; index < sites.size(); ++index) {
        const Site& site = sites[static_cast<SiteId>(index)];
        if (!site.isReported) {
            continue;
        }
        const std::string& placed = site.placement.reason;
        rows.push_back({.node = site.node,
                        .op = site.op,
                        .kind = site.kind,
                        .requestedDevice = site.requestedDevice.empty() ? runDevice : site.requestedDevice,
                        .device = devices.device(site.placement.used).name(),
                        .reason = placed + (placed.empty() || site.reason.empty() ? "" : "; ") + site.reason,
                        .isTimed = site.isTimed,
                        .source = site.source});
    }
    return rows;
}

CallTrace summarize(const TracedCall& call, const SiteTable& sites, std::vector<OpTotal> rows, std::size_t eventCap) {
    return Summary(call, sites, std::move(rows)).finish(eventCap);
}

} // namespace opscope
