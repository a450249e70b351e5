#pragma once

#include "engine/lessons/lesson_results.h"

namespace opscope {

enum class ClaimStatus : std::uint8_t { Holds, Fails, Unchecked };

/// "holds", "fails" or "unchecked".
std::string_view claimStatusName(ClaimStatus status);

struct CheckedClaim {
    /// Markdown.
    std::string text;
    ClaimStatus status{};
};

/// A lesson's text with the numbers of its runs.
struct LessonPage {
    /// The right choice. Nothing if the runs cannot tell.
    std::optional<std::size_t> answer;
    /// Plain text: the caveats, and why anything is left out.
    std::vector<std::string> notes;
    /// Markdown.
    std::string explanation;
    std::string tryThis;
    std::vector<CheckedClaim> claims;

    bool hasFalseClaim() const;
};

LessonPage fillLesson(const LessonResults& results);

/// Checks the formulas and links of every branch. Throws InputError with the line.
void checkLessonText(const Lesson& lesson);

} // namespace opscope
