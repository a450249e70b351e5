#include "tests/stream_properties/judge.h"

#include "engine/check/lower.h"
#include "engine/errors.h"
#include "engine/workload/workload_file.h"
#include "kernels/host/threads.h"
#include "tests/properties/agreement.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <mutex>
#include <thread>

namespace opscope::test {
namespace {

using reference::Outcome;
using reference::Tensor;
using namespace std::chrono_literals;

bool becomesTrue(const std::function<bool()>& holds) {
    const auto deadline = std::chrono::steady_clock::now() + 5s;
    while (!holds() && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(100us);
    }
    return holds();
}

/// oneTBB starts its workers when it first needs them, and keeps them. So more than any setting needs start here.
void fillThreadPool() {
    constexpr int kThreads = 8;
    const host::ThreadLimit limit(kThreads);
    std::atomic<int> arrived = 0;
    host::parallelFor(kThreads, 1, [&](std::int64_t begin, std::int64_t end) {
        arrived += static_cast<int>(end - begin);
        becomesTrue([&] { return arrived == kThreads; });
    });
}

std::ptrdiff_t countThreads() {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"));
}

std::vector<Tensor> rowsOf(const OutputView& output) {
    const auto* first = static_cast<const std::int64_t*>(output.data);
    Tensor whole{.values = {first, first + output.type.shape.count()}};
    for (int axis = 0; axis < output.type.shape.rank(); ++axis) {
        whole.shape.push_back(output.type.shape.size(axis));
    }
    if (output.rowLengths.empty()) {
        return whole.shape.empty() ? std::vector{whole} : reference::rowsOf(whole);
    }
    std::vector<Tensor> rows;
    for (const std::int64_t length : output.rowLengths) {
        const std::int64_t count = length == 0 ? 0 : length * std::ssize(whole.values) / whole.shape[0];
        rows.push_back({whole.shape, {first, first + count}});
        rows.back().shape[0] = length;
        first += count;
    }
    return rows;
}

Outcome outcomeOfCall(Executable& executable, bool isTraced, std::string& error) {
    try {
        isTraced ? static_cast<void>(executable.traceCall(100)) : executable.call();
    } catch (const Unavailable&) {
        throw;
    } catch (const RunError& failure) {
        error = failure.what();
        return std::nullopt;
    }
    Outcome::value_type outputs;
    for (const OutputView& output : executable.outputs()) {
        if (output.type.dtype != DType::Int64) {
            throw reference::NoVerdict("an output of another dtype");
        }
        outputs.push_back(rowsOf(output));
    }
    return outputs;
}

std::string describe(Outcome outcome, Order order) {
    if (!outcome) {
        return "a failure";
    }
    std::string text;
    for (std::vector<Tensor>& rows : *outcome) {
        if (order == Order::Permuted) {
            std::ranges::sort(rows, [](const Tensor& a, const Tensor& b) { return a < b; });
        }
        text += "\n  ->";
        for (const Tensor& row : rows) {
            text += fmt::format(" {}({})", fmt::join(row.shape, "x"), fmt::join(row.values, " "));
        }
    }
    return text;
}

void makeSerial(DrawnGraph& graph) {
    for (DrawnNode& node : graph.nodes) {
        eraseKey(node.attributes, "parallel");
        if (node.op == "data.prefetch") {
            node.op = "data.skip";
            node.attributes = {{"count", JsonValue(std::int64_t{0})}};
        }
        std::ranges::for_each(node.bodies, makeSerial);
    }
}

} // namespace

Outcome serialOutcome(Workload workload) {
    makeSerial(workload.graph);
    const host::ThreadLimit limit(1);
    const std::shared_ptr<const Program> program = lower(workload, workload.params);
    Executable executable(program, makeInputs(*program), {.strategy = Strategy::Eager});
    std::string error;
    return outcomeOfCall(executable, false, error);
}

std::optional<std::string> findFault(const Workload& workload, Order order, const Setting& setting) {
    static std::once_flag s_poolIsFilled;
    std::call_once(s_poolIsFilled, fillThreadPool);

    const std::shared_ptr<const Program> program = lower(workload, workload.params);
    const Outcome unshuffled = reference::evaluate(workload);
    const std::string wanted = describe(order == Order::Shuffled ? serialOutcome(workload) : unshuffled, order);
    const host::ThreadLimit limit(setting.threads);
    Executable executable(program, makeInputs(*program), {.strategy = setting.strategy, .device = setting.device});
    const std::ptrdiff_t threadsBefore = countThreads();
    for (const std::string_view call : {"first", "second", "traced"}) {
        std::string error;
        const std::string found = describe(outcomeOfCall(executable, call == "traced", error), order);
        if (found != wanted) {
            return fmt::format("the {} call gives {} {}\ninstead of {}", call, found, error, wanted);
        }
        // The system lists a thread for a moment after it has been joined.
        if (!becomesTrue([&] { return countThreads() <= threadsBefore; })) {
            return fmt::format("the {} call leaves {} threads behind", call, countThreads() - threadsBefore);
        }
    }
    return std::nullopt;
}

void expectNoFault(int seed, Order order, const std::vector<Setting>& settings) {
    const Workload workload = randomPipeline(static_cast<std::uint64_t>(seed), order);
    for (const Setting& setting : settings) {
        SCOPED_TRACE(fmt::format("seed {}, {} on {}, {} threads", seed, strategyName(setting.strategy), setting.device,
                                 setting.threads));
        try {
            if (std::optional<std::string> fault = findFault(workload, order, setting)) {
                const Workload small = shrink(workload, [&](const Workload& tried) {
                    try {
                        const std::optional<std::string> smaller = findFault(tried, order, setting);
                        fault = smaller ? smaller : fault;
                        return smaller.has_value();
                    } catch (const std::exception&) {
                        return false;
                    }
                });
                FAIL() << *fault << '\n' << formatWorkload(small);
            }
        } catch (const std::exception& error) {
            FAIL() << "it does not run: " << error.what() << '\n' << formatWorkload(workload);
        }
    }
}

} // namespace opscope::test
