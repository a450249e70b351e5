#pragma once

#include "tests/standin/gpu/objects.h"

#include <cublas_v2.h>
#include <nvrtc.h>

#include <list>

namespace opscope::standin {

/// Everything that the driver and the libraries know. There is one device, with its primary context.
struct Gpu {
    Machine machine;
    bool isInitialized = false;
    CUcontext context = newHandle<CUcontext>();
    int contextUsers = 0;
    CUresult stickyError = CUDA_SUCCESS;
    CUresult plantedError = CUDA_SUCCESS;
    /// Of the call that is being served.
    std::uint32_t correlation = 0;

    Memory device{Memory::Kind::Device};
    Memory pinned{Memory::Kind::Pinned};

    std::shared_ptr<Stream> legacyStream = std::make_shared<Stream>();
    Handles<CUstream, Stream> streams;
    Handles<CUevent, Event> events;
    Handles<CUmodule, Module> modules;
    Handles<CUfunction, Function> functions;
    Handles<CUgraph, Graph> graphs;
    Handles<CUgraphExec, Instance> instances;
    Handles<cublasHandle_t, BlasHandle> blasHandles;
    Handles<nvrtcProgram, RtcProgram> programs;
    /// Of the work that is queued and has not run, in the order of its queuing.
    std::list<Footprint> pending;
    /// Those of the graph that is running, or null.
    const Conditions* conditions = nullptr;

    std::vector<Violation> violations;
    Counts counts;
};

Gpu& gpu();

/// What belongs to the calling thread.
struct Caller {
    CUcontext context = nullptr;
    CUstreamCaptureMode captureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;
};

Caller& caller();

enum class Needs : std::uint8_t { Nothing, Init, Context };

/// Serves a call of an entry point, one at a time. A Refusal becomes its result, and is noted if it names a rule.
CUresult serve(const char* name, Needs needs, const std::function<void()>& body);

/// Throws Refusal unless all the bytes lie in one live block.
void requireBlock(const Memory& memory, std::uintptr_t address, std::size_t bytes);

// Streams and their capture, in streams.cpp.

const std::shared_ptr<Stream>& streamOf(CUstream handle);
/// Queues the work, or makes a node of it if the stream is capturing.
void submit(CUstream handle, Work work);
/// Refuses a call that must not be made while this thread, or for some modes any thread, is capturing.
void requireSafeFromCapture();

// Graphs, in graphs.cpp.

/// With the bodies of its conditional nodes.
void destroyGraph(CUgraph handle);

// Modules, in modules.cpp.

/// What the stand-in for NVRTC gives as a CUBIN.
std::string makeImage(int architecture, const std::string& source);

} // namespace opscope::standin
