#pragma once

#include "app/cli/arguments.h"
#include "engine/lessons/lesson_results.h"

namespace opscope::cli {

/// Measures the runs that the flags choose, one after another, or imports the sessions that stand in for them. A run
/// that needs an accelerator has no session on a machine without one. Throws Interrupted.
LessonSessions measureLesson(const Arguments& arguments, const Lesson& lesson);

} // namespace opscope::cli
