#include "tests/properties/agreement.h"

#include "engine/check/lower.h"
#include "engine/errors.h"
#include "engine/execute/executable.h"
#include "engine/platform/files.h"
#include "engine/workload/params.h"
#include "kernels/host/threads.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace opscope::test {
namespace {

/// Keeps generated kernels out of the user's cache, and gives `parallel` threads to use on any machine.
class Surroundings : public testing::Environment {
public:
    void SetUp() override {
        setenv("XDG_CACHE_HOME", m_cache.emplace().path().c_str(), 1);
        m_threads.emplace(3);
    }

    void TearDown() override {
        m_threads.reset();
        m_cache.reset();
    }

private:
    std::optional<TemporaryFolder> m_cache;
    std::optional<host::ThreadLimit> m_threads;
};

[[maybe_unused]] const testing::Environment* const kSurroundings = testing::AddGlobalTestEnvironment(new Surroundings);

/// Text in which equal results are equal: NaN has no sign, nor has zero, whose sign depends on the order of a sum.
std::string describeOutput(const OutputView& output) {
    std::string text = describe(output.type);
    if (!output.rowLengths.empty()) {
        text += fmt::format(" in rows of {}", fmt::join(output.rowLengths, ", "));
    }
    text += ':';
    visitDType(output.type.dtype, [&]<class T>(T) {
        for (std::int64_t i = 0; i < output.type.shape.count(); ++i) {
            const T value = static_cast<const T*>(output.data)[i];
            text += ' ' + (std::isnan(value) ? "nan" : std::to_string(value == 0 ? 0 : value));
        }
    });
    return text;
}

struct Occasion {
    const char* name;
    void (*call)(Executable&);
};

constexpr std::array<Occasion, 5> kOccasions{{
    {"the first call", [](Executable& executable) { executable.call(); }},
    {"the second call", [](Executable& executable) { executable.call(); }},
    {"a traced call", [](Executable& executable) { executable.traceCall(16); }},
    {"a call that records branches",
     [](Executable& executable) {
         // On an accelerator it declines without running anything.
         if (!executable.recordBranches()) {
             executable.call();
         }
     }},
    {"a call after empty kernels",
     [](Executable& executable) {
         if (executable.recordBranches()) {
             executable.callWithEmptyKernels();
             executable.callWithEmptyKernels();
         }
         executable.call();
     }},
}};

constexpr const char* kFault = "a fault in the data";

/// A line for each output, or one line for a fault in the data. Of several faults, a strategy may meet any first.
std::vector<std::string> outcome(Executable& executable, const Occasion& occasion) {
    try {
        occasion.call(executable);
    } catch (const RunError& error) {
        if (error.node().empty()) {
            throw;
        }
        return {kFault};
    }
    std::vector<std::string> lines;
    for (const OutputView& output : executable.outputs()) {
        lines.push_back(fmt::format("output {} as {}", lines.size(), describeOutput(output)));
    }
    return lines;
}

std::optional<std::string> findDisagreementAt(const Workload& workload, const Params& params, Strategy strategy,
                                              const std::string& device) {
    const auto program = lower(workload, params);
    Executable eager(program, makeInputs(*program), {.strategy = Strategy::Eager});
    const std::vector<std::string> expected = outcome(eager, kOccasions.front());
    const char* stage = "set-up";
    try {
        Executable executable(program, makeInputs(*program), {.strategy = strategy, .device = device});
        for (const Occasion& occasion : kOccasions) {
            stage = occasion.name;
            if (const std::vector<std::string> actual = outcome(executable, occasion); actual != expected) {
                const auto [found, wanted] = std::ranges::mismatch(actual, expected);
                return fmt::format("{} gives\n  {:.600}\nwhere eager gives\n  {:.600}", stage,
                                   found == actual.end() ? "no more" : *found,
                                   wanted == expected.end() ? "no more" : *wanted);
            }
        }
    } catch (const std::exception& error) {
        return fmt::format("{} fails: {}", stage, error.what());
    }
    return std::nullopt;
}

} // namespace

bool succeeds(const Workload& workload) {
    const auto program = lower(workload, expandSweep(workload).front());
    Executable eager(program, makeInputs(*program), {.strategy = Strategy::Eager});
    return outcome(eager, kOccasions.front()).front() != kFault;
}

std::optional<std::string> findDisagreement(const Workload& workload, Strategy strategy, const std::string& device) {
    const std::vector<Params> points = expandSweep(workload);
    for (const Params& params : {points.front(), points.back()}) {
        if (const auto difference = findDisagreementAt(workload, params, strategy, device)) {
            return fmt::format("{} at {}: {}", strategyName(strategy), toJson(params), *difference);
        }
    }
    return std::nullopt;
}

} // namespace opscope::test
