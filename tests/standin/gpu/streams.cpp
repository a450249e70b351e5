// The driver's entry points for streams, events and capture. Work runs only when the host waits for it.

#include "tests/standin/gpu/gpu.h"
#include "tests/standin/gpu/tracer.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

using namespace opscope::standin;

namespace {

/// Whatever goes wrong on the device lasts.
void runUntil(Stream& stream, std::uint64_t position) {
    const Memory::Opened opened(gpu().device);
    try {
        while (stream.finishedCount < position) {
            const std::function<void()> next = std::move(stream.queue.front());
            stream.queue.pop_front();
            ++stream.finishedCount;
            if (gpu().plantedError != CUDA_SUCCESS) {
                throw Refusal(gpu().plantedError);
            }
            next();
        }
    } catch (Refusal& refusal) {
        const bool isOwnCode = refusal.code >= CUDA_ERROR_ILLEGAL_ADDRESS || !refusal.rule;
        refusal.code = isOwnCode ? refusal.code : CUDA_ERROR_ILLEGAL_ADDRESS;
        gpu().stickyError = refusal.code;
        throw;
    }
}

void waitFor(Stream& waiting, const std::shared_ptr<Stream>& other, std::uint64_t position) {
    if (&waiting != other.get() && other->finishedCount < position) {
        waiting.queue.emplace_back([other, position] { runUntil(*other, position); });
    }
}

bool sharesBlock(const Footprint& one, const Footprint& other) {
    return std::ranges::any_of(one.addresses, [&](std::uintptr_t address) {
        const Range* block = gpu().device.find(address, 1);
        return block != nullptr &&
               std::ranges::any_of(other.addresses, [&](std::uintptr_t used) { return block->holds(used, 1); });
    });
}

/// Work runs as late as it may. So what was queued before this and has still not run is in no order with it.
void startWork(std::list<Footprint>::iterator work) {
    const bool races = std::any_of(gpu().pending.begin(), work, [&](const Footprint& earlier) {
        return (work->isUpload || earlier.isUpload) && sharesBlock(*work, earlier);
    });
    gpu().pending.erase(work);
    require(!races, Rule::StreamRace, CUDA_ERROR_LAUNCH_FAILED,
            "an upload and work on another stream use one block, and neither waits for the other");
}

[[noreturn]] void spoil(Capture& capture, CUresult code, const char* message) {
    capture.isSpoiled = true;
    throw Refusal(Rule::IllegalInCapture, code, message);
}

void requireUnspoiled(const Capture& capture) {
    if (capture.isSpoiled) {
        throw Refusal(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    }
}

/// The legacy stream and the blocking ones wait for each other.
void orderWithLegacyStream(Stream& stream) {
    const std::shared_ptr<Stream>& legacy = gpu().legacyStream;
    if (&stream != legacy.get()) {
        if (stream.isBlocking) {
            waitFor(stream, legacy, legacy->submittedCount());
        }
        return;
    }
    for (const auto& [handle, other] : gpu().streams.all()) {
        if (other->isBlocking && other->capture) {
            spoil(*other->capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                  "the legacy stream cannot be used while a blocking stream is capturing");
        }
        if (other->isBlocking) {
            waitFor(stream, other, other->submittedCount());
        }
    }
}

/// Null if the event has never been recorded.
const Mark* uncapturedMark(CUevent event) {
    const Mark* mark = gpu().events.at(event)->mark.get();
    if (mark != nullptr && mark->capture) {
        spoil(*mark->capture, CUDA_ERROR_CAPTURED_EVENT, "the event was last recorded during a capture");
    }
    return mark;
}

void record(CUevent handle, CUstream streamHandle, unsigned flags) {
    Event& event = *gpu().events.at(handle);
    const std::shared_ptr<Stream>& stream = streamOf(streamHandle);
    const bool isExternal = flags == CU_EVENT_RECORD_EXTERNAL;
    requireArgument(!isExternal || stream->capture, "an external record needs a capture");
    const auto mark = std::make_shared<Mark>();
    if (stream->capture && !isExternal) {
        mark->capture = stream->capture;
        mark->frontier = stream->frontier;
    } else {
        submit(streamHandle, {CU_GRAPH_NODE_TYPE_EVENT_RECORD, [weak = std::weak_ptr(mark)] {
                                  if (const std::shared_ptr<Mark> live = weak.lock()) {
                                      live->timeNs = std::chrono::steady_clock::now().time_since_epoch().count();
                                  }
                              }});
        mark->stream = stream;
        mark->position = stream->submittedCount();
    }
    event.mark = mark;
}

/// This is how a second stream joins a capture, and how the first one takes it back in.
void waitInCapture(Stream& stream, const Mark& mark) {
    if (!mark.capture || mark.capture->hasEnded) {
        require(stream.capture != nullptr, Rule::IllegalInCapture, CUDA_ERROR_CAPTURED_EVENT,
                "the event belongs to a capture that has ended");
        spoil(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION, "the event is not one of this capture");
    }
    if (stream.capture && stream.capture != mark.capture) {
        spoil(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_MERGE, "this would merge two captures");
    }
    stream.capture = mark.capture;
    for (CUgraphNode node : mark.frontier) {
        if (std::ranges::count(stream.frontier, node) == 0) {
            stream.frontier.push_back(node);
        }
    }
}

void begin(CUstream handle, CUgraph graph, std::vector<CUgraphNode> frontier, CUstreamCaptureMode mode) {
    Stream& stream = *streamOf(handle);
    require(&stream != gpu().legacyStream.get(), Rule::CaptureSequence, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
            "the legacy stream cannot be captured");
    require(!stream.capture, Rule::CaptureSequence, CUDA_ERROR_ILLEGAL_STATE, "the stream is capturing already");
    stream.capture = std::make_shared<Capture>(
        Capture{.graph = graph != nullptr ? graph : gpu().graphs.add(std::make_shared<Graph>()),
                .ownsGraph = graph == nullptr,
                .origin = &stream,
                .mode = mode});
    stream.frontier = std::move(frontier);
}

/// Takes every stream out of the capture. False if one has work that the origin has not waited for.
bool dissolve(const std::shared_ptr<Capture>& capture) {
    std::set<CUgraphNode> joined(capture->origin->frontier.begin(), capture->origin->frontier.end());
    if (gpu().graphs.all().contains(capture->graph)) {
        const std::deque<Node>& nodes = gpu().graphs.at(capture->graph)->nodes;
        for (std::size_t index = nodes.size(); index-- > 0;) {
            if (joined.contains(nodes[index].handle)) {
                joined.insert(nodes[index].dependencies.begin(), nodes[index].dependencies.end());
            }
        }
    }
    bool isJoined = true;
    for (const auto& [handle, stream] : gpu().streams.all()) {
        if (stream->capture == capture) {
            isJoined &= std::ranges::all_of(stream->frontier, [&](CUgraphNode node) { return joined.contains(node); });
            stream->capture.reset();
            stream->frontier.clear();
        }
    }
    capture->hasEnded = true;
    return isJoined;
}

Stream& capturingStream(CUstream handle) {
    Stream& stream = *streamOf(handle);
    require(stream.capture != nullptr, Rule::CaptureSequence, CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing");
    return stream;
}

} // namespace

namespace opscope::standin {

const std::shared_ptr<Stream>& streamOf(CUstream handle) {
    return handle == nullptr || handle == CU_STREAM_LEGACY ? gpu().legacyStream : gpu().streams.at(handle);
}

void submit(CUstream handle, Work work) {
    Stream& stream = *streamOf(handle);
    if (!stream.capture) {
        orderWithLegacyStream(stream);
        const auto pending = gpu().pending.insert(gpu().pending.end(), std::move(work.footprint));
        stream.queue.emplace_back([work = std::move(work), pending, correlation = gpu().correlation] {
            startWork(pending);
            tracer::run(work, correlation, nullptr);
        });
        return;
    }
    requireUnspoiled(*stream.capture);
    try {
        stream.frontier = {gpu().graphs.at(stream.capture->graph)->add(std::move(work), stream.frontier).handle};
    } catch (const Refusal&) {
        stream.capture->isSpoiled = true;
        throw;
    }
}

void requireSafeFromCapture() {
    const CUstreamCaptureMode mode = caller().captureMode;
    bool isSafe = true;
    for (const auto& [handle, stream] : gpu().streams.all()) {
        Capture* capture = stream->capture.get();
        if (capture == nullptr || mode == CU_STREAM_CAPTURE_MODE_RELAXED) {
            continue;
        }
        if (capture->thread == std::this_thread::get_id()
                ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED
                : capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && mode == CU_STREAM_CAPTURE_MODE_GLOBAL) {
            capture->isSpoiled = true;
            isSafe = false;
        }
    }
    require(isSafe, Rule::IllegalInCapture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "this is unsafe during a capture");
}

} // namespace opscope::standin

CUresult cuStreamCreate(CUstream* phStream, unsigned flags) {
    return serve(__func__, Needs::Context, [&] {
        *phStream = gpu().streams.add(std::make_shared<Stream>(Stream{.isBlocking = flags != CU_STREAM_NON_BLOCKING}));
    });
}

/// The driver lets queued work finish.
CUresult cuStreamDestroy(CUstream hStream) {
    return serve(__func__, Needs::Context, [&] {
        const std::shared_ptr<Stream> stream = gpu().streams.at(hStream);
        require(!stream->capture, Rule::CaptureSequence, CUDA_ERROR_ILLEGAL_STATE, "the stream is still capturing");
        gpu().streams.remove(hStream);
        runUntil(*stream, stream->submittedCount());
    });
}

CUresult cuStreamSynchronize(CUstream hStream) {
    return serve(__func__, Needs::Context, [&] {
        Stream& stream = *streamOf(hStream);
        if (stream.capture) {
            spoil(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a capturing stream cannot be waited for");
        }
        requireSafeFromCapture();
        orderWithLegacyStream(stream);
        ++gpu().counts.syncs;
        runUntil(stream, stream.submittedCount());
    });
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned /*flags*/) {
    return serve(__func__, Needs::Context, [&] {
        Stream& stream = *streamOf(hStream);
        if (const Mark* mark = gpu().events.at(hEvent)->mark.get()) {
            if (stream.capture || mark->capture) {
                waitInCapture(stream, *mark);
            } else {
                waitFor(stream, mark->stream, mark->position);
            }
        }
    });
}

CUresult cuEventCreate(CUevent* phEvent, unsigned flags) {
    return serve(__func__, Needs::Context, [&] {
        *phEvent = gpu().events.add(std::make_shared<Event>(Event{.isTimed = (flags & CU_EVENT_DISABLE_TIMING) == 0}));
    });
}

CUresult cuEventDestroy(CUevent hEvent) {
    return serve(__func__, Needs::Context, [&] { gpu().events.remove(hEvent); });
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    return serve(__func__, Needs::Context, [&] { record(hEvent, hStream, 0); });
}

CUresult cuEventRecordWithFlags(CUevent hEvent, CUstream hStream, unsigned flags) {
    return serve(__func__, Needs::Context, [&] { record(hEvent, hStream, flags); });
}

CUresult cuEventSynchronize(CUevent hEvent) {
    return serve(__func__, Needs::Context, [&] {
        const Mark* mark = uncapturedMark(hEvent);
        requireSafeFromCapture();
        ++gpu().counts.syncs;
        if (mark != nullptr) {
            runUntil(*mark->stream, mark->position);
        }
    });
}

CUresult cuEventElapsedTime(float* pMilliseconds, CUevent hStart, CUevent hEnd) {
    return serve(__func__, Needs::Context, [&] {
        const auto timeNs = [](CUevent event) {
            const Mark* mark = uncapturedMark(event);
            require(mark != nullptr && gpu().events.at(event)->isTimed, Rule::BadHandle, CUDA_ERROR_INVALID_HANDLE,
                    "the event has not been recorded, or has no timing");
            require(mark->stream->finishedCount >= mark->position, Rule::EventNotReady, CUDA_ERROR_NOT_READY,
                    "the event has not happened yet");
            return mark->timeNs;
        };
        *pMilliseconds = static_cast<float>(timeNs(hEnd) - timeNs(hStart)) / 1e6F;
    });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
    return serve(__func__, Needs::Init, [&] { std::swap(*mode, caller().captureMode); });
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
    return serve(__func__, Needs::Context, [&] { begin(hStream, nullptr, {}, mode); });
}

CUresult cuStreamBeginCaptureToGraph(CUstream hStream, CUgraph hGraph, const CUgraphNode* dependencies,
                                     const CUgraphEdgeData* /*dependencyData*/, size_t numDependencies,
                                     CUstreamCaptureMode mode) {
    return serve(__func__, Needs::Context, [&] {
        gpu().graphs.at(hGraph);
        begin(hStream, hGraph, {dependencies, dependencies + numDependencies}, mode);
    });
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph* phGraph) {
    CUgraph ignored = nullptr;
    CUgraph& result = phGraph != nullptr ? *phGraph : ignored;
    result = nullptr;
    return serve(__func__, Needs::Context, [&] {
        const Stream& stream = capturingStream(hStream);
        const std::shared_ptr<Capture> capture = stream.capture;
        require(capture->origin == &stream, Rule::CaptureSequence, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED,
                "the capture began on another stream");
        const bool isRightThread =
            capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == std::this_thread::get_id();
        const bool isJoined = dissolve(capture);
        if (capture->ownsGraph && (capture->isSpoiled || !isJoined || !isRightThread)) {
            destroyGraph(capture->graph);
        }
        require(isRightThread, Rule::CaptureSequence, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD,
                "the capture began on another thread");
        requireUnspoiled(*capture);
        require(isJoined, Rule::CaptureSequence, CUDA_ERROR_STREAM_CAPTURE_UNJOINED, "a fork has not been joined");
        result = capture->graph;
    });
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's names are not in our style
CUresult cuStreamGetCaptureInfo(CUstream hStream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                const CUgraphNode** dependencies, const CUgraphEdgeData** edgeData, size_t* count) {
    return serve(__func__, Needs::Context, [&] {
        const Stream& stream = *streamOf(hStream);
        if (!stream.capture || stream.capture->isSpoiled) {
            *status = stream.capture ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_NONE;
            return;
        }
        *status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
        const auto give = [](auto* to, auto value) {
            if (to != nullptr) {
                *to = value;
            }
        };
        give(id, addressOf(stream.capture.get()));
        give(graph, stream.capture->graph);
        give(dependencies, stream.frontier.data());
        give(edgeData, nullptr);
        give(count, stream.frontier.size());
    });
}

CUresult cuStreamUpdateCaptureDependencies(CUstream hStream, CUgraphNode* dependencies,
                                           const CUgraphEdgeData* /*dependencyData*/, size_t numDependencies,
                                           unsigned flags) {
    return serve(__func__, Needs::Context, [&] {
        Stream& stream = capturingStream(hStream);
        requireUnspoiled(*stream.capture);
        std::vector<CUgraphNode> frontier(dependencies, dependencies + numDependencies);
        if (flags == CU_STREAM_ADD_CAPTURE_DEPENDENCIES) {
            frontier.insert(frontier.end(), stream.frontier.begin(), stream.frontier.end());
        }
        stream.frontier = std::move(frontier);
    });
}
