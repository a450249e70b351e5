#include "engine/lessons/lesson_page.h"

#include "engine/errors.h"
#include "engine/lessons/lesson_link.h"
#include "engine/lessons/text_template.h"
#include "engine/lessons/words.h"

#include <algorithm>

namespace opscope {
namespace {

using namespace lessons;

constexpr std::size_t kMostChoices = 9;

std::optional<std::size_t> answerOf(const LessonResults& results) {
    for (std::size_t index = 0; const LessonStatement& choice : results.lesson().choices) {
        const std::optional<double> holds =
            choice.condition.text.empty() ? 1 : evaluate(choice.condition, FormulaUse::Condition, results).number;
        if (holds != 0.0) {
            return holds ? std::optional(index) : std::nullopt;
        }
        ++index;
    }
    return std::nullopt;
}

ClaimStatus statusOf(const LessonStatement& claim, const LessonResults& results) {
    const std::optional<double> holds = evaluate(claim.condition, FormulaUse::Exact, results).number;
    if (!holds) {
        return ClaimStatus::Unchecked;
    }
    return *holds != 0 ? ClaimStatus::Holds : ClaimStatus::Fails;
}

void checkLink(const Lesson& lesson, const LessonText& link) {
    try {
        parseLessonLink(lesson, link.text);
    } catch (const InputError& error) {
        failAtLine(link.line, error.what());
    }
}

void checkText(const Lesson& lesson, const LessonText& source, bool mayHaveFigures) {
    const TextTemplate text(source);
    for (const auto& [formula, use] : text.formulas()) {
        if (!mayHaveFigures) {
            failAtLine(formula.line, "only Explanation and Try this can show figures; write \\{ for a plain brace");
        }
        evaluate(formula, use, LessonResults(lesson));
    }
    for (const LessonText& link : text.links()) {
        checkLink(lesson, link);
    }
}

} // namespace

std::string_view claimStatusName(ClaimStatus status) {
    if (status == ClaimStatus::Unchecked) {
        return "unchecked";
    }
    return status == ClaimStatus::Holds ? "holds" : "fails";
}

bool LessonPage::hasFalseClaim() const {
    return std::ranges::count(claims, ClaimStatus::Fails, &CheckedClaim::status) > 0;
}

LessonPage fillLesson(const LessonResults& results) {
    const Lesson& lesson = results.lesson();
    const auto figures = [&](const LessonText& formula, FormulaUse use) { return evaluate(formula, use, results); };
    LessonPage page{.answer = answerOf(results), .notes = results.caveats()};
    page.explanation = TextTemplate(lesson.explanation).fill(figures, page.notes);
    page.tryThis = TextTemplate(lesson.tryThis).fill(figures, page.notes);
    for (const LessonStatement& claim : lesson.claims) {
        page.claims.push_back({claim.text, statusOf(claim, results)});
    }
    return page;
}

void checkLessonText(const Lesson& lesson) {
    if (!lesson.show.text.empty()) {
        checkLink(lesson, lesson.show);
        if (parseLessonLink(lesson, lesson.show.text).kind != LessonLink::Kind::View) {
            failAtLine(lesson.show.line, "'show' takes a view, such as scaling:main");
        }
    }
    checkText(lesson, lesson.introduction, false);
    if (lesson.choices.size() < 2 || lesson.choices.size() > kMostChoices) {
        failAtLine(lesson.choices.back().condition.line, "a prediction has from two to nine choices");
    }
    for (const LessonStatement& choice : lesson.choices) {
        checkText(lesson, {choice.text, choice.condition.line}, false);
        if (!choice.condition.text.empty()) {
            evaluate(choice.condition, FormulaUse::Condition, LessonResults(lesson));
        } else if (&choice != &lesson.choices.back()) {
            failAtLine(choice.condition.line, "each choice but the last ends with when it is right, as {faster(a, b)}");
        }
    }
    checkText(lesson, lesson.explanation, true);
    checkText(lesson, lesson.tryThis, true);
    for (const LessonStatement& claim : lesson.claims) {
        if (claim.condition.text.empty()) {
            failAtLine(claim.condition.line, "a claim ends with its test, as {kernels(a) == 1}");
        }
        checkText(lesson, {claim.text, claim.condition.line}, false);
        statusOf(claim, LessonResults(lesson));
    }
}

} // namespace opscope
