#include "tests/conformance/outcome.h"

#include "engine/check/lower.h"
#include "engine/errors.h"
#include "engine/execute/executable.h"
#include "engine/platform/files.h"
#include "engine/workload/source_text.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>

namespace opscope {
namespace {

std::string g_device = "cpu";

double asNumber(const JsonValue& value) {
    if (const auto* word = value.as<std::string>()) {
        return std::stod(*word);
    }
    const auto* integer = value.as<std::int64_t>();
    return integer != nullptr ? static_cast<double>(*integer) : std::get<double>(value);
}

template <class Float>
bool isClose(Float found, Float right, std::optional<double> tolerance) {
    if (!std::isfinite(found) || !std::isfinite(right)) {
        return found == right || (std::isnan(found) && std::isnan(right));
    }
    constexpr bool kIsSingle = std::is_same_v<Float, float>;
    const double relative = tolerance.value_or(kIsSingle ? 2e-4 : 1e-9);
    const double absolute = tolerance ? 0 : (kIsSingle ? 2e-5 : 1e-11);
    return std::abs(found - right) <= std::max(absolute, relative * std::max(std::abs(found), std::abs(right)));
}

template <class Element>
void expectValues(const Element* found, const JsonList& right, std::optional<double> tolerance) {
    for (std::size_t at = 0; at < right.size(); ++at) {
        if constexpr (std::is_floating_point_v<Element>) {
            ASSERT_TRUE(isClose(found[at], static_cast<Element>(asNumber(right[at])), tolerance))
                << "element " << at << " is " << toJson(double{found[at]}) << ", not " << toJson(right[at]);
        } else {
            const auto* flag = right[at].as<bool>();
            ASSERT_EQ(std::int64_t{found[at]},
                      flag != nullptr ? std::int64_t{*flag} : std::get<std::int64_t>(right[at]))
                << "element " << at;
        }
    }
}

void expectTensor(const OutputView& found, const ExpectedTensor& right, std::optional<double> tolerance) {
    std::vector<std::int64_t> shape;
    for (const Dim& dim : found.type.shape) {
        shape.push_back(dim.size);
    }
    ASSERT_EQ(dtypeName(found.type.dtype), right.dtype);
    ASSERT_EQ(shape, right.shape);
    ASSERT_EQ(found.rowLengths, right.rowLengths);
    ASSERT_EQ(found.type.shape.count(), std::ssize(right.values));
    visitDType(found.type.dtype, [&]<class Element>(Element) {
        expectValues(static_cast<const Element*>(found.data), right.values, tolerance);
    });
}

void expectError(const Error& error, Status status, const Outcome& expected) {
    ASSERT_TRUE(status == expected.status) << (status == Status::BadInput ? "refused: " : "failed: ") << error.what();
    EXPECT_EQ(error.node(), expected.node.value_or(error.node())) << error.what();
    for (const std::string& word : expected.mentions) {
        EXPECT_THAT(error.what(), testing::HasSubstr(word));
    }
}

void expectCall(Executable& executable, const Outcome& expected) {
    try {
        executable.call();
    } catch (const RunError& error) {
        expectError(error, Status::RunFailed, expected);
        return;
    }
    ASSERT_TRUE(expected.status == Status::Done) << "the run should have failed";
    expectOutputs(executable.outputs(), expected);
}

void expectRuns(const std::shared_ptr<const Program>& program, const std::shared_ptr<const Inputs>& inputs,
                Strategy strategy, const Outcome& expected) {
    Executable executable(program, inputs, {.strategy = strategy, .device = g_device});
    expectCall(executable, expected);
    // Measuring calls many times, so a call must leave nothing behind that changes the next.
    SCOPED_TRACE("second call");
    expectCall(executable, expected);
}

} // namespace

Outcome readExpected(const std::filesystem::path& path) {
    const auto expected = std::get<JsonObject>(parseJson(readFile(path)));
    Outcome outcome{.mentions = listUnder<std::string>(expected, "mentions")};
    if (const JsonValue* status = findKey(expected, "status")) {
        outcome.status = static_cast<Status>(std::get<std::int64_t>(*status));
    }
    for (const JsonObject& output : listUnder<JsonObject>(expected, "outputs")) {
        outcome.outputs.push_back({.dtype = std::get<std::string>(*findKey(output, "dtype")),
                                   .shape = listUnder<std::int64_t>(output, "shape"),
                                   .values = std::get<JsonList>(*findKey(output, "values")),
                                   .rowLengths = listUnder<std::int64_t>(output, "row_lengths")});
    }
    return outcome;
}

void expectOutputs(const std::vector<OutputView>& outputs, const Outcome& expected) {
    ASSERT_EQ(outputs.size(), expected.outputs.size());
    for (std::size_t k = 0; k < outputs.size(); ++k) {
        SCOPED_TRACE("output " + std::to_string(k));
        expectTensor(outputs[k], expected.outputs[k], expected.tolerance);
    }
}

void useTemporaryCache() {
    static const TemporaryFolder kCache;
    setenv("XDG_CACHE_HOME", kCache.path().c_str(), 1);
}

void expectOutcomesOn(const std::string& device) {
    g_device = device;
}

void expectOutcome(const Workload& workload, const Outcome& expected) {
    useTemporaryCache();
    std::shared_ptr<const Program> program;
    try {
        program = lower(workload, workload.params);
    } catch (const InputError& error) {
        expectError(error, Status::BadInput, expected);
        return;
    }
    ASSERT_TRUE(expected.status != Status::BadInput) << "the checker should have refused it";
    const std::shared_ptr<const Inputs> inputs = makeInputs(*program);
    for (const StrategyInfo& info : strategies()) {
        if (strategyApplies(info.strategy, g_device)) {
            SCOPED_TRACE(info.name);
            EXPECT_NO_THROW(expectRuns(program, inputs, info.strategy, expected));
        }
    }
}

std::string asTestName(std::string text) {
    std::ranges::replace_if(text, std::not_fn(isNamePart), '_');
    return text;
}

} // namespace opscope
