#include "tests/standin/gpu/gpu.h"

#include "tests/standin/gpu/tracer.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace opscope::standin {
namespace {

std::recursive_mutex g_mutex;

/// Never destroyed, as a back end may close while the process exits.
std::unique_ptr<Gpu>& storage() {
    static auto* const kStorage = new std::unique_ptr<Gpu>(std::make_unique<Gpu>());
    return *kStorage;
}

void requireNeeds(Needs needs) {
    require(needs == Needs::Nothing || gpu().isInitialized, Rule::NotInitialized, CUDA_ERROR_NOT_INITIALIZED,
            "cuInit has not been called");
    if (needs == Needs::Context) {
        require(caller().context == gpu().context && gpu().contextUsers > 0, Rule::NoContext,
                CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
        if (gpu().stickyError != CUDA_SUCCESS) {
            throw Refusal(gpu().stickyError);
        }
    }
}

} // namespace

std::uintptr_t nextHandleNumber() {
    static std::uintptr_t last = 0x1000;
    return last += 16;
}

Gpu& gpu() {
    return *storage();
}

Caller& caller() {
    thread_local Caller state;
    return state;
}

CUresult serve(const char* name, Needs needs, const std::function<void()>& body) {
    const std::scoped_lock lock(g_mutex);
    try {
        requireNeeds(needs);
        if (needs == Needs::Context) {
            gpu().correlation = tracer::noteCall();
        }
        body();
        return CUDA_SUCCESS;
    } catch (const Refusal& refusal) {
        if (refusal.rule) {
            gpu().violations.push_back({*refusal.rule, refusal.code, std::string(name) + ": " + refusal.what()});
        }
        return refusal.code;
    }
}

void requireBlock(const Memory& memory, std::uintptr_t address, std::size_t bytes) {
    require(memory.find(address, bytes) != nullptr, Rule::OutOfBounds, CUDA_ERROR_INVALID_VALUE,
            "the bytes do not lie within one live allocation of the right kind");
}

void restart(const Machine& machine) {
    const std::scoped_lock lock(g_mutex);
    storage().reset();
    storage() = std::make_unique<Gpu>();
    gpu().machine = machine;
    caller() = {};
    tracer::restart();
}

std::vector<Violation> takeViolations() {
    const std::scoped_lock lock(g_mutex);
    return std::exchange(gpu().violations, {});
}

Counts takeCounts() {
    const std::scoped_lock lock(g_mutex);
    return std::exchange(gpu().counts, {});
}

std::map<std::string, std::size_t> liveObjects() {
    const std::scoped_lock lock(g_mutex);
    const Gpu& all = gpu();
    const std::initializer_list<std::pair<std::size_t, const char*>> kinds{
        {all.contextUsers, "holds on the context"},
        {all.device.blockCount(), "device blocks"},
        {all.pinned.blockCount(), "pinned blocks"},
        {all.streams.all().size(), "streams"},
        {all.events.all().size(), "events"},
        {all.modules.all().size(), "modules"},
        {all.graphs.all().size(), "graphs"},
        {all.instances.all().size(), "executable graphs"},
        {all.blasHandles.all().size(), "cuBLAS handles"},
        {all.programs.all().size(), "NVRTC programs"}};
    std::map<std::string, std::size_t> live;
    for (const auto& [count, kind] : kinds) {
        if (count > 0) {
            live[kind] = count;
        }
    }
    return live;
}

void failNextWork(int code) {
    const std::scoped_lock lock(g_mutex);
    gpu().plantedError = static_cast<CUresult>(code);
}

} // namespace opscope::standin
