#pragma once

#include "engine/execute/call_trace.h"
#include "engine/execute/strategy.h"
#include "kernels/tensor/shape.h"

#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace opscope {

struct CodeListing;
struct Program;
struct Inputs;

inline constexpr std::int64_t kNoMemoryCap = std::numeric_limits<std::int64_t>::max();

/// The number of elements in the program's top-level sources, known without making them.
std::int64_t inputElements(const Program& program);
std::int64_t inputBytes(const Program& program);

/// Makes the top-level sources, once for all strategies. Throws Unavailable past the cap.
std::shared_ptr<const Inputs> makeInputs(const Program& program, std::int64_t memoryCapBytes = kNoMemoryCap);

/// A result in host memory, valid until the next call.
struct OutputView {
    /// For a ragged result, that of its rows joined along their first axis.
    TensorType type;
    const void* data = nullptr;
    /// Empty unless the result is ragged.
    std::vector<std::int64_t> rowLengths;
};

std::vector<OutputView> viewInputs(const Inputs& inputs);

struct ExecutionOptions {
    Strategy strategy = Strategy::Graph;
    std::string device = "cpu";
    /// On tensor memory, inputs included.
    std::int64_t memoryCapBytes = kNoMemoryCap;
    /// Called in the dispatch of every host kernel, empty or not. Benchmarks plant a known cost with it.
    void (*onDispatch)() = nullptr;
    /// Each call uploads its inputs and downloads its outputs. Otherwise both lie on their devices.
    bool startsOnHost = false;
    /// An op that cannot run where it was asked to is an InputError.
    bool isPlacementStrict = false;
    /// A map too large for retrace to unroll makes it Unavailable, since its time as a loop would pass for retrace's.
    bool isMeasured = false;
};

/// False where the strategy would be no more than a simpler one: replay, on a device without graphs.
bool strategyApplies(Strategy strategy, const std::string& device);

/// A program made ready to run one way. Calls throw RunError, or Unavailable at the memory cap.
/// Threads are set by host::ThreadLimit, which has to stay the same from construction on.
class Executable {
public:
    /// Runs the strategy's passes, plans and compiles: this is the set-up time. Throws Unavailable.
    Executable(std::shared_ptr<const Program> program, std::shared_ptr<const Inputs> inputs,
               const ExecutionOptions& options);
    ~Executable();
    Executable(const Executable&) = delete;
    Executable& operator=(const Executable&) = delete;

    /// Calls with tracing off.
    void call(std::int64_t times = 1);
    /// The results of the last call that ran real kernels, if no call with empty ones has followed.
    std::vector<OutputView> outputs() const;

    /// The rows of a trace, without running anything: where each op goes and why, and the copies between them.
    std::vector<OpTotal> placement();

    /// The plan after each pass, and the kernels that have been generated. It takes about as long as the set-up.
    std::vector<CodeListing> code();

    /// One call with tracing on, which keeps at most `eventCap` single events.
    CallTrace traceCall(std::size_t eventCap = 0);

    /// One real call that records every branch and size that depends on data. False if they cannot be replayed,
    /// because slices ran on several threads, an accelerator is used, or there were too many.
    bool recordBranches();
    /// Calls in which every kernel returns at once and the recorded branches are taken. `sleep` still waits.
    void callWithEmptyKernels(std::int64_t times = 1);

    /// How many kernels have been compiled for it so far, and how many were found in the cache.
    int compiledKernels() const;
    int cachedKernels() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace opscope
