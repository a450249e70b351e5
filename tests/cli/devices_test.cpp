#include "tests/cli/cli_fixture.h"

#include <algorithm>

namespace opscope {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Tests run in the project's root.
std::string projectFile(const std::string& path) {
    return "'" + std::filesystem::absolute(path).string() + "' ";
}

double countOf(const JsonValue& point, std::string_view what) {
    return numberAt(at(point, "counts"), what);
}

class OnOpenCl : public Cli {
protected:
    void SetUp() override {
        // The tests share their compiled kernels, since each takes PoCL up to a second.
        static const TemporaryFolder kKernelCache;
        m_environment = "POCL_CACHE_DIR='" + kKernelCache.path().string() + "'";
        const JsonList devices = listAt(parseJson(run("devices --json").out), "devices");
        const auto found =
            std::ranges::find_if(devices, [](const JsonValue& each) { return textAt(each, "name") == "opencl:0"; });
        if (found == devices.end()) {
            GTEST_SKIP() << "there is no OpenCL device; PoCL provides one";
        }
        m_device = *found;
    }

    Outcome run(const std::string& arguments) const { return cli(arguments, m_environment); }
    JsonList measure(const std::string& arguments, int status = 0) const {
        return points(arguments + " --rounds 1 --budget 60", status, m_environment);
    }
    const JsonValue& device() const { return m_device; }

private:
    std::string m_environment;
    JsonValue m_device;
};

TEST_F(Cli, ADeviceThatDoesNotExistIsRefusedWithTheList) {
    for (const std::string command : {"eval rows.json --device opencl:99", "run rows.json --device cpu,opencl:99"}) {
        const Outcome outcome = cli(command);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("opencl:99"), HasSubstr("cpu")));
        EXPECT_EQ(outcome.out, "");
    }
}

TEST_F(Cli, AFallBackIsLoggedAndUnderStrictPlacementIsAnError) {
    write("w.json", "", R"({"id": "x", "op": "uniform", "shape": [4]},
                           {"id": "y", "op": "neg", "inputs": ["x"], "device": "cuda:99"})");
    const Outcome logged = cli("eval w.json --log-placement");
    EXPECT_EQ(logged.out, cli("eval w.json").out);
    EXPECT_THAT(logged.err, HasSubstr("y: (neg): cpu, asked for cuda:99: there is no device cuda:99\n"));

    const Outcome strict = cli("eval w.json --strict-placement");
    EXPECT_EQ(strict.status, 2);
    EXPECT_THAT(strict.err, AllOf(HasSubstr("node 'y'"), HasSubstr("cuda:99")));
    const JsonList all = points("w.json --strategy graph --rounds 1 --strict-placement", 1);
    EXPECT_EQ(columnOf(all, "status") + columnOf(all, "failed_node"), "failedy");
}

TEST_F(OnOpenCl, AHostCallInAMapIsCopiedEachWayForEachRow) {
    const std::string file = projectFile("tests/cases/maps/host-call.json");
    const JsonValue point = measure(file + "--device opencl:0 --strategy graph --ops").at(0);
    EXPECT_EQ(textAt(point, "status") + " " + textAt(point, "checked_against"), "ok eager");
    EXPECT_EQ(countOf(point, "transfers"), 6);
    EXPECT_EQ(countOf(point, "transfer_bytes"), 6 * 16);
    EXPECT_GE(countOf(point, "syncs"), 3);
    EXPECT_GE(countOf(point, "launches"), 6);
    EXPECT_EQ(textAt(point, "overhead_method"), textAt(point, "overhead_reason") == "null" ? "device_timed" : "null");
    EXPECT_THAT(columnOf(listAt(point, "ops"), "source"), HasSubstr("y/a"));
    EXPECT_THAT(columnOf(listAt(point, "ops"), "bytes"), HasSubstr("48"));

    EXPECT_EQ(sql("SELECT requested_device || ' ' || device || ' ' || reason AS v FROM ops WHERE kind = 'host_call'"),
              "opencl:0 cpu a host call cannot leave the host");
    EXPECT_EQ(sql("SELECT op || ' ' || source || '>' || node || ' ' || calls || ' ' || bytes AS v FROM ops "
                  "WHERE kind = 'transfer' ORDER BY op"),
              "download y/a>y/h 3 48,upload y/h>y/o2 3 48");

    const Outcome logged = run("eval " + file + "--device opencl:0 --log-placement --strict-placement");
    EXPECT_EQ(logged.status, 0);
    EXPECT_THAT(logged.err, AllOf(HasSubstr("y/a: (mul): opencl:0, asked for opencl:0\n"),
                                  HasSubstr("y/h: (download): opencl:0 -> cpu, the value of y/a\n"),
                                  HasSubstr("y/h: (host_call): cpu, asked for opencl:0: a host call cannot leave"),
                                  HasSubstr("y/o2: (upload): cpu -> opencl:0, the value of y/h\n")));
}

TEST_F(OnOpenCl, ALoopThatTestsDataWaitsOnEachStepUnlessItIsFused) {
    write("w.json", "", R"({"id": "x", "op": "const", "value": [1.0, 1000.0]},
        {"id": "y", "op": "while", "inputs": ["x"], "test": "max(v) > 1.0", "body": {"args": ["v"],
            "nodes": [{"id": "w", "op": "expr", "text": "v * 0.5"}], "outputs": ["w"]}})");
    const JsonList all = measure("w.json --device opencl:0 --strategy graph,fused");
    ASSERT_EQ(columnOf(all, "status"), "ok,ok");
    constexpr int kSteps = 10;
    EXPECT_THAT(countOf(all[0], "syncs"), AllOf(testing::Ge(kSteps), testing::Le(kSteps + 2)));
    EXPECT_LE(countOf(all[1], "syncs"), 2);
    EXPECT_EQ(countOf(all[1], "launches"), 1);
}

TEST_F(OnOpenCl, ASweepOverBothDevicesCountsCopiesOnlyForDataOnTheHost) {
    write("w.json", R"("n": 4)", R"({"id": "x", "op": "uniform", "shape": ["n"]},
                                    {"id": "y", "op": "expr", "text": "x * 3.0"})");
    const JsonList all = measure("w.json --device cpu,opencl:0 --data resident,host --strategy graph,replay");
    ASSERT_EQ(columnOf(all, "status"), "ok,ok,ok,ok,skipped,skipped,skipped,skipped");
    EXPECT_THAT(textAt(all[7], "reason"), HasSubstr("graphs"));
    EXPECT_EQ(sql("SELECT launches || ' ' || transfers || ' ' || transfer_bytes AS v FROM point_details "
                  "WHERE rounds > 0 ORDER BY point_id"),
              "0 0 0,0 0 0,1 0 0,1 2 32");
    EXPECT_EQ(run("eval w.json --device opencl:0 --data host").out, run("eval w.json").out);

    const JsonList used = listAt(at(parseJson(run("show 1 --json").out), "machine"), "devices");
    EXPECT_EQ(columnOf(used, "name"), "cpu,opencl:0");
    EXPECT_EQ(toJson(used.at(1)), toJson(device()));
    EXPECT_THAT(textAt(device(), "strategies"), AllOf(HasSubstr("fused"), Not(HasSubstr("replay"))));
    for (const std::string command : {"show 1", "devices"}) {
        EXPECT_EQ(run(command).out.find("opencl:0 (on the CPU)") != std::string::npos,
                  textAt(device(), "kind") == "cpu");
    }
    EXPECT_THAT(run("show 1").out, ContainsRegex("launches +transfers +moved +syncs"));
    EXPECT_THAT(run("run w.json --strategy graph --rounds 1").out, Not(HasSubstr("launches")));
}

TEST_F(OnOpenCl, APinnedNodeIsCheckedAgainstTheHostAndLoggedOnceForASweep) {
    write("w.json", R"("n": 4)", R"({"id": "x", "op": "uniform", "shape": ["n"]},
                                    {"id": "y", "op": "expr", "text": "x * 3.0", "device": "opencl:0"})");
    const Outcome outcome =
        run("run w.json --sweep n=4,8 --strategy eager --rounds 1 --budget 60 --log-placement --json");
    const JsonValue session = parseJson(outcome.out);
    EXPECT_EQ(columnOf(listAt(session, "points"), "checked_against"), "eager,eager");
    EXPECT_EQ(columnOf(listAt(at(session, "machine"), "devices"), "name"), "cpu,opencl:0");
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("Placement of eager at n=4"), HasSubstr("pinned to opencl:0"), Not(HasSubstr("n=8"))));
}

} // namespace
} // namespace opscope
