#pragma once

#include "engine/lessons/lesson.h"

#include <functional>
#include <span>

namespace opscope {

/// Gives the workload of a file beside the lesson. Throws InputError.
using WorkloadSource = std::function<Workload(const std::string& name)>;

/// Whether the bytes start as a lesson does, unlike those of a README.
bool looksLikeLesson(std::string_view bytes);
/// Leaves the key and the file empty. Throws InputError with the line.
Lesson parseLesson(std::string_view bytes, const WorkloadSource& workloads);

/// Reads the lines between the two `---` into the runs and points.
void readLessonHeader(std::span<const LessonText> lines, const WorkloadSource& workloads, Lesson& lesson);

} // namespace opscope
