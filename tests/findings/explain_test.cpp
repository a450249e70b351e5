// On real runs. Each planted cause is many times the next, so no machine's speed changes which comes first.

#include "engine/devices/device_list.h"
#include "engine/store/recorded_sessions.h"
#include "tests/cli/cli_fixture.h"
#include "tests/findings/planted.h"

#include <algorithm>

namespace opscope {
namespace {

using testing::HasSubstr;

class Explain : public Cli {
protected:
    JsonList findingsOf(const std::string& nodes, const std::string& flags) const {
        write("w.json", "", nodes);
        points("w.json --name it --rounds 3 --max-rounds 3 " + flags);
        return listAt(parseJson(cli("explain it --json").out), "findings");
    }
};

TEST_F(Explain, APlantedCauseComesFirst) {
    const bool hasOpenCl = std::ranges::count(listDevices().devices, "opencl:0", &DeviceInfo::name) > 0;
    for (const PlantedCause& planted : plantedCauses()) {
        if (planted.device == "cpu" || hasOpenCl) {
            const JsonValue first = findingsOf(planted.nodes, "--strategy graph --device " + planted.device).at(0);
            EXPECT_EQ(textAt(first, "cause") + " " + textAt(first, "node"), planted.cause + " " + planted.node)
                << toJson(first);
            EXPECT_EQ(textAt(first, "strategy") + " " + textAt(first, "device"), "graph " + planted.device);
        }
    }
}

TEST_F(Explain, ASlowMapIsNamedThoughItIsMergedWithOthers) {
    const JsonValue first = findingsOf(plantedCauses()[2].nodes, "--strategy fused").at(0);
    EXPECT_EQ(textAt(first, "cause") + " " + textAt(first, "node"), "bottleneck c");
}

TEST_F(Explain, ALargeFusedMapGetsNoAdvice) {
    for (const JsonValue& finding : findingsOf(kLargeMap, "--strategy fused")) {
        EXPECT_EQ(textAt(finding, "cause"), "noise") << toJson(finding);
    }
    EXPECT_THAT(cli("explain it").out, HasSubstr("Its work bounds it"));
    EXPECT_THAT(cli("apply it").err, HasSubstr("no finding has a remedy"));
}

TEST_F(Explain, ApplyMeasuresBeforeAndAfterAndSavesTheEdit) {
    findingsOf(plantedCauses().back().nodes, "--strategy graph");
    const Outcome applied = cli("apply it --rounds 2 -o better.json");
    EXPECT_THAT(applied.out, testing::AllOf(HasSubstr("Set chunk to 64 on y"), HasSubstr(" before, "),
                                            HasSubstr("sessions 2 and 3")));
    EXPECT_THAT(readFile(folder() / "better.json"), HasSubstr(R"("chunk": 64)"));
    EXPECT_EQ(sql("SELECT group_concat(tasks) AS v FROM functions"), "256,256,4");
    EXPECT_EQ(cli("apply it --finding 99").status, 2);
    EXPECT_EQ(cli("apply it -o opscope/sessions.db").status, 2);
    EXPECT_EQ(sql("SELECT count(*) AS v FROM sessions"), "3");
}

TEST_F(Explain, ApplyPairsTwoStrategies) {
    write("w.json", "", plantedCauses()[1].nodes);
    points("w.json --strategy eager --rounds 2");
    const JsonValue pair = listAt(parseJson(cli("apply 1 --rounds 2 --json").out), "points").at(0);
    EXPECT_EQ(textAt(at(pair, "old"), "strategy") + " " + textAt(pair, "strategy"), "eager fused");
}

TEST_F(Explain, RecordedSessionsComeWithTheirMachineAndVersions) {
    for (const RecordedSession& recorded : recordedSessions()) {
        const std::string import = "import recorded:" + std::string(recorded.key) + " --json";
        const std::string id = textAt(parseJson(cli(import).out), "session");
        EXPECT_EQ(textAt(parseJson(cli(import).out), "session"), id);
        const JsonValue session = parseJson(cli("show " + id + " --json").out);
        EXPECT_NE(textAt(at(session, "machine"), "processor"), "");
        EXPECT_NE(textAt(listAt(session, "points").back(), "framework_version"), "null");
        EXPECT_THAT(cli("explain " + id).out, HasSubstr("cannot see into Python"));
    }
    EXPECT_THAT(cli("import recorded:none").err, HasSubstr("pipefunc-sweep"));
}

} // namespace
} // namespace opscope
