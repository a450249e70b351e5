#include "engine/measure/time_left.h"

#include "engine/measure/settings.h"

#include <gtest/gtest.h>

#include <vector>

namespace opscope {
namespace {

double left(const std::vector<PointPace>& points, double budgetNs = 1000) {
    return forecastTimeLeftNs(points, {.budgetNs = budgetNs, .rounds = 4, .maxRounds = 8});
}

TEST(TimeLeft, FollowsEachPointsOwnPace) {
    EXPECT_EQ(left({{false, 1, 10, 10}, {false, 2, 1, 2}}), 5 * 10 + 4 * 1);
    EXPECT_EQ(left({{false, 7, 10, 70}}), 10);
    EXPECT_EQ(left({{true, 4, 10, 40}}), 0);
}

TEST(TimeLeft, GivesAnUnvisitedPointTheMeanPace) {
    EXPECT_EQ(left({{true, 4, 10, 40}, {true, 4, 30, 120}, {true, 0, 0, 0}, {}}), 6 * 20);
    EXPECT_EQ(left({{}}), 0);
}

TEST(TimeLeft, StaysWithinTheBudget) {
    EXPECT_EQ(left({{false, 1, 40, 40}}, 100), 60);
}

TEST(TimeLeft, IsRoundedForPeople) {
    EXPECT_EQ(timeLeftText(1e9), "a few seconds left");
    EXPECT_EQ(timeLeftText(41.9e9), "about 40 s left");
    EXPECT_EQ(timeLeftText(200e9), "about 3 min left");
    EXPECT_EQ(timeLeftText(9000e9), "about 2.5 h left");
}

} // namespace
} // namespace opscope
