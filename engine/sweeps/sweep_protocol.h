#pragma once

#include "engine/sweeps/function_log.h"
#include "engine/sweeps/packed_body.h"

/// What a mapspec and its worker processes say to one another. A worker answers only once it has read a whole
/// request, and gets the next only once its answer has been read, so neither end can block the other.
namespace opscope {

/// The first byte of a request.
enum class SweepRequest : std::uint8_t {
    /// A SweepJob. The answer is a PlannedJob.
    Define,
    /// A SweepStart, the folder for results, and the captured values. It has no answer.
    Begin,
    /// A Task and the slices of its iterations. The answer holds their results, unless these went to files.
    Run,
    /// Ends a traced run. The answer is a WorkerTrace.
    Report,
};

/// The first byte of an answer. All but Done are followed by an error's node and problem.
enum class SweepAnswer : std::uint8_t { Done, Failed, BadInput, Unavailable };

struct SweepJob {
    struct Settings {
        std::size_t number = 0;
        std::size_t sliceCount = 0;
        bool isPerOp = false;
        Allocator::Reuse reuse = Allocator::Reuse::Pooled;
        std::int64_t memoryCapBytes = 0;
        int kernelThreads = 1;
        SiteId site{};
        SiteId transferSite{};
        SiteId storeSite{};
    };

    Settings settings;
    PackedBody body;
    SiteTable sites;
    /// For mapspecs in the body that store on disk.
    std::string scratchFolder;
    /// Both are empty unless the body needs the program.
    std::string workload;
    std::string workloadFolder;
};

/// What planning has added to the job's sites, and the functions in its body.
struct PlannedJob {
    SiteTable sites;
    SiteId allocationSite{};
    SiteId releaseSite{};
    std::map<SiteId, FunctionProfile> functions;
};

struct SweepStart {
    std::size_t job = 0;
    bool isTraced = false;
    std::size_t eventCap = 0;
};

/// What one worker has recorded in one run of a mapspec.
struct WorkerTrace {
    /// By site.
    std::vector<Tracer::Total> totals;
    std::vector<Tracer::Event> events;
    std::vector<KernelActivity::Stretch> busy;
    std::vector<FunctionTotals> functions;
    std::int64_t processorNs = 0;
    std::int64_t peakBytes = 0;
};

void putMessage(WireWriter& writer, const SweepJob& job);
void putMessage(WireWriter& writer, const PlannedJob& job);
void putMessage(WireWriter& writer, const WorkerTrace& trace);

SweepJob getSweepJob(WireReader& reader);
PlannedJob getPlannedJob(WireReader& reader);
WorkerTrace getWorkerTrace(WireReader& reader);

/// Unlike slices and results, a captured value may be ragged.
void putCapture(WireWriter& writer, const Tensor& tensor);
void lendCapture(WireReader& reader, Tensor& tensor);

/// The answer for the exception that is being handled. `node` is blamed if that names none.
void putCurrentError(WireWriter& writer, const std::string& node);
/// Reads the start of an answer, and throws the error if it is one.
void throwIfFailed(WireReader& reader);

} // namespace opscope
