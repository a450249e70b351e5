#include "engine/compare/verdicts.h"

#include "engine/measure/student.h"

#include <fmt/core.h>

#include <cmath>

namespace opscope {
namespace {

/// Of calling any of the points changed when none is, and of calling one the same that changed by the minimum effect.
constexpr double kRisk = 0.05;

std::string paceNote(const ComparedPoint& point, double effect) {
    if (!point.paceRatio || std::abs(std::log(point.measuredRatio / point.ratio.value)) < effect / 2) {
        return {};
    }
    const double pace = *point.paceRatio;
    return fmt::format("the machine was {:.0f}% {}", 100 * (std::max(pace, 1 / pace) - 1),
                       pace > 1 ? "slower" : "faster");
}

} // namespace

void judge(ComparedPoint& point, const Evidence& evidence, int count, double minimumEffect) {
    const double effect = std::log1p(minimumEffect);
    const double change = std::abs(evidence.logRatio);
    const double margin = evidence.standardError * studentQuantile(kRisk / count, evidence.degreesOfFreedom);
    point.ratio = {std::exp(evidence.logRatio), std::exp(evidence.logRatio - margin),
                   std::exp(evidence.logRatio + margin)};
    point.paceRatio = evidence.paceRatio;
    point.note = paceNote(point, effect);

    // Each end of the band gets a one-sided test, and a change can only lie beyond one of them.
    const double oneSidedMargin = evidence.standardError * studentQuantile(2 * kRisk, evidence.degreesOfFreedom);
    if (change + oneSidedMargin < effect) {
        point.verdict = Verdict::Same;
    } else if (change >= effect && change > margin) {
        point.verdict = evidence.logRatio > 0 ? Verdict::Slower : Verdict::Faster;
        if (!point.paceRatio) {
            point.note = "not adjusted for the machine's pace";
        }
    } else {
        point.verdict = Verdict::Inconclusive;
        const std::string cause = change > margin ? "a change close to the minimum effect" : "the rounds vary too much";
        point.note = point.note.empty() ? cause : cause + "; " + point.note;
    }
}

} // namespace opscope
