#include "tests/peers/peers.h"

#include "engine/check/lower.h"
#include "engine/check/program.h"
#include "engine/measure/output_check.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

namespace opscope {
namespace {

constexpr double kPatienceNs = 300e9;

class Peers : public testing::Environment {
public:
    void SetUp() override {
        if (peersPython().empty()) {
            GTEST_SKIP() << "OPSCOPE_PEERS is not set, so nothing is run in the frameworks; use `./dev peers`";
        }
    }
    void TearDown() override { m_hosts.clear(); }

    ScriptHost& hostOf(Framework framework) {
        std::unique_ptr<ScriptHost>& host = m_hosts[framework];
        if (!host || !host->isUsable()) {
            host = std::make_unique<ScriptHost>(
                HostSettings{peersPython(), std::string(infoOf(framework).name), "cpu", 2});
        }
        return *host;
    }

private:
    std::map<Framework, std::unique_ptr<ScriptHost>> m_hosts;
};

Peers* const kPeers = static_cast<Peers*>(testing::AddGlobalTestEnvironment(new Peers));

} // namespace

std::string peersPython() {
    const char* python = std::getenv("OPSCOPE_PEERS");
    return python != nullptr ? python : "";
}

std::optional<ScriptOutputs> outputsOfScript(const Program& program, const Way& way) {
    std::string script;
    try {
        script = writeScript(program, way, {"cpu", 2});
    } catch (const Unavailable&) {
        return std::nullopt;
    }
    ScriptHost& host = kPeers->hostOf(way.framework);
    try {
        host.loadScript(script, false, kPatienceNs);
        host.firstCallNs(kPatienceNs);
        host.firstCallNs(kPatienceNs);
        ScriptOutputs outputs = host.outputs(program);
        host.unload();
        return outputs;
    } catch (const RunError& error) {
        ADD_FAILURE() << way.series() << ": " << error.what() << "\n" << script;
        return std::nullopt;
    }
}

int expectEnginesOutputs(const Workload& workload, std::string_view choice) {
    const std::shared_ptr<const Program> program = lower(workload, workload.params);
    const std::shared_ptr<const Inputs> inputs = makeInputs(*program);
    Executable engine(program, inputs, {});
    try {
        engine.call();
    } catch (const RunError&) {
        return 0;
    }
    const ReferenceOutputs reference(engine.outputs(), viewInputs(*inputs));
    int expressed = 0;
    for (const Way* way : waysOf(choice, patternOf(*program))) {
        // It takes seconds for each script, and differs from vmap's by one line. The cases try it.
        if (way->staging == Staging::TorchCompile) {
            continue;
        }
        if (const std::optional<ScriptOutputs> outputs = outputsOfScript(*program, *way)) {
            ++expressed;
            const auto difference = reference.compare(outputs->views, outputOrders(workload, workload.params, true));
            EXPECT_TRUE(!difference || difference->isAllowed) << way->series() << ": " << difference->text << "\n"
                                                              << writeScript(*program, *way);
        }
    }
    return expressed;
}

} // namespace opscope
