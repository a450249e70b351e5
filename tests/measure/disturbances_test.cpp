#include "engine/measure/disturbances.h"
#include "engine/platform/control_group.h"
#include "engine/platform/files.h"

#include <gmock/gmock.h>
#include <sched.h>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<Disturbance> after(MachineState end, std::string_view buildType = "Release") {
    end.cores = 4;
    return disturbancesBetween({}, end, buildType);
}

auto isOne(const std::string& kind, const std::string& words) {
    return ElementsAre(testing::AllOf(Field(&Disturbance::kind, kind), Field(&Disturbance::text, HasSubstr(words))));
}

TEST(Disturbances, TheRunsOwnWorkAndTheRoundingOfTicksAreNone) {
    EXPECT_THAT(after({.busyNs = 4e9, .ownNs = 3.9e9}), IsEmpty());
    EXPECT_THAT(after({.busyNs = 80e6, .stolenNs = 20e6}), IsEmpty());
}

TEST(Disturbances, EachKindGivesItsFigure) {
    EXPECT_THAT(after({.busyNs = 3e9, .idleNs = 1e9, .ownNs = 1e9}), isOne("load", "2.0 of 4 cores"));
    EXPECT_THAT(after({.idleNs = 3e9, .stolenNs = 1e9}), isOne("steal", "25%"));
    EXPECT_THAT(after({.thermalEvents = 1}), isOne("throttling", "too hot"));
    EXPECT_THAT(after({.quotaWaitNs = 2e6}), isOne("throttling", "2 ms"));
    EXPECT_THAT(after({.powerSaving = "on battery"}), isOne("power_saving", "on battery"));
    EXPECT_THAT(after({}, "Debug"), isOne("debug_build", "not optimised"));
}

class SystemFiles : public testing::Test {
protected:
    MachineState with(const std::string& file, const std::string& text) const {
        std::filesystem::create_directories((m_root.path() / file).parent_path());
        writeFileAtomically(m_root.path() / file, text);
        return readMachineState(m_root.path());
    }

    std::optional<std::int64_t> memoryLimit() const { return memoryLimitBytes(m_root.path()); }

private:
    TemporaryFolder m_root;
};

TEST_F(SystemFiles, OnlyTheCoresThatThisProcessMayUseCount) {
    const std::string core = "cpu" + std::to_string(sched_getcpu());
    with("sys/devices/system/cpu/" + core + "/thermal_throttle/core_throttle_count", "3\n");
    const MachineState state =
        with("proc/stat",
             "cpu  9 9 9 9 9 9 9 9 0 0\n" + core + " 100 0 50 300 100 0 50 25 0 0\ncpu1023 9 9 9 9 9 9 9 9\nintr 1\n");
    EXPECT_EQ(std::tuple(state.cores, state.busyNs, state.idleNs, state.stolenNs, state.thermalEvents),
              std::tuple(1, 2e9, 4e9, 0.25e9, 3));
}

TEST_F(SystemFiles, TheQuotaIsThatOfTheProcesssOwnGroup) {
    with("proc/self/cgroup", "0::/job/7\n");
    EXPECT_EQ(with("sys/fs/cgroup/cpu.stat", "throttled_usec 9\n").quotaWaitNs, 0);
    EXPECT_EQ(with("sys/fs/cgroup/job/7/cpu.stat", "nr_throttled 2\nthrottled_usec 1500\n").quotaWaitNs, 1.5e6);
}

TEST_F(SystemFiles, PowersaveIsUsualWhereTheProcessorPicksItsClock) {
    const std::string policy = "sys/devices/system/cpu/cpu0/cpufreq/";
    EXPECT_THAT(with(policy + "scaling_governor", "powersave\n").powerSaving, HasSubstr("governor was powersave"));
    EXPECT_EQ(with(policy + "energy_performance_preference", "balance_performance\n").powerSaving, "");
    EXPECT_THAT(with("sys/class/power_supply/BAT0/status", "Discharging\n").powerSaving, HasSubstr("battery"));
    EXPECT_EQ(with("sys/class/power_supply/BAT0/scope", "Device\n").powerSaving, "");
    EXPECT_THAT(with(policy + "energy_performance_preference", "power\n").powerSaving,
                HasSubstr("preference was power"));
}

TEST_F(SystemFiles, TheMemoryLimitIsTheLeastOfAllGroupsRoundTheProcess) {
    EXPECT_EQ(memoryLimit(), std::nullopt);
    with("proc/self/cgroup", "4:memory:/slurm/job\n0::/job/step\n");
    with("sys/fs/cgroup/job/step/memory.max", "max\n");
    with("sys/fs/cgroup/other/memory.max", "1\n");
    with("sys/fs/cgroup/memory.max", "9000\n");
    EXPECT_EQ(memoryLimit(), 9000);
    with("sys/fs/cgroup/job/memory.max", "5000\n");
    EXPECT_EQ(memoryLimit(), 5000);
    with("sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", "3000\n");
    EXPECT_EQ(memoryLimit(), 3000);
}

} // namespace
} // namespace opscope
