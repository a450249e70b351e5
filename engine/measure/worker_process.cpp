#include "engine/measure/worker_process.h"

#include "engine/errors.h"
#include "engine/measure/local_worker.h"
#include "engine/measure/units.h"
#include "engine/measure/worker_protocol.h"
#include "engine/platform/child_process.h"
#include "engine/platform/scratch_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <istream>
#include <ostream>

namespace opscope {
namespace {

constexpr std::string_view kReady = "ready";
/// Followed by the nanoseconds that the next stage may take beyond its limit.
constexpr std::string_view kStageDone = "stage ";
constexpr double kLongestStartNs = 60e9;
constexpr double kLongestSetUpNs = 60e9;
/// Those that no fault of the worker's own raises.
constexpr std::array kOutsideSignals{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT};

class WorkerProcess final : public Worker {
public:
    explicit WorkerProcess(const std::filesystem::path& program) : m_process(program, {kWorkerCommand}) {}
    ~WorkerProcess() override {
        m_process.stop();
        removeAbandonedScratchFolders();
    }

    /// Gives how the process ended if it did not get ready.
    std::string load(const Workload& workload) {
        m_process.writeLine(encodeWorkload(workload));
        return m_process.readLine(kLongestSetUpNs) == kReady ? std::string() : m_process.stop();
    }

    RoundResult measure(const RoundRequest& request, double limitNs) override {
        m_process.writeLine(encodeRequest(request));
        m_hasRunScripts = m_hasRunScripts || !request.script.series.empty();
        // Only the first call can hang. Compiling before it is no part of the budget, and the few calls after it,
        // traced ones among them, are bounded by its time. Making the recording is no part of it either.
        constexpr double kBudgetsAfterFirstCall = 4;
        std::optional<std::string> line;
        double allowanceNs = 0;
        for (const double stageNs : {std::max(limitNs, kLongestSetUpNs), limitNs, kBudgetsAfterFirstCall * limitNs,
                                     std::max(limitNs, kLongestSetUpNs)}) {
            line = m_process.readLine(stageNs + allowanceNs);
            if (!line || !line->starts_with(kStageDone)) {
                break;
            }
            allowanceNs = std::stod(line->substr(kStageDone.size()));
        }
        if (line) {
            RoundResult result = decodeResult(*line);
            result.process = m_process.id();
            if (result.isDeviceLost) {
                m_process.stop();
            }
            return result;
        }
        if (m_process.hasEnded()) {
            const std::string ending = m_process.stop();
            m_wasKilled = std::ranges::count(kOutsideSignals, m_process.endingSignal()) > 0;
            return {PointStatus::Failed, "the worker process " + ending};
        }
        m_process.stop();
        return {PointStatus::Timeout,
                fmt::format("it was stopped at the time budget of {}; raise --budget", formatDuration(limitNs))};
    }

    /// The processor time of its Pythons counts as the run's own only if it is left to wait for them.
    void finish() override {
        constexpr double kLongestEndNs = 5e9;
        if (m_hasRunScripts) {
            m_process.closeInput();
            m_process.readLine(kLongestEndNs);
        }
    }

    bool isUsable() const override { return !m_process.hasEnded(); }
    bool wasKilled() const override { return m_wasKilled; }

private:
    ChildProcess m_process;
    bool m_wasKilled = false;
    bool m_hasRunScripts = false;
};

} // namespace

std::unique_ptr<Worker> startWorkerProcess(const std::filesystem::path& program, const Workload& workload) {
    // One worker that is killed as it starts should not end the session.
    constexpr int kAttempts = 3;
    std::string failure;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
        auto worker = std::make_unique<WorkerProcess>(program);
        failure = worker->load(workload);
        if (failure.empty()) {
            return worker;
        }
    }
    throw RunError(fmt::format("cannot start a worker process: '{}' {}", program.string(), failure));
}

void serveRounds(std::istream& requests, std::ostream& results) {
    std::string line;
    if (!std::getline(requests, line)) {
        return;
    }
    LocalWorker worker(decodeWorkload(line));
    worker.setStageListener([&](double allowanceNs) { results << kStageDone << allowanceNs << '\n' << std::flush; });
    results << kReady << '\n' << std::flush;
    while (std::getline(requests, line)) {
        const RoundRequest request = decodeRequest(line);
        results << encodeResult(worker.measure(request, request.budgetNs)) << '\n' << std::flush;
    }
}

DeviceSurvey surveyInChildProcess(const std::filesystem::path& program, const Workload& workload,
                                  const std::vector<std::string>& names) {
    ChildProcess process(program, {kSurveyCommand});
    process.writeLine(encodeWorkload(workload));
    process.writeLine(encodeDeviceNames(names));
    const std::optional<std::string> line = process.readLine(kLongestStartNs);
    if (!line) {
        throw RunError("cannot open the devices: the process that tried " +
                       (process.hasEnded() ? process.stop() : "gave no answer in " + formatDuration(kLongestStartNs)));
    }
    SurveyAnswer answer = decodeSurveyAnswer(*line);
    if (!answer.refusal.empty()) {
        throw InputError(answer.refusal);
    }
    return std::move(answer.devices);
}

void serveSurvey(std::istream& request, std::ostream& answer) {
    std::string workload;
    std::string names;
    if (!std::getline(request, workload) || !std::getline(request, names)) {
        return;
    }
    SurveyAnswer found;
    try {
        found.devices = surveyDevices(decodeWorkload(workload), decodeDeviceNames(names));
    } catch (const InputError& error) {
        found.refusal = error.what();
    }
    answer << encodeSurveyAnswer(found) << '\n' << std::flush;
}

} // namespace opscope
