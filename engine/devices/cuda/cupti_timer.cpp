#include "engine/devices/cuda/entry_points.h"
#include "engine/devices/cuda/work_timer.h"
#include "engine/platform/cycle_clock.h"

#include <cupti_activity.h>
#include <cupti_version.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace opscope::cuda {
namespace {

/// From CUDA 13 on, a version is xxyyzz. Within one major version, records only grow at their ends.
constexpr std::uint32_t kMajor = CUPTI_API_VERSION / 10000;
constexpr std::size_t kBufferBytes = std::size_t{1} << 20;
constexpr auto kTagKind = CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0;

/// A tag is recorded only along with the call that it was pushed for, and cuBLAS calls through the runtime.
constexpr std::array kActivities{
    CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_RUNTIME,
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

struct Api {
    explicit Api(const VendorLibrary& library) {
        library.bind(cuptiGetVersion, "cuptiGetVersion");
        std::uint32_t version = 0;
        if (cuptiGetVersion(&version) != CUPTI_SUCCESS || version / 10000 != kMajor) {
            throw Unavailable(fmt::format("CUPTI ({}) has version {}, but only that of CUDA {} can be read",
                                          library.path().native(), version, kMajor));
        }
        OPSCOPE_CUPTI(OPSCOPE_BIND_EXPORT)
    }

    template <typename Failure = RunError>
    void check(CUptiResult result, const char* call) const {
        if (result != CUPTI_SUCCESS) {
            const char* name = nullptr;
            const bool isNamed = cuptiGetResultString(result, &name) == CUPTI_SUCCESS && name != nullptr;
            throw Failure(fmt::format("{} failed with {}", call,
                                      isNamed ? name : fmt::format("CUPTI error {}", static_cast<int>(result))));
        }
    }

    OPSCOPE_CUPTI(OPSCOPE_DECLARE_EXPORT)
};

/// A kernel, a copy or a fill.
struct Activity {
    std::uint64_t startNs;
    std::uint64_t endNs;
    std::uint32_t correlationId;
    /// 0 outside a graph.
    std::uint64_t graphNodeId;
};

template <typename Record>
Activity activityOf(const CUpti_Activity* record) {
    const auto* full = reinterpret_cast<const Record*>(record);
    return {full->start, full->end, full->correlationId, full->graphNodeId};
}

/// What CUPTI's callbacks have reported during one trace.
struct Recording {
    explicit Recording(const Api& cupti) : api(cupti) {}

    void add(const CUpti_Activity* record) {
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
            activities.push_back(activityOf<CUpti_ActivityKernel10>(record));
        } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
            activities.push_back(activityOf<CUpti_ActivityMemcpy6>(record));
        } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
            activities.push_back(activityOf<CUpti_ActivityMemset4>(record));
        } else if (record->kind == CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION) {
            const auto* link = reinterpret_cast<const CUpti_ActivityExternalCorrelation*>(record);
            if (link->externalKind == kTagKind) {
                callTags[std::uint32_t{link->correlationId}] = static_cast<std::int32_t>(link->externalId);
            }
        }
    }

    DeviceTrace trace(std::size_t dropped) const {
        DeviceTrace result{.method = "cupti"};
        std::size_t unplaced = 0;
        for (const Activity& activity : activities) {
            const auto node = nodeTags.find(activity.graphNodeId);
            const auto call = callTags.find(activity.correlationId);
            if (node == nodeTags.end() && call == callTags.end()) {
                continue; // Another device's work, or cuBLAS setting itself up.
            }
            if (activity.startNs == 0 || activity.endNs < activity.startNs) {
                ++dropped;
                continue;
            }
            unplaced += activity.graphNodeId != 0 && node == nodeTags.end() ? 1 : 0;
            result.spans.push_back({node != nodeTags.end() ? node->second : call->second,
                                    static_cast<std::int64_t>(activity.startNs),
                                    static_cast<std::int64_t>(activity.endNs)});
        }
        std::ranges::stable_sort(result.spans, {}, &DeviceSpan::startNs);
        std::vector<std::string> gaps;
        if (dropped > 0) {
            gaps.push_back(fmt::format("CUPTI dropped {} records", dropped));
        }
        if (unplaced > 0) {
            gaps.push_back(fmt::format("{} spans are known only as parts of their graph", unplaced));
        }
        if (result.spans.empty() && sawWork) {
            gaps.emplace_back("CUPTI reported none of the work");
        }
        result.shortfall = fmt::format("{}", fmt::join(gaps, "; "));
        return result;
    }

    Api api;
    std::vector<Activity> activities;
    std::unordered_map<std::uint32_t, std::int32_t> callTags;
    std::unordered_map<std::uint64_t, std::int32_t> nodeTags;
    std::atomic<bool> sawWork = false;
};

/// CUPTI serves one client in a process, gives its buffer callbacks no argument of ours, and has a thread of its own.
/// So there is one recording, and CUPTI's functions that call back must not be called under the lock.
std::mutex g_mutex;
Recording* g_recording = nullptr;
/// The tag of the work that this thread is capturing.
thread_local std::optional<std::int32_t> t_capturedTag;

std::uint64_t CUPTIAPI timestamp() {
    return static_cast<std::uint64_t>(steadyNanoseconds());
}

void CUPTIAPI provideBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* mostRecords) {
    *buffer = static_cast<std::uint8_t*>(std::calloc(kBufferBytes, 1));
    *size = *buffer != nullptr ? kBufferBytes : 0;
    *mostRecords = 0;
}

void CUPTIAPI readBuffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                         std::size_t usedBytes) {
    const std::scoped_lock lock(g_mutex);
    CUpti_Activity* record = nullptr;
    while (g_recording != nullptr && usedBytes > 0 &&
           g_recording->api.cuptiActivityGetNextRecord(buffer, usedBytes, &record) == CUPTI_SUCCESS) {
        g_recording->add(record);
    }
    std::free(buffer);
}

/// A node takes the tag under which it is captured, and passes it to the copy that instantiation makes. Both happen on
/// the thread that uses the device, which alone touches `nodeTags`.
void CUPTIAPI noteGraphNode(void* client, CUpti_CallbackDomain domain, CUpti_CallbackId event, const void* data) {
    const bool isClone = event == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
    if (domain != CUPTI_CB_DOMAIN_RESOURCE || (!isClone && event != CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)) {
        return;
    }
    Recording& recording = *static_cast<Recording*>(client);
    const auto& graph =
        *static_cast<const CUpti_GraphData*>(static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
    const auto idOf = [&](CUgraphNode node) {
        std::uint64_t id = 0;
        return recording.api.cuptiGetGraphNodeId(node, &id) == CUPTI_SUCCESS ? id : 0;
    };
    std::optional<std::int32_t> tag = t_capturedTag;
    if (isClone) {
        const auto original = recording.nodeTags.find(idOf(graph.originalNode));
        tag = original != recording.nodeTags.end() ? std::optional(original->second) : std::nullopt;
    }
    if (const std::uint64_t id = tag ? idOf(graph.node) : 0; id != 0) {
        recording.nodeTags[id] = *tag;
    }
}

class CuptiTimer final : public WorkTimer {
public:
    explicit CuptiTimer(const Api& api) : m_recording(api), m_api(m_recording.api) {}
    ~CuptiTimer() override { stop(); }
    CuptiTimer(const CuptiTimer&) = delete;
    CuptiTimer& operator=(const CuptiTimer&) = delete;

    /// Throws Unavailable.
    void start() {
        {
            const std::scoped_lock lock(g_mutex);
            if (g_recording != nullptr) {
                throw Unavailable("CUPTI is timing another device");
            }
            g_recording = &m_recording;
            m_isRecording = true;
        }
        const auto check = [&](CUptiResult result, const char* call) { m_api.check<Unavailable>(result, call); };
        // This comes first because it fails under another profiler, whose callbacks we must not replace.
        CUpti_SubscriberHandle subscriber = nullptr;
        check(m_api.cuptiSubscribe(&subscriber, noteGraphNode, &m_recording), "cuptiSubscribe");
        m_subscriber = subscriber;
        for (const auto event : {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED}) {
            check(m_api.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, event), "cuptiEnableCallback");
        }
        check(m_api.cuptiActivityRegisterTimestampCallback(timestamp), "cuptiActivityRegisterTimestampCallback");
        check(m_api.cuptiActivityRegisterCallbacks(provideBuffer, readBuffer), "cuptiActivityRegisterCallbacks");
        for (const CUpti_ActivityKind kind : kActivities) {
            check(m_api.cuptiActivityEnable(kind), "cuptiActivityEnable");
            m_enabled.push_back(kind);
        }
    }

    void time(std::int32_t tag, WorkKind kind, CUstream /*stream*/, const std::function<void()>& queueWork) override {
        m_api.check(m_api.cuptiActivityPushExternalCorrelationId(kTagKind, static_cast<std::uint32_t>(tag)),
                    "cuptiActivityPushExternalCorrelationId");
        t_capturedTag = kind == WorkKind::Captured ? std::optional(tag) : std::nullopt;
        try {
            queueWork();
        } catch (...) {
            popTag();
            throw;
        }
        m_api.check(popTag(), "cuptiActivityPopExternalCorrelationId");
        if (kind == WorkKind::Queued) {
            m_recording.sawWork = true;
        }
    }

    DeviceTrace finish() override {
        m_api.check(m_api.cuptiActivityFlushAll(0), "cuptiActivityFlushAll");
        std::size_t dropped = 0;
        m_api.check(m_api.cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped), "cuptiActivityGetNumDroppedRecords");
        m_api.check(stop(), "switching CUPTI off");
        return m_recording.trace(dropped);
    }

private:
    CUptiResult popTag() const {
        t_capturedTag.reset();
        std::uint64_t popped = 0;
        return m_api.cuptiActivityPopExternalCorrelationId(kTagKind, &popped);
    }

    /// Undoes as much of `start` as was done, whatever fails, and returns the first failure.
    CUptiResult stop() noexcept {
        CUptiResult first = CUPTI_SUCCESS;
        const auto note = [&](CUptiResult result) { first = first == CUPTI_SUCCESS ? result : first; };
        for (const CUpti_ActivityKind kind : m_enabled) {
            note(m_api.cuptiActivityDisable(kind));
        }
        if (!std::exchange(m_enabled, {}).empty()) {
            note(m_api.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
        }
        if (m_subscriber != nullptr) {
            note(m_api.cuptiUnsubscribe(std::exchange(m_subscriber, nullptr)));
        }
        if (std::exchange(m_isRecording, false)) {
            const std::scoped_lock lock(g_mutex);
            g_recording = nullptr;
        }
        return first;
    }

    Recording m_recording;
    const Api& m_api;
    bool m_isRecording = false;
    CUpti_SubscriberHandle m_subscriber = nullptr;
    std::vector<CUpti_ActivityKind> m_enabled;
};

Api openCupti(const LibrarySearch& search, Version driver) {
    if (driver.major() < static_cast<int>(kMajor)) {
        throw Unavailable(fmt::format("CUPTI {} needs a driver for CUDA {}, not {}", kMajor, kMajor, driver.text()));
    }
    std::optional<Api> api;
    openFirst(search.candidates(Library::Cupti, kMajor), fmt::format("CUPTI (libcupti.so.{}) was not found", kMajor),
              [&](const VendorLibrary& library) { api.emplace(library); });
    return *api;
}

} // namespace

std::string whyNoCupti(const LibrarySearch& search, Version driver) {
    try {
        openCupti(search, driver);
        return {};
    } catch (const Unavailable& error) {
        return error.problem();
    }
}

std::unique_ptr<WorkTimer> startCuptiTimer(const LibrarySearch& search, Version driver) {
    auto timer = std::make_unique<CuptiTimer>(openCupti(search, driver));
    timer->start();
    return timer;
}

} // namespace opscope::cuda
