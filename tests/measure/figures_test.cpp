#include "engine/measure/output_check.h"
#include "engine/measure/statistics.h"
#include "engine/measure/units.h"
#include "engine/workload/workload_file.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

namespace opscope {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

TEST(Units, DurationsHaveThreeDigits) {
    EXPECT_EQ(formatDuration(0), "0 ns");
    EXPECT_EQ(formatDuration(1.5), "1.5 ns");
    EXPECT_EQ(formatDuration(999.4), "999 ns");
    EXPECT_EQ(formatDuration(999.6), "1 µs");
    EXPECT_EQ(formatDuration(-1254), "-1.25 µs");
    EXPECT_EQ(formatDuration(30e6), "30 ms");
    EXPECT_EQ(formatDuration(3600e9), "3600 s");
}

TEST(Units, SizesAndCountsReadAsRoundNumbers) {
    EXPECT_EQ(formatBytes(512), "512 B");
    EXPECT_EQ(formatBytes(1000), "1000 B");
    EXPECT_EQ(formatBytes(1536), "1.5 KiB");
    EXPECT_EQ(formatBytes(64 << 20), "64 MiB");
    EXPECT_EQ(formatCount(0), "0");
    EXPECT_EQ(formatCount(16), "16");
    EXPECT_EQ(formatCount(4096), "4K");
    EXPECT_EQ(formatCount(1 << 20), "1M");
    EXPECT_EQ(formatCount(20000), "20K");
    EXPECT_EQ(formatCount(1e12), "1T");
}

std::vector<double> oneTo(std::size_t count) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    return values;
}

TEST(Statistics, RanksAreThoseOfTheBinomialTable) {
    EXPECT_THAT(estimateMedian(oneTo(1)), FieldsAre(1, 1, 1));
    EXPECT_THAT(estimateMedian(oneTo(6)), FieldsAre(3.5, 1, 6));
    EXPECT_THAT(estimateMedian(oneTo(8)), FieldsAre(4.5, 1, 8));
    EXPECT_THAT(estimateMedian(oneTo(9)), FieldsAre(5, 2, 8));
    EXPECT_THAT(estimateMedian(oneTo(20)), FieldsAre(10.5, 6, 15));
    EXPECT_THAT(estimateMedian(oneTo(100)), FieldsAre(50.5, 40, 61));
    EXPECT_THAT(estimateMedian(oneTo(2000)), FieldsAre(1000.5, 956, 1045));
}

TEST(Statistics, FewTimesGiveAPositiveInterval) {
    const Estimate estimate = estimateMedian({100, 200});
    EXPECT_GT(estimate.low, 0);
    EXPECT_LT(estimate.low, 100);
    EXPECT_GT(estimate.high, 200);
    EXPECT_THAT(estimateMedian({-1, 1}), FieldsAre(0, testing::DoubleNear(-12.7, 0.1), testing::DoubleNear(12.7, 0.1)));
}

// An interval from the pooled samples would cover the truth less than half of the time here.
TEST(Statistics, TheIntervalCoversTheTruthWhenRoundsDifferMoreThanSamples) {
    constexpr int kTrials = 1000;
    std::seed_seq seed{1};
    std::mt19937_64 random(seed);
    std::normal_distribution<double> noise;
    for (const std::size_t count : {2U, 3U, 5U, 6U, 9U, 12U}) {
        int covered = 0;
        for (int trial = 0; trial < kTrials; ++trial) {
            std::vector<std::vector<double>> rounds(count, std::vector<double>(8));
            for (std::vector<double>& round : rounds) {
                const double level = 100 * std::exp(0.1 * noise(random));
                std::ranges::generate(round, [&] { return level * std::exp(0.01 * noise(random)); });
            }
            const Estimate estimate = estimateAcrossRounds(rounds);
            covered += estimate.low <= 100 && 100 <= estimate.high ? 1 : 0;
        }
        EXPECT_THAT(covered, testing::AllOf(testing::Ge(900), testing::Le(990))) << count << " rounds";
    }
}

template <class Element>
std::optional<OutputDifference> compareVectors(DType dtype, const std::vector<Element>& found,
                                               const std::vector<Element>& expected) {
    const auto view = [dtype](const std::vector<Element>& values) {
        return std::vector<OutputView>{{{dtype, Shape{std::ssize(values)}}, values.data()}};
    };
    return ReferenceOutputs(view(expected)).compare(view(found));
}

TEST(OutputCheck, ToleranceSuitsTheDType) {
    EXPECT_FALSE(compareVectors<float>(DType::Float32, {1.00001F, 1e-7F}, {1, -1e-7F}));
    EXPECT_TRUE(compareVectors<float>(DType::Float32, {1.001F, 0}, {1, 0}));
    EXPECT_TRUE(compareVectors<float>(DType::Float32, {2e-20F}, {1e-20F}));
    EXPECT_FALSE(compareVectors<double>(DType::Float64, {1 + 1e-12}, {1}));
    EXPECT_TRUE(compareVectors<double>(DType::Float64, {1.00001}, {1}));
    EXPECT_TRUE(compareVectors<std::int64_t>(DType::Int64, {(1LL << 60) + 1}, {1LL << 60}));
    EXPECT_TRUE(compareVectors<std::uint8_t>(DType::Bool, {1}, {0}));
    EXPECT_FALSE(compareVectors<float>(DType::Float32, {}, {}));
}

TEST(OutputCheck, AnOutputMayCancelToTheRoundingErrorsOfItsInputs) {
    const auto viewOf = [](const float& value) { return std::vector<OutputView>{{{DType::Float32, {}}, &value}}; };
    const std::array values{2.2e-8F, -1.9e-7F, 1e-5F, 0.5F};
    const ReferenceOutputs reference(viewOf(values[0]), viewOf(values[3]));
    EXPECT_FALSE(reference.compare(viewOf(values[1])));
    EXPECT_TRUE(reference.compare(viewOf(values[2])));
}

TEST(OutputCheck, NansAndInfinitiesMatchOnlyThemselves) {
    EXPECT_FALSE(compareVectors<float>(DType::Float32, {NAN, INFINITY}, {NAN, INFINITY}));
    EXPECT_TRUE(compareVectors<float>(DType::Float32, {NAN}, {1}));
    EXPECT_TRUE(compareVectors<float>(DType::Float32, {1}, {NAN}));
    EXPECT_TRUE(compareVectors<float>(DType::Float32, {-INFINITY}, {INFINITY}));
    EXPECT_TRUE(compareVectors<float>(DType::Float32, {INFINITY, 2}, {INFINITY, 1}));
    EXPECT_TRUE(compareVectors<double>(DType::Float64, {1.7e308, 1e308}, {1.7e308, 1.7e308}));
}

TEST(OutputCheck, SaysWhereAndHowOutputsDiffer) {
    const std::vector<float> expected{1, 2, 3, 4, 5, 6};
    const std::vector<float> found{1, 2.5, 3, 4, 5, 9};
    const auto describeAs = [&](const OutputView& view) {
        const ReferenceOutputs reference(std::vector<OutputView>{{{DType::Float32, {2, 3}}, expected.data()}});
        return reference.compare(std::vector{view}).value_or(OutputDifference{"the same"}).text;
    };
    EXPECT_EQ(describeAs({{DType::Float32, {2, 3}}, found.data()}),
              "output 0 differs in 2 of 6 values, most at [1, 2]: 9 against 6");
    EXPECT_EQ(describeAs({{DType::Float32, {3, 2}}, expected.data()}),
              "output 0 is float32[3, 2] against float32[2, 3]");
    EXPECT_THAT(describeAs({{DType::Float32, {2, 3}}, expected.data(), {2, 0}}), HasSubstr("other lengths"));
}

TEST(OutputCheck, BlamesRoundingOnlyWhereItCouldBeTheCause) {
    const auto explain = [](const std::string& source, const std::string& text, bool isSmall) {
        const Workload workload = parseWorkload(R"({"format": 1, "outputs": ["y"], "nodes": [
            {"id": "x", "op": "const", "value": )" +
                                                source + R"(}, {"id": "y", "op": "expr", "text": ")" + text + "\"}]}");
        return howRoundingCouldExplain({"", isSmall}, workload);
    };
    EXPECT_EQ(explain("[1.0, 2.0]", "x * 2.0", false), "");
    EXPECT_THAT(explain("[1.0, 2.0]", "x * 2.0", true), HasSubstr("small"));
    EXPECT_THAT(explain("[1.0, 2.0]", "argmax(x * 2.0) + 1", false), HasSubstr("'argmax'"));
    EXPECT_EQ(explain("[1, 2]", "argmax(x * 2) + 1", false), "");
}

} // namespace
} // namespace opscope
