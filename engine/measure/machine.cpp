#include "engine/measure/machine.h"

#include "engine/measure/disturbances.h"
#include "engine/measure/session_plan.h"
#include "engine/measure/worker_process.h"
#include "engine/resources/built_in.h"

namespace opscope {
namespace {

class LocalMachine final : public Machine {
public:
    explicit LocalMachine(std::filesystem::path program) : m_program(std::move(program)) {}

    JsonObject describe() override { return describeMachine(); }
    DeviceReport reportDevices() override { return opscope::reportDevices(); }

    DeviceSurvey surveyDevices(const Workload& workload, const std::vector<std::string>& names) override {
        return surveyInChildProcess(m_program, workload, names);
    }

    PythonSurvey surveyPython(const std::optional<std::string>& chosen) override {
        return opscope::surveyPython(chosen);
    }
    std::unique_ptr<Worker> startWorker(const Workload& workload) override {
        return startWorkerProcess(m_program, workload);
    }

    std::vector<Disturbance> disturbances() override {
        const MachineState now = readMachineState();
        if (!m_start) {
            m_start = now;
        }
        return disturbancesBetween(*m_start, now, buildInfo().type);
    }

private:
    std::filesystem::path m_program;
    std::optional<MachineState> m_start;
};

} // namespace

std::unique_ptr<Machine> localMachine(std::filesystem::path program) {
    return std::make_unique<LocalMachine>(std::move(program));
}

} // namespace opscope
