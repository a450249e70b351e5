#pragma once

#include "tests/standin/gpu/memory.h"
#include "tests/standin/gpu/refusal.h"

#include <deque>
#include <functional>
#include <memory>
#include <thread>

namespace opscope::standin {

/// No two handles of any kind are alike, so that a stale one is always noticed.
std::uintptr_t nextHandleNumber();

template <class Handle>
Handle newHandle() {
    return pointerTo<std::remove_pointer_t<Handle>>(nextHandleNumber());
}

/// The live objects of one kind. Queued work may keep one alive after its handle has gone.
template <class Handle, class Object>
class Handles {
public:
    Handle add(std::shared_ptr<Object> object) {
        return m_objects.emplace(newHandle<Handle>(), std::move(object)).first->first;
    }

    const std::shared_ptr<Object>& at(Handle handle) const {
        const auto found = m_objects.find(handle);
        require(found != m_objects.end(), Rule::BadHandle, CUDA_ERROR_INVALID_HANDLE,
                "the handle was never made, or has been destroyed");
        return found->second;
    }

    void remove(Handle handle) {
        at(handle);
        m_objects.erase(handle);
    }

    const std::map<Handle, std::shared_ptr<Object>>& all() const { return m_objects; }

private:
    std::map<Handle, std::shared_ptr<Object>> m_objects;
};

/// The device memory that a piece of work is given.
struct Footprint {
    /// Those that lie in no block, such as a kernel's numbers, are ignored.
    std::vector<std::uintptr_t> addresses;
    bool isUpload = false;
};

/// Something for the device to do later, in a stream or as a node of a graph.
struct Work {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    std::function<void()> run;
    bool touchesPageableMemory = false;
    Footprint footprint;
};

struct Condition {
    std::optional<unsigned> atLaunch;
    bool hasNode = false;
    unsigned value = 0;
};

using Conditions = std::map<CUgraphConditionalHandle, std::shared_ptr<Condition>>;

struct Node {
    CUgraphNode handle = nullptr;
    std::vector<CUgraphNode> dependencies;
    Work work;

    // The rest is for conditional nodes.
    std::shared_ptr<Condition> condition;
    CUgraph body = nullptr;
    bool isLoop = false;
};

struct Instance;

struct Graph {
    /// Each comes after its dependencies.
    std::deque<Node> nodes;
    /// Set for the body of a conditional node.
    Graph* parent = nullptr;
    /// The outermost graph keeps those of all its bodies.
    Conditions conditions;
    CUgraphExec lastInstance = nullptr;

    Graph& root() { return parent != nullptr ? parent->root() : *this; }
    /// Throws Refusal if the graph cannot hold it.
    Node& add(Work work, std::vector<CUgraphNode> dependencies);
};

struct Stream;

struct Capture {
    CUgraph graph = nullptr;
    bool ownsGraph = true;
    const Stream* origin = nullptr;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    std::thread::id thread = std::this_thread::get_id();
    bool isSpoiled = false;
    bool hasEnded = false;
};

struct Stream {
    /// It is ordered with the legacy stream.
    bool isBlocking = true;
    std::deque<std::function<void()>> queue;
    std::uint64_t finishedCount = 0;

    std::shared_ptr<Capture> capture;
    /// What the next captured node depends on.
    std::vector<CUgraphNode> frontier;

    std::uint64_t submittedCount() const { return finishedCount + queue.size(); }
};

/// An event, as one call has recorded it.
struct Mark {
    std::shared_ptr<Stream> stream;
    /// It has happened once the stream has finished this much.
    std::uint64_t position = 0;
    std::int64_t timeNs = 0;

    /// In place of the above, if it was recorded during a capture.
    std::shared_ptr<Capture> capture;
    std::vector<CUgraphNode> frontier;
};

struct Event {
    bool isTimed = true;
    std::shared_ptr<Mark> mark;
};

struct Kernel;

struct Module {
    std::string source;
    bool isLoaded = true;
};

struct Function {
    std::shared_ptr<Module> module;
    const Kernel* kernel = nullptr;
};

struct BlasHandle {
    CUstream stream = nullptr;
    Range workspace;
};

struct RtcProgram {
    std::string source;
    std::string log;
    std::string image;
};

} // namespace opscope::standin
