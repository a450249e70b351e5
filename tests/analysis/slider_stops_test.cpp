#include "engine/analysis/slider_stops.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace opscope {
namespace {

std::string stops(const char* value, const char* sweep = nullptr) {
    Workload workload{.params = {{"p", parseJson(value)}}};
    if (sweep != nullptr) {
        workload.sweep = {{"p", std::get<JsonList>(parseJson(sweep))}};
    }
    return toJson(sliderStops(workload, "p"));
}

TEST(SliderStops, FillASweepWithRoundNumbers) {
    EXPECT_EQ(stops("10", "[4, 32]"), "[4, 6, 8, 10, 12, 16, 24, 32]");
    EXPECT_EQ(stops("0.1", "[0.01, 1]"), "[0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0]");
}

TEST(SliderStops, SurroundAValueThatIsNotSwept) {
    EXPECT_EQ(stops("1"), "[1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64]");
    EXPECT_THAT(stops("-1"), testing::StartsWith("[-64, -48"));
    EXPECT_THAT(stops("0.0"), testing::StartsWith("[0.0, 0.1, 0.2"));
}

TEST(SliderStops, OfferTheWordsOfTheSweepAndBothBooleans) {
    EXPECT_EQ(stops(R"("b")", R"(["a", "b", "a", 3])"), R"(["a", "b"])");
    EXPECT_EQ(stops(R"("b")"), R"(["b"])");
    EXPECT_EQ(stops("true"), "[false, true]");
}

TEST(SliderStops, RiseAndHoldEveryGivenInteger) {
    std::mt19937_64 random(5); // NOLINT(bugprone-random-generator-seed)
    const auto any = [&] {
        return JsonValue(static_cast<std::int64_t>(random()) / (std::int64_t{1} << random() % 63));
    };
    for (int attempt = 0; attempt < 200; ++attempt) {
        JsonList given(1 + random() % 3);
        std::ranges::generate(given, any);
        const JsonList found = sliderStops({.params = {{"p", given.front()}}, .sweep = {{"p", given}}}, "p");
        EXPECT_THAT(given, testing::Each(testing::AnyOfArray(found)));
        const auto number = [](const JsonValue& value) { return std::get<std::int64_t>(value); };
        EXPECT_EQ(std::ranges::adjacent_find(found, std::ranges::greater_equal(), number), found.end());
    }
}

} // namespace
} // namespace opscope
