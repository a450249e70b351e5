#include "tests/standin/backend/machine.h"

#include "engine/workload/workload_file.h"
#include "tests/conformance/outcome.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

namespace opscope::standin {
namespace {

void expectNoViolations() {
    for (const Violation& violation : takeViolations()) {
        ADD_FAILURE() << violation.message;
    }
}

class Examiner : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& /*test*/) override {
        useMachine({});
        expectOutcomesOn(kDevice);
    }

    void OnTestEnd(const testing::TestInfo& /*test*/) override {
        expectNoViolations();
        // The device stays open, with its streams, modules and staging, and with a workspace if it has used cuBLAS.
        std::map<std::string, std::size_t> live = liveObjects();
        EXPECT_EQ(live["device blocks"], live["cuBLAS handles"]);
        EXPECT_EQ(live["events"], live["pinned blocks"]);
        for (const char* kind : {"graphs", "executable graphs", "NVRTC programs"}) {
            EXPECT_EQ(live[kind], 0) << kind;
        }
    }
};

[[maybe_unused]] const bool kIsExamined = [] {
    testing::UnitTest::GetInstance()->listeners().Append(new Examiner);
    return true;
}();

} // namespace

CudaLibraryPaths allLibraries() {
    return {STANDIN_LIBRARY, STANDIN_LIBRARY, STANDIN_LIBRARY, STANDIN_LIBRARY};
}

void useMachine(const Machine& machine, const CudaLibraryPaths& libraries) {
    expectNoViolations();
    restart(machine);
    replaceBackend("cuda", makeCudaBackend(libraries));
}

std::unique_ptr<Accelerator> openPrivately() {
    const std::unique_ptr<Backend> backend = makeCudaBackend(allLibraries());
    DeviceList list;
    backend->list(list);
    return backend->open(list.devices.at(0));
}

Workload caseNamed(const std::string& name) {
    return loadWorkload("tests/cases/" + name + ".json");
}

Counts countsOfACall(test::Prepared& prepared) {
    takeCounts();
    prepared.executable().call();
    return takeCounts();
}

int deviceSpans(test::Prepared& prepared, const std::string& node) {
    const CallTrace trace = prepared.executable().traceCall(100'000);
    return static_cast<int>(std::ranges::count_if(
        trace.events, [&](const TraceEvent& event) { return event.lane < 0 && trace.ops[event.op].node == node; }));
}

void expectHostValues(const test::Prepared& prepared, const Workload& workload) {
    const std::vector<double> right = test::Prepared(workload, {}).values();
    const std::vector<double> found = prepared.values();
    ASSERT_EQ(found.size(), right.size());
    for (std::size_t at = 0; at < right.size(); ++at) {
        ASSERT_NEAR(found[at], right[at], 1e-5 + 1e-4 * std::abs(right[at])) << "element " << at;
    }
}

} // namespace opscope::standin
