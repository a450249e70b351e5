#include "engine/check/lower.h"
#include "engine/execute/executable.h"
#include "engine/selftest/selftest.h"
#include "engine/workload/examples.h"
#include "kernels/ops/op_table.h"
#include "tests/opencl/fixture.h"

namespace opscope {
namespace {

using testing::Contains;
using testing::Each;
using testing::Field;

auto is(SelfTestVerdict verdict) {
    return Field(&StrategyVerdict::verdict, verdict);
}

bool draws(const DrawnGraph& graph, std::string_view op) {
    return std::ranges::any_of(graph.nodes, [&](const DrawnNode& node) {
        const JsonValue* text = findKey(node.attributes, "text");
        const std::string formula = text != nullptr ? std::get<std::string>(*text) : "";
        return node.op == op || formula.find(std::string(op) + "(") != std::string::npos;
    });
}

bool runs(const Workload& workload, std::string_view op) {
    const std::shared_ptr<const Program> program = lower(workload, workload.params);
    return std::ranges::count(Executable(program, makeInputs(*program), {}).placement(), op, &OpTotal::op) > 0;
}

TEST(SelfTest, LeavesOutNoOpAndNoExample) {
    const std::vector<SelfCheck> checks = selfChecks();
    for (const OpDef& op : opTable()) {
        if (op.isDrawable()) {
            const auto check = std::ranges::find(checks, op.name, &SelfCheck::subject);
            ASSERT_NE(check, checks.end()) << op.name;
            const Workload& workload = check->workload;
            EXPECT_TRUE(draws(workload.graph.nodes.back().bodies.at(0), op.name) || runs(workload, op.name)) << op.name;
        }
    }
    for (const Example& example : builtInExamples()) {
        EXPECT_EQ(selfChecksOf({example.key}).at(0).workload.graph, example.workload.graph);
    }
    EXPECT_THAT([] { selfChecksOf({"matmull"}); }, throwsWith<InputError>("did you mean 'matmul'?"));
}

TEST(SelfTest, FailsOnTheHostJustWhereItMeansTo) {
    for (const SelfCheck& check : selfChecks()) {
        SCOPED_TRACE(check.subject + " " + check.variant);
        const std::shared_ptr<const Program> program = lower(check.workload, check.workload.params);
        Executable executable(program, makeInputs(*program), {});
        if (check.subject == "faults") {
            EXPECT_THROW(executable.call(), RunError);
        } else {
            executable.call();
            EXPECT_GT(executable.outputs().at(0).type.shape.count(), 0);
        }
    }
}

/// Serves opencl:0 through changed functions while it lives.
class ChangedDriver {
public:
    explicit ChangedDriver(const opencl::Api& api) { replaceBackend("opencl", backendOn(api)); }
    ~ChangedDriver() { replaceBackend("opencl", makeOpenClBackend()); }
};

std::vector<StrategyVerdict> verdictsOf(const std::string& subject, std::size_t index = 0) {
    return runSelfCheck(selfChecksOf({subject}).at(index), kOpenClDevice);
}

TEST(SelfTest, PassesASoundDevice) {
    EXPECT_THAT(verdictsOf("add"), testing::AllOf(testing::SizeIs(5), Each(is(SelfTestVerdict::Agrees))));
    EXPECT_THAT(verdictsOf("faults"), Each(is(SelfTestVerdict::Agrees)));
}

TEST(SelfTest, CatchesADeviceThatDropsItsKernels) {
    opencl::Api api = realApi();
    api.clEnqueueNDRangeKernel = [](auto...) { return CL_SUCCESS; };
    const ChangedDriver driver(api);
    EXPECT_THAT(verdictsOf("add"), Each(is(SelfTestVerdict::Differs)));
    EXPECT_THAT(verdictsOf("faults"), Contains(Field(&StrategyVerdict::detail, testing::HasSubstr("did not fail"))));
}

TEST(SelfTest, DoesNotCreditADeviceWithoutFloat64) {
    opencl::Api api = realApi();
    api.clGetDeviceInfo = [](cl_device_id id, cl_device_info name, std::size_t room, void* value, std::size_t* length) {
        return name == CL_DEVICE_EXTENSIONS ? answer("none", room, value, length)
                                            : realApi().clGetDeviceInfo(id, name, room, value, length);
    };
    const ChangedDriver driver(api);
    ASSERT_EQ(selfChecksOf({"sqrt"}).at(1).variant, "float64");
    EXPECT_THAT(verdictsOf("sqrt", 1), Each(is(SelfTestVerdict::AgreesOnHost)));
}

} // namespace
} // namespace opscope
