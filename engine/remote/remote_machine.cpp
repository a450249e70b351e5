#include "engine/remote/remote_machine.h"

#include "engine/measure/worker_protocol.h"
#include "engine/remote/file_sender.h"

#include <fmt/core.h>

namespace opscope {
namespace {

class RemoteWorker final : public Worker {
public:
    RemoteWorker(Connection& connection, FileSender& files, std::string name, const Workload& workload)
        : m_connection(connection), m_files(files), m_name(std::move(name)) {
        m_connection.ask(relay::kStart, {m_name, encodeWorkload(files.send(workload))});
    }

    ~RemoteWorker() override {
        try {
            if (std::uncaught_exceptions() == 0) {
                m_connection.ask(relay::kStop, {m_name});
            }
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next request meets the same trouble
        }
    }
    RemoteWorker(const RemoteWorker&) = delete;
    RemoteWorker& operator=(const RemoteWorker&) = delete;

    RoundResult measure(const RoundRequest& request, double limitNs) override {
        RoundRequest there = request;
        if (!there.script.file.empty()) {
            there.script.file = m_files.send(there.script.file);
        }
        const relay::Fields answer =
            m_connection.ask(relay::kMeasure, {m_name, encodeRequest(there), fmt::format("{}", limitNs)});
        m_isUsable = !answer.at(1).empty();
        m_wasKilled = !answer.at(2).empty();
        return decodeResult(answer.at(0));
    }

    void finish() override { m_connection.ask(relay::kFinish, {m_name}); }
    bool isUsable() const override { return m_isUsable; }
    bool wasKilled() const override { return m_wasKilled; }

private:
    Connection& m_connection;
    FileSender& m_files;
    std::string m_name;
    bool m_isUsable = true;
    bool m_wasKilled = false;
};

class RemoteMachine final : public Machine {
public:
    RemoteMachine(const RemoteHost& host, const RemoteListener& listener)
        : m_host(host), m_connection(host, listener), m_files(m_connection, listener) {}

    JsonObject describe() override {
        JsonObject description = std::get<JsonObject>(parseJson(m_connection.ask(relay::kDescribe).at(0)));
        description.emplace(description.begin(), kHostKey, m_host.name);
        return description;
    }

    DeviceReport reportDevices() override { return decodeDeviceReport(m_connection.ask(relay::kDevices).at(0)); }

    DeviceSurvey surveyDevices(const Workload& workload, const std::vector<std::string>& names) override {
        const relay::Fields request{encodeWorkload(m_files.send(workload)), encodeDeviceNames(names)};
        return decodeSurveyAnswer(m_connection.ask(relay::kSurvey, request).at(0)).devices;
    }

    PythonSurvey surveyPython(const std::optional<std::string>& chosen) override {
        const std::string python = chosen.value_or(m_host.python);
        return decodePython(
            m_connection.ask(relay::kPython, python.empty() ? relay::Fields() : relay::Fields{python}).at(0));
    }

    std::unique_ptr<Worker> startWorker(const Workload& workload) override {
        return std::make_unique<RemoteWorker>(m_connection, m_files, std::to_string(++m_workers), workload);
    }

    std::vector<Disturbance> disturbances() override {
        return decodeDisturbances(m_connection.ask(relay::kDisturbances).at(0));
    }

private:
    RemoteHost m_host;
    Connection m_connection;
    FileSender m_files;
    int m_workers = 0;
};

} // namespace

std::unique_ptr<Machine> remoteMachine(const RemoteHost& host, const RemoteListener& listener) {
    return std::make_unique<RemoteMachine>(host, listener);
}

} // namespace opscope
