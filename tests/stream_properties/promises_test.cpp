// What the format promises about shuffles and about stopping, which random pipelines show only by chance.

#include "engine/check/lower.h"
#include "engine/execute/executable.h"
#include "tests/engine/prepared.h"
#include "tests/stream_properties/judge.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

namespace opscope::test {
namespace {

using Numbers = std::vector<std::int64_t>;

/// The numbers below 20, then these stages, each an op with its keys, then a collect.
Workload chain(std::vector<std::string> stages) {
    stages.emplace_back(R"("data.collect")");
    std::string nodes = R"({"id": "s0", "op": "data.range", "inputs": [20]})";
    for (std::size_t at = 0; at < stages.size(); ++at) {
        nodes += fmt::format(R"(, {{"id": "{}", "inputs": ["s{}"], "op": {}}})",
                             at + 1 == stages.size() ? "y" : fmt::format("s{}", at + 1), at, stages[at]);
    }
    return workloadOf(nodes);
}

std::pair<Numbers, Numbers> twoPasses(std::vector<std::string> stages) {
    stages.emplace_back(R"("data.repeat", "count": 2)");
    const Numbers all = reference::stack(serialOutcome(chain(stages)).value().at(0)).values;
    const auto middle = all.begin() + std::ssize(all) / 2;
    return {{all.begin(), middle}, {middle, all.end()}};
}

std::string shuffle(int seed, bool reshuffles = true) {
    return fmt::format(R"("data.shuffle", "buffer": 5, "seed": {}, "reshuffle": {})", seed, reshuffles);
}

void expectNoFaultAnyWay(const Workload& workload, Order order) {
    for (const Strategy strategy : kHostStrategies) {
        EXPECT_EQ(findFault(workload, order, {strategy, 4}), std::nullopt) << strategyName(strategy);
    }
}

TEST(Shuffle, DrawsEachElementOnceFromItsBufferInANewOrderOnEachPass) {
    Numbers sorted(20);
    std::iota(sorted.begin(), sorted.end(), 0);
    for (int seed = 0; seed < 10; ++seed) {
        const auto [first, second] = twoPasses({shuffle(seed)});
        EXPECT_NE(first, second);
        EXPECT_NE(first, twoPasses({shuffle(seed + 1)}).first);
        for (const Numbers& pass : {first, second}) {
            ASSERT_THAT(pass, testing::UnorderedElementsAreArray(sorted));
            for (const std::int64_t at : sorted) {
                EXPECT_LT(pass[at], at + 5);
            }
        }
    }
}

TEST(Shuffle, KeepsOneOrderWithoutReshuffleOrBehindACache) {
    for (const auto& [first, second] : {twoPasses({shuffle(1, false)}), twoPasses({shuffle(1), R"("data.cache")"})}) {
        EXPECT_EQ(first, second);
        EXPECT_FALSE(std::ranges::is_sorted(first));
    }
}

/// The consumer is slow, so the producer begins, or completes, passes that are never consumed.
TEST(Shuffle, IsNotDisturbedByPassesThatWereOnlyReadAhead) {
    const std::string slow = R"("data.map", "body": {"args": ["x"], "outputs": ["z"],
        "nodes": [{"id": "z", "op": "sleep", "inputs": ["x"], "us": 200}]})";
    for (const char* between : {R"("data.repeat")", R"("data.cache")"}) {
        SCOPED_TRACE(between);
        expectNoFaultAnyWay(chain({shuffle(1), between, R"("data.prefetch", "buffer": 64)", slow,
                                   R"("data.take", "count": 3)", R"("data.repeat", "count": 3)"}),
                            Order::Shuffled);
    }
}

TEST(Stop, EndsAProducerThatWouldNeverFindAnotherElement) {
    const std::string firstOnly = R"("data.flat_map", "body": {"args": ["x"], "outputs": ["kept"], "nodes": [
        {"id": "forever", "op": "data.repeat", "inputs": ["s0"]},
        {"id": "none", "op": "data.filter", "inputs": ["forever"], "body": {"args": ["e"], "outputs": ["z"],
          "nodes": [{"id": "z", "op": "lt", "inputs": ["e", 0]}]}},
        {"id": "isFirst", "op": "lt", "inputs": ["x", 1]},
        {"id": "kept", "op": "cond", "inputs": ["isFirst"], "then": {"outputs": ["s0"]}, "else": {"outputs": ["none"]}}]})";
    expectNoFaultAnyWay(chain({firstOnly, R"("data.prefetch", "buffer": 32)", R"("data.take", "count": 20)"}),
                        Order::Fixed);
}

TEST(Stop, EndsALoopThatOnlyElementsReadAheadAreCaughtIn) {
    const std::string endlessAfterTheFirst = R"("data.map", "parallel": 4, "body": {"args": ["x"], "outputs": ["z"],
        "nodes": [{"id": "z", "op": "while", "inputs": ["x"], "test": "k > 0", "max_steps": 1e18, "body": {
          "args": ["k"], "outputs": ["next"], "nodes": [{"id": "next", "op": "expr", "text": "k * k % 1009"}]}}]})";
    const std::string slow = R"("data.map", "body": {"args": ["x"], "outputs": ["z"],
        "nodes": [{"id": "z", "op": "sleep", "inputs": ["x"], "us": 20000}]})";
    const Workload workload =
        chain({endlessAfterTheFirst, R"("data.prefetch", "buffer": 4)", slow, R"("data.take", "count": 1)"});
    for (const Strategy strategy : {Strategy::Graph, Strategy::Fused}) {
        const std::shared_ptr<const Program> program = lower(workload, {});
        Executable executable(program, makeInputs(*program), {.strategy = strategy});
        executable.call();
        EXPECT_EQ(executable.outputs().front().type.shape.count(), 1);
    }
}

TEST(Stop, RaisesAnErrorJustIfItsElementIsConsumed) {
    const std::string failsAtSix = R"("data.map", "parallel": 4, "body": {"args": ["x"], "outputs": ["z"], "nodes": [
        {"id": "next", "op": "add", "inputs": ["x", 1]}, {"id": "divisor", "op": "mod", "inputs": ["next", 7]},
        {"id": "z", "op": "floordiv", "inputs": [100, "divisor"]}]})";
    for (const int count : {6, 7}) {
        const Workload workload =
            chain({failsAtSix, R"("data.prefetch", "buffer": 8)", fmt::format(R"("data.take", "count": {})", count)});
        EXPECT_EQ(reference::evaluate(workload).has_value(), count == 6);
        expectNoFaultAnyWay(workload, Order::Fixed);
    }
}

} // namespace
} // namespace opscope::test
