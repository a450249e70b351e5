#pragma once

#include "engine/lessons/lesson_page.h"

#include <string>

namespace opscope::cli {

// A lesson for a terminal: before its run, and after it.

std::string questionAsText(const Lesson& lesson);
std::string pageAsText(const Lesson& lesson, const LessonPage& page);

} // namespace opscope::cli
