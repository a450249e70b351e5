#pragma once

#include "engine/lessons/figures.h"

namespace opscope::lessons {

/// A claim has to be `Exact`: no time may enter it.
enum class FormulaUse : std::uint8_t { Shown, Condition, Exact };

/// Always works through the whole formula, so that it also finds each fault before a run. Throws InputError with the
/// line.
Figure evaluate(const LessonText& formula, FormulaUse use, const LessonResults& results);

} // namespace opscope::lessons
