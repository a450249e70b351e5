#include "engine/sweeps/sweep_worker.h"

#include "engine/check/lower.h"
#include "engine/devices/device_set.h"
#include "engine/execute/fused_kernels.h"
#include "engine/platform/message_channel.h"
#include "engine/platform/processor_time.h"
#include "engine/sweeps/grid.h"
#include "engine/sweeps/sweep_protocol.h"
#include "engine/sweeps/sweep_resources.h"
#include "engine/sweeps/sweep_results.h"
#include "engine/workload/workload_file.h"
#include "kernels/host/threads.h"

#include <cstdio>
#include <cstdlib>

namespace opscope {
namespace {

bool& hasEntryPoint() {
    static bool has = false;
    return has;
}

Graph graphOf(SweepJob& job) {
    if (!job.body.needsProgram) {
        return unpackBody(job.body, nullptr);
    }
    Workload workload = parseWorkload(job.workload);
    workload.folder = job.workloadFolder;
    return unpackBody(job.body, lower(workload, workload.params).get());
}

/// Traces all lanes of a runtime while it lives.
class Recording {
public:
    Recording(Runtime& runtime, std::size_t eventCap)
        : m_runtime(runtime), m_eventCap(eventCap), m_startProcessorNs(processProcessorNs()) {
        m_activity.logInto(&m_busy);
        runtime.resetPeak();
        runtime.functions().startTrace();
        for (std::size_t lane = 0; lane < runtime.laneCount(); ++lane) {
            Tracer& tracer = m_tracers.emplace_back(m_activity, runtime.laneCount() > 1, runtime.sites().size(), 0);
            tracer.keepEventsUpTo(eventCap);
            m_modes.emplace_back(runtime.lane(lane), CallMode{.tracer = &tracer});
        }
    }

    WorkerTrace finish() {
        const std::int64_t processorNs = processProcessorNs() - m_startProcessorNs;
        Tracer all(m_activity, false, 0, 0);
        all.keepEventsUpTo(m_eventCap);
        for (const Tracer& tracer : m_tracers) {
            for (std::size_t site = 0; site < tracer.totals().size(); ++site) {
                all.absorb(static_cast<SiteId>(site), tracer.totals()[site]);
            }
            for (const Tracer::Event& event : tracer.events()) {
                all.absorb(event);
            }
        }
        return {all.totals(), all.events(),         std::move(m_busy), m_runtime.functions().totals(),
                processorNs,  m_runtime.peakBytes()};
    }

private:
    Runtime& m_runtime;
    std::size_t m_eventCap;
    std::int64_t m_startProcessorNs;
    std::vector<KernelActivity::Stretch> m_busy;
    KernelActivity m_activity;
    std::deque<Tracer> m_tracers;
    std::deque<Lane::InMode> m_modes;
};

/// The body of one mapspec, planned in this process.
class Job {
public:
    explicit Job(SweepJob job)
        : m_settings(job.settings), m_graph(graphOf(job)), m_sites(std::move(job.sites)),
          m_runtime(m_hostOnly, m_sites, {m_settings.reuse, m_settings.memoryCapBytes}), m_kernels(m_graph),
          m_context{m_graph.values, m_runtime, &m_kernels} {
        m_runtime.sweeps().borrowFolder(job.scratchFolder);
        const Planner planner(m_context, m_settings.isPerOp ? Dispatch::PerOp : Dispatch::Planned);
        m_block = planner.forWorker().block(m_graph.root);
    }

    const SweepJob::Settings& settings() const { return m_settings; }
    const std::string& node() const { return m_sites[m_settings.site].node; }
    PlannedJob planned() const {
        return {m_sites, m_runtime.allocationSite(), m_runtime.releaseSite(), m_runtime.functions().rows()};
    }

    /// The captured values stay among the reader's bytes.
    void begin(const SweepStart& start, WireReader& reader) {
        m_recording.reset();
        m_folder = reader.getText();
        m_capturedBytes = m_mostTaskBytes = 0;
        for (Tensor* capture : std::span(m_block.args).subspan(m_settings.sliceCount)) {
            lendCapture(reader, *capture);
            m_capturedBytes += capture->type.bytes();
        }
        if (start.isTraced) {
            m_recording.emplace(m_runtime, start.eventCap);
        }
    }

    void run(WireReader& reader, WireWriter& answer) {
        Lane& lane = m_runtime.lane(0);
        const auto task = reader.get<Task>();
        for (std::int64_t row = task.first; row < task.last; ++row) {
            for (Tensor* slice : std::span(m_block.args).first(m_settings.sliceCount)) {
                reader.lendTensor(*slice);
            }
            m_block.steps.run(lane);
            handOver(lane, row, answer);
            releaseAll(lane, m_block.leftovers);
        }
        m_mostTaskBytes = std::max(m_mostTaskBytes, std::ssize(answer.bytes()) + reader.position());
    }

    WorkerTrace report() {
        WorkerTrace trace = m_recording ? m_recording->finish() : WorkerTrace();
        m_recording.reset();
        trace.peakBytes += m_capturedBytes + m_mostTaskBytes;
        return trace;
    }

private:
    void handOver(const Lane& lane, std::int64_t row, WireWriter& answer) {
        const Tracer::Span span(lane.tracer(), m_folder.empty() ? m_settings.transferSite : m_settings.storeSite);
        if (!m_folder.empty()) {
            storeResults(m_folder, m_block.outputs, row, m_fileBuffer);
            return;
        }
        for (const Tensor* output : m_block.outputs) {
            answer.putTensor(*output);
        }
    }

    SweepJob::Settings m_settings;
    Graph m_graph;
    SiteTable m_sites;
    DeviceSet m_hostOnly;
    Runtime m_runtime;
    FusedKernels m_kernels;
    PlanContext m_context;
    PlannedBlock m_block;
    /// Empty if results go into the answer.
    std::string m_folder;
    WireWriter m_fileBuffer;
    std::int64_t m_capturedBytes = 0;
    std::int64_t m_mostTaskBytes = 0;
    std::optional<Recording> m_recording;
};

class Server {
public:
    void serve(const MessageChannel& parent) {
        while (parent.receive(m_request)) {
            if (static_cast<SweepRequest>(m_request.at(0)) == SweepRequest::Begin) {
                begin();
                continue;
            }
            try {
                answer();
            } catch (...) {
                putCurrentError(m_answer, m_node);
            }
            parent.send(m_answer.bytes());
        }
    }

private:
    void begin() {
        m_captures.swap(m_request);
        WireReader reader(m_captures);
        reader.get<SweepRequest>();
        const auto start = reader.get<SweepStart>();
        m_current = &m_jobs.at(start.job);
        m_node = m_current->node();
        limitThreads(m_current->settings().kernelThreads);
        m_current->begin(start, reader);
    }

    void answer() {
        WireReader reader(m_request);
        const auto request = reader.get<SweepRequest>();
        m_answer.clear();
        m_answer.put(SweepAnswer::Done);
        if (request == SweepRequest::Define) {
            define(getSweepJob(reader));
        } else if (request == SweepRequest::Run) {
            m_current->run(reader, m_answer);
        } else {
            putMessage(m_answer, m_current->report());
        }
    }

    void define(SweepJob job) {
        const SweepJob::Settings settings = job.settings;
        m_node = job.sites[settings.site].node;
        limitThreads(settings.kernelThreads);
        putMessage(m_answer, m_jobs.try_emplace(settings.number, std::move(job)).first->second.planned());
    }

    void limitThreads(int threads) {
        if (!m_threads || host::threadLimit() != threads) {
            m_threads.emplace(threads);
        }
    }

    std::optional<host::ThreadLimit> m_threads;
    std::map<std::size_t, Job> m_jobs;
    Job* m_current = nullptr;
    std::string m_node;
    std::string m_request;
    std::string m_captures;
    WireWriter m_answer;
};

} // namespace

void serveIfSweepWorker(int argc, char** argv) {
    hasEntryPoint() = true;
    if (argc != 2 || std::string_view(argv[1]) != kSweepWorkerFlag) {
        return;
    }
    try {
        Server().serve(connectToParent());
    } catch (const std::exception& error) {
        static_cast<void>(
            std::fputs(("a mapspec's worker failed: " + std::string(error.what()) + "\n").c_str(), stderr));
        std::_Exit(EXIT_FAILURE);
    }
    std::_Exit(EXIT_SUCCESS);
}

bool canStartSweepWorkers() {
    return hasEntryPoint();
}

} // namespace opscope
