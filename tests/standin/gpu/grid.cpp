#include "tests/standin/gpu/grid.h"

#include "tests/standin/gpu/fiber.h"
#include "tests/standin/gpu/race_detector.h"
#include "tests/standin/gpu/refusal.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <span>

namespace opscope::standin {

/// threadIdx, blockIdx, blockDim and gridDim.
struct Position { // NOLINT(misc-use-internal-linkage): the type of an export
    Dim3 thread;
    Dim3 block;
    Dim3 blockSize;
    Dim3 gridSize;
};

extern "C" {
Position standinPosition;
}

namespace {

constexpr int kWarpSize = 32;
constexpr std::uint64_t kGarbageBits = 0x0101010101010101ULL * kGarbage;

struct Thread {
    enum class State : std::uint8_t { Ready, AtBarrier, AtShuffle, Exited };

    int index = 0;
    State state = State::Ready;
    const void* barrier = nullptr;
    unsigned mask = 0;
    unsigned sourceLane = 0;
    std::uint64_t offered = 0;
    std::uint64_t received = 0;
};

Dim3 unflatten(std::int64_t index, const Dim3& size) {
    return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
            static_cast<unsigned>(index / size.x / size.y)};
}

Fiber& fiberOf(const Thread& thread) {
    static std::deque<Fiber> fibers;
    while (std::ssize(fibers) <= thread.index) {
        fibers.emplace_back();
    }
    return fibers[thread.index];
}

class Grid;
Grid* g_running = nullptr;

class Grid {
public:
    Grid(const Launch& launch, const Surroundings& surroundings)
        : m_launch(launch), m_kernel(*launch.kernel), m_surroundings(surroundings), m_threads(launch.block.count()) {
        for (const std::vector<std::byte>& parameter : launch.parameters) {
            m_parameters.push_back(const_cast<std::byte*>(parameter.data()));
        }
        standinPosition.blockSize = launch.block;
        standinPosition.gridSize = launch.grid;
    }

    /// Backwards, as code that wrongly relies on an order most likely relies on the other one.
    void run() {
        for (m_now.block = m_launch.grid.count() - 1; m_now.block >= 0; --m_now.block) {
            runBlock();
        }
    }

    // The rest of the public functions run on the fiber of the thread that calls them.

    void waitAtBarrier(const void* barrier) {
        m_current->barrier = barrier;
        pause(Thread::State::AtBarrier);
    }

    std::uint64_t shuffle(unsigned mask, std::uint64_t bits, unsigned lane) {
        if ((mask >> (m_current->index % kWarpSize) & 1U) == 0) {
            fault(Rule::Divergence, CUDA_ERROR_ILLEGAL_INSTRUCTION, "is not in the mask of its own shuffle");
        }
        m_current->mask = mask;
        m_current->offered = bits;
        m_current->sourceLane = lane;
        pause(Thread::State::AtShuffle);
        return m_current->received;
    }

    void access(std::uintptr_t address, std::size_t bytes, std::size_t alignment, bool isWrite) {
        if (m_fiber->stack().holds(address, bytes) || (!isWrite && m_kernel.constants.holds(address, bytes))) {
            return;
        }
        checkAddress(address, bytes, alignment);
        RaceDetector& races = m_kernel.shared.holds(address, bytes) ? m_sharedRaces : m_globalRaces;
        if (!races.admits(address, isWrite, m_now)) {
            fault(Rule::Race, CUDA_ERROR_LAUNCH_FAILED,
                  isWrite ? "overwrites what another thread reads, with no barrier between them"
                          : "reads what another thread writes, with no barrier between them");
        }
    }

    void checkAddress(std::uintptr_t address, std::size_t bytes, std::size_t alignment) {
        if (!m_kernel.shared.holds(address, bytes) && m_surroundings.findMemory(address, bytes) == nullptr) {
            fault(Rule::OutOfBounds, CUDA_ERROR_ILLEGAL_ADDRESS, "touches memory outside every live allocation");
        }
        if (address % alignment != 0) {
            fault(Rule::Misaligned, CUDA_ERROR_MISALIGNED_ADDRESS, "uses an address that is not aligned to its type");
        }
    }

    void setConditional(std::uint64_t handle, unsigned value) {
        if (!m_conditionRaces.admits(handle, true, m_now) || !m_conditionRaces.admits(handle, false, m_now)) {
            fault(Rule::Race, CUDA_ERROR_LAUNCH_FAILED, "sets a condition that another thread sets too");
        }
        if (!m_surroundings.setConditional(handle, value)) {
            fault(Rule::ConditionalHandle, CUDA_ERROR_ILLEGAL_ADDRESS, "sets a condition of no running graph");
        }
    }

private:
    static void threadBody() {
        while (true) {
            g_running->m_kernel.run(g_running->m_parameters.data());
            g_running->pause(Thread::State::Exited);
        }
    }

    void pause(Thread::State state) {
        m_current->state = state;
        m_fiber->suspend();
    }

    /// Never returns: an exception cannot pass through the kernel's frames, so `resume` throws it.
    void fault(Rule rule, CUresult code, const char* deed) {
        m_fault.emplace(rule, code,
                        "thread " + std::to_string(m_now.thread) + " of block " + std::to_string(m_now.block) + " of " +
                            m_kernel.name + " " + deed);
        m_fiber->suspend();
    }

    [[noreturn]] void stop(const Refusal& refusal) {
        for (const Thread& thread : m_threads) {
            fiberOf(thread).abandon();
        }
        throw refusal;
    }

    void diverge(const char* where) {
        stop(
            {Rule::Divergence, CUDA_ERROR_LAUNCH_FAILED, "the threads of " + m_kernel.name + " part ways at " + where});
    }

    void resume(Thread& thread) {
        m_current = &thread;
        m_fiber = &fiberOf(thread);
        m_now.thread = thread.index;
        standinPosition.thread = unflatten(thread.index, m_launch.block);
        m_fiber->resume(threadBody);
        if (m_fault) {
            stop(*m_fault);
        }
    }

    void runBlock() {
        standinPosition.block = unflatten(m_now.block, m_launch.grid);
        std::memset(pointerTo(m_kernel.shared.start), kGarbage, m_kernel.shared.bytes);
        m_sharedRaces.clear();
        for (int index = 0; Thread & thread : m_threads) {
            thread = {.index = index++};
        }
        do {
            ++m_now.phase;
            for (std::size_t first = 0; first < m_threads.size(); first += kWarpSize) {
                runWarp(
                    std::span(m_threads).subspan(first, std::min<std::size_t>(kWarpSize, m_threads.size() - first)));
            }
        } while (passBarrier());
    }

    /// Until all its threads wait at a barrier or have exited.
    void runWarp(std::span<Thread> warp) {
        do {
            for (Thread& thread : warp) {
                if (thread.state == Thread::State::Ready) {
                    resume(thread);
                }
            }
        } while (passShuffle(warp));
    }

    bool passShuffle(std::span<Thread> warp) {
        const auto first = std::ranges::find(warp, Thread::State::AtShuffle, &Thread::state);
        if (first == warp.end()) {
            return false;
        }
        const unsigned mask = first->mask;
        unsigned arrived = 0;
        for (unsigned lane = 0; lane < warp.size(); ++lane) {
            if ((mask >> lane & 1U) == 0 || warp[lane].state == Thread::State::Exited) {
                continue;
            }
            if (warp[lane].state != Thread::State::AtShuffle || warp[lane].mask != mask) {
                diverge("a shuffle");
            }
            arrived |= 1U << lane;
        }
        for (Thread& thread : warp) {
            if ((arrived >> (thread.index % kWarpSize) & 1U) != 0) {
                thread.received =
                    (arrived >> thread.sourceLane & 1U) != 0 ? warp[thread.sourceLane].offered : kGarbageBits;
                thread.state = Thread::State::Ready;
            }
        }
        return true;
    }

    /// False once all have exited.
    bool passBarrier() {
        const void* barrier = nullptr;
        for (Thread& thread : m_threads) {
            if (thread.state == Thread::State::AtBarrier) {
                if (barrier != nullptr && barrier != thread.barrier) {
                    diverge("a barrier");
                }
                barrier = thread.barrier;
                thread.state = Thread::State::Ready;
            }
        }
        return barrier != nullptr;
    }

    const Launch& m_launch;
    const Kernel& m_kernel;
    const Surroundings& m_surroundings;
    std::vector<void*> m_parameters;
    std::vector<Thread> m_threads;
    Thread* m_current = nullptr;
    Fiber* m_fiber = nullptr;
    Accessor m_now;
    RaceDetector m_sharedRaces;
    RaceDetector m_globalRaces;
    RaceDetector m_conditionRaces;
    std::optional<Refusal> m_fault;
};

} // namespace

void runGrid(const Launch& launch, const Surroundings& surroundings) {
    Grid grid(launch, surroundings);
    g_running = &grid;
    grid.run();
}

// What the built kernels call. The compiler has chosen the names that begin with __tsan.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, misc-use-internal-linkage)
extern "C" {

void standinBarrier() {
    g_running->waitAtBarrier(__builtin_return_address(0));
}

std::uint64_t standinShuffle(unsigned mask, std::uint64_t bits, unsigned lane) {
    return g_running->shuffle(mask, bits, lane);
}

void standinAtomic(std::uintptr_t address, std::size_t bytes) {
    g_running->checkAddress(address, bytes, bytes);
}

void cudaGraphSetConditional(std::uint64_t handle, unsigned value) {
    g_running->setConditional(handle, value);
}

void __tsan_init() {}

void __tsan_read_range(void* address, long bytes) {
    g_running->access(addressOf(address), bytes, 1, false);
}

void __tsan_write_range(void* address, long bytes) {
    g_running->access(addressOf(address), bytes, 1, true);
}

#define STANDIN_ACCESSES(bytes)                                                                                        \
    void __tsan_read##bytes(void* address) {                                                                           \
        g_running->access(addressOf(address), bytes, bytes, false);                                                    \
    }                                                                                                                  \
    void __tsan_write##bytes(void* address) {                                                                          \
        g_running->access(addressOf(address), bytes, bytes, true);                                                     \
    }
STANDIN_ACCESSES(1)
STANDIN_ACCESSES(2)
STANDIN_ACCESSES(4)
STANDIN_ACCESSES(8)
STANDIN_ACCESSES(16)
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, misc-use-internal-linkage)

} // namespace opscope::standin
