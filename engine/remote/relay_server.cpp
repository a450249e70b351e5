#include "engine/remote/relay_server.h"

#include "engine/errors.h"
#include "engine/measure/machine.h"
#include "engine/measure/worker_protocol.h"
#include "engine/platform/interrupt.h"
#include "engine/platform/line_reader.h"
#include "engine/platform/scratch_folder.h"
#include "engine/remote/relay_protocol.h"

#include <fmt/core.h>

#include <fstream>
#include <iostream>
#include <map>

namespace opscope::relay {
namespace {

/// A link that is cut may never be seen to close, and the relay would hold its share of a cluster for ever.
constexpr double kLongestSilenceNs = 600e9;

class Server {
public:
    explicit Server(const std::filesystem::path& program) : m_machine(localMachine(program)) {}

    Fields answer(const Fields& request) {
        try {
            Fields results = perform(request);
            results.emplace(results.begin(), kDone);
            return results;
        } catch (const InputError& error) {
            return {std::string(kBadInput), error.node(), error.problem()};
        } catch (const Error& error) {
            return {std::string(kFailed), error.node(), error.problem()};
        }
    }

private:
    Fields perform(const Fields& request) {
        const std::string& verb = request.front();
        if (verb == kDescribe) {
            return {toJson(m_machine->describe())};
        }
        if (verb == kDevices) {
            return {encodeDeviceReport(m_machine->reportDevices())};
        }
        if (verb == kDisturbances) {
            return {encodeDisturbances(m_machine->disturbances())};
        }
        if (verb == kPython) {
            return {
                encodePython(m_machine->surveyPython(request.size() > 1 ? std::optional(request[1]) : std::nullopt))};
        }
        if (verb == kSurvey) {
            return {encodeSurveyAnswer(
                {m_machine->surveyDevices(workloadOf(request.at(1)), decodeDeviceNames(request.at(2)))})};
        }
        if (verb == kMeasure) {
            return measure(*m_workers.at(request.at(1)), decodeRequest(request.at(2)), std::stod(request.at(3)));
        }
        if (verb == kAppend) {
            append(request.at(1), request.at(2));
        } else if (verb == kStart) {
            m_workers[request.at(1)] = m_machine->startWorker(workloadOf(request.at(2)));
        } else if (verb == kFinish) {
            m_workers.at(request.at(1))->finish();
        } else if (verb == kStop) {
            m_workers.erase(request.at(1));
        } else {
            throw RunError("the relay got a request that it does not know");
        }
        return {};
    }

    Workload workloadOf(std::string_view message) const {
        Workload workload = decodeWorkload(message);
        workload.folder = m_folder.path().string();
        return workload;
    }

    Fields measure(Worker& worker, RoundRequest request, double limitNs) const {
        if (!request.script.file.empty()) {
            request.script.file = m_folder.path() / request.script.file;
        }
        const std::string result = encodeResult(worker.measure(request, limitNs));
        return {result, worker.isUsable() ? "usable" : "", worker.wasKilled() ? "killed" : ""};
    }

    void append(const std::string& name, const std::string& bytes) const {
        const std::filesystem::path file = m_folder.path() / name;
        std::error_code error;
        std::filesystem::create_directories(file.parent_path(), error);
        if (!(std::ofstream(file, std::ios::binary | std::ios::app) << bytes << std::flush)) {
            throw RunError(
                fmt::format("cannot write the data file '{}'; set TMPDIR there to a folder with room", file.string()));
        }
    }

    ScratchFolder m_folder;
    std::unique_ptr<Machine> m_machine;
    std::map<std::string, std::unique_ptr<Worker>> m_workers;
};

void send(const Fields& answer) {
    std::cout << kMark << joinFields(answer) << '\n' << std::flush;
}

} // namespace

void serve(const std::filesystem::path& program) {
    catchInterrupts();
    interruptWhenInputCloses();
    try {
        Server server(program);
        send({std::string(kDone)});
        LineReader requests(LineReader::kStandardInput);
        while (const std::optional<std::string> line = requests.read(kLongestSilenceNs)) {
            send(server.answer(splitFields(*line)));
        }
    } catch (const Interrupted&) { // NOLINT(bugprone-empty-catch): its usual end, which a launcher should not report
    }
}

} // namespace opscope::relay
