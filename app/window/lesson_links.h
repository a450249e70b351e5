#pragma once

#include "engine/lessons/lesson_link.h"
#include "engine/lessons/lesson_results.h"

namespace opscope {

class MainWindow;

/// Brings up the view, the node or the address that a link of a lesson leads to. Only a link to a node may ask about
/// unsaved edits; the others leave such a workload open. Throws an Error if a session is gone.
void followLessonLink(MainWindow& window, const LessonResults& results, const LessonLink& link);

} // namespace opscope
