#include "engine/compare/verdicts.h"
#include "engine/measure/student.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <random>

namespace opscope {
namespace {

using testing::HasSubstr;

/// A made-up point on a made-up machine.
struct Recipe {
    double ns = 1000;
    /// The machine's pace, and how far it wanders between rounds. Like `noise`, that is on a log scale.
    double pace = 1;
    double paceSpread = 0.15;
    /// The power of the pace that the time follows.
    double follows = 1;
    /// Between rounds, beyond the pace.
    double noise = 0.02;
    int rounds = 9;
    int samples = 12;
    bool hasYardstick = true;
};

class Verdicts : public testing::Test {
protected:
    std::vector<RoundTimes> roundsOf(const Recipe& recipe) {
        std::vector<RoundTimes> rounds(static_cast<std::size_t>(recipe.rounds));
        for (RoundTimes& round : rounds) {
            const double pace = recipe.pace * factor(recipe.paceSpread);
            const double ns = recipe.ns * std::pow(pace, recipe.follows) * factor(recipe.noise);
            for (int sample = 0; sample < recipe.samples; ++sample) {
                round.callNs.push_back(ns * factor(0.001));
                round.yardstickNs.resize(recipe.hasYardstick ? round.callNs.size() + 1 : 0, 30e3 * pace);
            }
        }
        return rounds;
    }
    ComparedPoint compare(const Recipe& before, const Recipe& after, int count = 1, double effect = 0.1) {
        ComparedPoint point{.measuredRatio = after.ns / before.ns * std::pow(after.pace / before.pace, after.follows)};
        judge(point, weighRounds(roundsOf(before), roundsOf(after)).value(), count, effect);
        return point;
    }
    /// Of 200 comparisons.
    std::map<Verdict, int> tally(const Recipe& before, const Recipe& after, int count = 1, double effect = 0.1) {
        std::map<Verdict, int> verdicts;
        for (int trial = 0; trial < 200; ++trial) {
            ++verdicts[compare(before, after, count, effect).verdict];
        }
        return verdicts;
    }

private:
    double factor(double deviation) { return std::exp(deviation * std::normal_distribution<>()(m_random)); }

    std::mt19937 m_random{7}; // NOLINT(bugprone-random-generator-seed): the same trials in every run
};

TEST(Student, GivesThePublishedQuantiles) {
    for (const auto& [degrees, quantile] : {std::pair{1, 12.706}, {2, 4.303}, {5, 2.571}, {16, 2.120}, {120, 1.980}}) {
        EXPECT_NEAR(studentQuantile(0.05, degrees), quantile, 0.001) << degrees;
    }
    EXPECT_NEAR(studentQuantile(0.001, 15), 4.073, 0.001);
}

TEST_F(Verdicts, TellChangesFromNone) {
    EXPECT_GE(tally({}, {})[Verdict::Same], 198);
    EXPECT_GE(tally({}, {.ns = 1250})[Verdict::Slower], 198);
    EXPECT_GE(tally({}, {.ns = 800})[Verdict::Faster], 198);
}

TEST_F(Verdicts, ACertainChangeUnderTheMinimumEffectIsTheSame) {
    EXPECT_GE(tally({}, {.ns = 1050})[Verdict::Same], 195);
    EXPECT_GE(tally({}, {.ns = 1050}, 1, 0.02)[Verdict::Slower], 180);
}

TEST_F(Verdicts, ManyTightSamplesDoNotMakeUpForRoundsThatDisagree) {
    const Recipe unsteady{.noise = 0.3, .samples = 100};
    std::map<Verdict, int> verdicts = tally(unsteady, unsteady, 20);
    EXPECT_GE(verdicts[Verdict::Inconclusive], 196);
    EXPECT_THAT(compare(unsteady, unsteady, 20).note, HasSubstr("the rounds vary too much"));
}

TEST_F(Verdicts, TheIntervalHoldsTheTrueRatioNineteenTimesInTwenty) {
    for (const int rounds : {3, 6, 9, 30}) {
        int held = 0;
        for (int trial = 0; trial < 400; ++trial) {
            const Estimate ratio = compare({.follows = 0.7, .noise = 0.05, .rounds = rounds},
                                           {.ns = 1500, .follows = 0.7, .noise = 0.05, .rounds = rounds})
                                       .ratio;
            held += ratio.low <= 1.5 && 1.5 <= ratio.high ? 1 : 0;
        }
        EXPECT_THAT(held, testing::AllOf(testing::Ge(366), testing::Lt(400))) << rounds;
    }
}

TEST_F(Verdicts, MorePointsTakeMoreEvidence) {
    const Evidence evidence{.logRatio = std::log(1.2), .standardError = 0.06, .degreesOfFreedom = 15};
    ComparedPoint alone;
    ComparedPoint amongMany;
    judge(alone, evidence, 1, 0.1);
    judge(amongMany, evidence, 50, 0.1);
    EXPECT_EQ(alone.verdict, Verdict::Slower);
    EXPECT_EQ(amongMany.verdict, Verdict::Inconclusive);
    EXPECT_LT(amongMany.ratio.low, 1);
}

TEST_F(Verdicts, ASlowerMachineIsNoRegression) {
    std::map<Verdict, int> verdicts = tally({}, {.pace = 1.3});
    EXPECT_EQ(verdicts[Verdict::Slower], 0);
    EXPECT_GE(verdicts[Verdict::Same], 170);
    EXPECT_THAT(compare({}, {.pace = 1.3}).note, testing::MatchesRegex("the machine was [0-9]+% slower"));
    EXPECT_LE(tally({.paceSpread = 0.02}, {.pace = 2, .paceSpread = 0.02})[Verdict::Slower], 10);
}

TEST_F(Verdicts, AFasterMachineHidesNoRegression) {
    EXPECT_GE(tally({.pace = 1.3}, {.ns = 1250})[Verdict::Slower], 190);
}

TEST_F(Verdicts, APointThatRunsByTheClockIsNotAdjusted) {
    const Recipe spin{.paceSpread = 0.03, .follows = 0, .noise = 0.0005, .rounds = 6};
    Recipe later = spin;
    later.pace = 2;
    EXPECT_GE(tally(spin, later)[Verdict::Same], 195);
    later.ns = 1250;
    EXPECT_GE(tally(spin, later)[Verdict::Slower], 195);
}

TEST_F(Verdicts, OneWildRoundChangesNothing) {
    std::vector<RoundTimes> after = roundsOf({});
    after[4].callNs.assign(12, 50e3);
    ComparedPoint point;
    judge(point, weighRounds(roundsOf({}), after).value(), 1, 0.1);
    EXPECT_EQ(point.verdict, Verdict::Same);
}

TEST_F(Verdicts, ASteadySessionDoesNotVouchForAnUnsteadyOne) {
    std::map<Verdict, int> verdicts = tally({.noise = 0.001, .rounds = 9}, {.noise = 0.4, .rounds = 6}, 20);
    EXPECT_GE(verdicts[Verdict::Inconclusive], 180);
}

TEST_F(Verdicts, WithoutAYardstickTheVerdictSaysSo) {
    const ComparedPoint point = compare({.paceSpread = 0, .hasYardstick = false}, {.ns = 2000, .paceSpread = 0});
    EXPECT_EQ(point.verdict, Verdict::Slower);
    EXPECT_NEAR(point.ratio.value, 2, 0.06);
    EXPECT_THAT(point.note, HasSubstr("not adjusted"));
}

TEST_F(Verdicts, OneRoundIsNoEvidenceAndSwappingTheSidesInvertsIt) {
    EXPECT_FALSE(weighRounds(roundsOf({.rounds = 1}), roundsOf({})));
    for (int rounds = 2; rounds < 20; ++rounds) {
        const std::vector<RoundTimes> first = roundsOf({.noise = 0.1, .rounds = rounds});
        const std::vector<RoundTimes> second = roundsOf({.ns = 1100, .pace = 1.2, .rounds = 21 - rounds});
        const Evidence forth = weighRounds(first, second).value();
        const Evidence back = weighRounds(second, first).value();
        EXPECT_NEAR(forth.logRatio, -back.logRatio, 1e-9);
        EXPECT_NEAR(forth.standardError, back.standardError, 1e-9);
    }
}

TEST_F(Verdicts, TimesThatNeverVaryGiveAVerdict) {
    const std::vector<RoundTimes> before(6, {{100, 100}, {5, 5, 5}});
    const std::vector<RoundTimes> after(6, {{200, 200}, {5, 5, 5}});
    ComparedPoint point{.measuredRatio = 2};
    judge(point, weighRounds(before, after).value(), 1, 0.1);
    EXPECT_EQ(point.verdict, Verdict::Slower);
    EXPECT_NEAR(point.ratio.value, 2, 1e-9);
}

} // namespace
} // namespace opscope
