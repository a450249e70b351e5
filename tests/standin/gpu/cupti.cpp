// The stand-in for CUPTI: activity records, and the callbacks for a graph's nodes.

#include "tests/standin/gpu/gpu.h"
#include "tests/standin/gpu/tracer.h"

#include <cupti_activity.h>
#include <cupti_version.h>

#include <chrono>
#include <cstring>
#include <set>
#include <utility>

using namespace opscope::standin;

namespace {

struct Tracer {
    CUpti_SubscriberHandle subscriber = nullptr;
    CUpti_CallbackFunc callback = nullptr;
    void* userData = nullptr;
    std::set<CUpti_CallbackId> callbackIds;

    CUpti_TimestampCallbackFunc clock = nullptr;
    CUpti_BuffersCallbackRequestFunc requestBuffer = nullptr;
    CUpti_BuffersCallbackCompleteFunc completeBuffer = nullptr;
    std::set<CUpti_ActivityKind> kinds;
    std::map<std::pair<std::thread::id, CUpti_ExternalCorrelationKind>, std::vector<std::uint64_t>> externalIds;

    std::uint32_t lastCorrelation = 0;
    std::deque<std::string> records;
    std::size_t droppedCount = 0;
};

Tracer& state() {
    static auto* const kTracer = new Tracer;
    return *kTracer;
}

std::uint64_t now() {
    return state().clock != nullptr ? state().clock() : std::chrono::system_clock::now().time_since_epoch().count();
}

template <class Record>
void keep(const Record& record) {
    static_assert(sizeof record % 8 == 0);
    state().records.emplace_back(reinterpret_cast<const char*>(&record), sizeof record);
}

std::size_t recordBytes(CUpti_ActivityKind kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return sizeof(CUpti_ActivityKernel10);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return sizeof(CUpti_ActivityMemcpy6);
    case CUPTI_ACTIVITY_KIND_DRIVER:
        return sizeof(CUpti_ActivityAPI);
    default:
        return sizeof(CUpti_ActivityExternalCorrelation);
    }
}

template <class Record>
void runAndRecord(CUpti_ActivityKind kind, const Work& work, std::uint32_t correlation, CUgraphNode node) {
    Record record{};
    record.kind = kind;
    record.correlationId = correlation;
    record.graphNodeId = addressOf(node);
    record.graphId = node != nullptr ? 1 : 0;
    record.start = now();
    work.run();
    record.end = now();
    if (state().kinds.contains(kind)) {
        keep(record);
    }
}

void notify(CUpti_CallbackId id, CUpti_GraphData data) {
    if (state().callbackIds.contains(id)) {
        const CUpti_ResourceData resource{.context = gpu().context, .resourceDescriptor = &data};
        state().callback(state().userData, CUPTI_CB_DOMAIN_RESOURCE, id, &resource);
    }
}

/// Fills one of the client's buffers.
void deliver() {
    std::deque<std::string>& records = state().records;
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t mostRecords = 0;
    state().requestBuffer(&buffer, &size, &mostRecords);
    if (buffer == nullptr || size < records.front().size()) {
        state().droppedCount += records.size();
        records.clear();
        return;
    }
    requireArgument(addressOf(buffer) % 8 == 0, "the buffer is not aligned to 8 bytes");
    std::size_t used = 0;
    for (; !records.empty() && used + records.front().size() <= size; records.pop_front()) {
        std::memcpy(buffer + used, records.front().data(), records.front().size());
        used += records.front().size();
    }
    state().completeBuffer(nullptr, 0, buffer, size, used);
}

void requireOrder(bool holds, const char* otherwise) {
    require(holds, Rule::TracerOrder, CUDA_ERROR_ILLEGAL_STATE, otherwise);
}

void requireSubscriber(CUpti_SubscriberHandle subscriber) {
    requireArgument(subscriber != nullptr && subscriber == state().subscriber, "there is no such subscriber");
}

CUptiResult serveTracer(const char* name, const std::function<void()>& body) {
    return serve(name, Needs::Nothing, body) == CUDA_SUCCESS ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

} // namespace

namespace opscope::standin::tracer {

void restart() {
    state() = {};
}

bool isTimingKernels() {
    return state().kinds.contains(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

/// An external id is noted only beside the record of a call.
std::uint32_t noteCall() {
    const std::uint32_t correlation = ++state().lastCorrelation;
    if (!state().kinds.contains(CUPTI_ACTIVITY_KIND_DRIVER)) {
        return correlation;
    }
    for (const auto& [owner, ids] : state().externalIds) {
        if (owner.first == std::this_thread::get_id() && !ids.empty() &&
            state().kinds.contains(CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION)) {
            keep(CUpti_ActivityExternalCorrelation{CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION, owner.second, ids.back(),
                                                   correlation});
        }
    }
    keep(CUpti_ActivityAPI{
        .kind = CUPTI_ACTIVITY_KIND_DRIVER, .start = now(), .end = now(), .correlationId = correlation});
    return correlation;
}

void noteNodeCreated(CUgraphNode node) {
    notify(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, {.node = node});
}

void noteNodeCloned(CUgraphNode node, CUgraphNode original) {
    notify(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, {.node = node, .originalNode = original});
}

void run(const Work& work, std::uint32_t correlation, CUgraphNode node) {
    if (work.type == CU_GRAPH_NODE_TYPE_KERNEL) {
        runAndRecord<CUpti_ActivityKernel10>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, work, correlation, node);
    } else if (work.type == CU_GRAPH_NODE_TYPE_MEMCPY) {
        runAndRecord<CUpti_ActivityMemcpy6>(CUPTI_ACTIVITY_KIND_MEMCPY, work, correlation, node);
    } else {
        work.run();
    }
}

} // namespace opscope::standin::tracer

CUptiResult cuptiGetVersion(uint32_t* version) {
    *version = CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** str) {
    *str = result == CUPTI_SUCCESS ? "CUPTI_SUCCESS" : "an error of the stand-in";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* subscriber, CUpti_CallbackFunc callback, void* userdata) {
    return serveTracer(__func__, [&] {
        requireOrder(state().subscriber == nullptr, "there can be only one subscriber");
        *subscriber = state().subscriber = newHandle<CUpti_SubscriberHandle>();
        state().callback = callback;
        state().userData = userdata;
    });
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber) {
    return serveTracer(__func__, [&] {
        requireSubscriber(subscriber);
        state().subscriber = nullptr;
        state().callbackIds.clear();
    });
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                                CUpti_CallbackId cbid) {
    return serveTracer(__func__, [&] {
        requireSubscriber(subscriber);
        requireArgument(domain == CUPTI_CB_DOMAIN_RESOURCE, "the stand-in has callbacks only for resources");
        if (enable != 0) {
            state().callbackIds.insert(cbid);
        } else {
            state().callbackIds.erase(cbid);
        }
    });
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t* nodeId) {
    return serveTracer(__func__, [&] {
        requireArgument(node != nullptr, "there is no node");
        *nodeId = addressOf(node);
    });
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp) {
    return serveTracer(__func__, [&] {
        requireOrder(state().kinds.empty(), "the clock has to be set before any kind is enabled");
        state().clock = funcTimestamp;
    });
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
    return serveTracer(__func__, [&] {
        state().requestBuffer = funcBufferRequested;
        state().completeBuffer = funcBufferCompleted;
    });
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    return serveTracer(__func__, [&] {
        requireOrder(state().requestBuffer != nullptr, "the callbacks for buffers have to be registered first");
        state().kinds.insert(kind);
    });
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    return serveTracer(__func__, [&] { state().kinds.erase(kind); });
}

CUptiResult cuptiActivityPushExternalCorrelationId(CUpti_ExternalCorrelationKind kind, uint64_t id) {
    return serveTracer(__func__, [&] { state().externalIds[{std::this_thread::get_id(), kind}].push_back(id); });
}

CUptiResult cuptiActivityPopExternalCorrelationId(CUpti_ExternalCorrelationKind kind, uint64_t* lastId) {
    return serveTracer(__func__, [&] {
        std::vector<std::uint64_t>& ids = state().externalIds[{std::this_thread::get_id(), kind}];
        requireOrder(!ids.empty(), "this thread has pushed no id");
        if (lastId != nullptr) {
            *lastId = ids.back();
        }
        ids.pop_back();
    });
}

/// It does not wait for the device, so work that is still queued has no record.
CUptiResult cuptiActivityFlushAll(uint32_t /*flag*/) {
    return serveTracer(__func__, [&] {
        while (!state().records.empty()) {
            deliver();
        }
    });
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t validBufferSizeBytes, CUpti_Activity** record) {
    std::uint8_t* next =
        *record == nullptr ? buffer : reinterpret_cast<uint8_t*>(*record) + recordBytes((*record)->kind);
    if (next >= buffer + validBufferSizeBytes) {
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    }
    *record = reinterpret_cast<CUpti_Activity*>(next);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*streamId*/, size_t* dropped) {
    return serveTracer(__func__, [&] { *dropped = std::exchange(state().droppedCount, 0); });
}
