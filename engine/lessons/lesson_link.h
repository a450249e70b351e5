#pragma once

#include "engine/lessons/lesson.h"

#include <span>

namespace opscope {

/// Where a link of a lesson leads.
struct LessonLink {
    enum class Kind : std::uint8_t { View, Node, Try, Web };

    Kind kind{};
    /// The name of the view, the path of the node, or the address.
    std::string target;
    std::string run;
    /// Empty for the run as a whole.
    std::string point;
    /// For the view "compare": the run that `run` is set against.
    std::string baseline;
};

/// The names of the window's views that a link can lead to.
std::span<const std::string_view> linkableViews();

/// Throws InputError for anything but a view, a node, a `try` or an https address.
LessonLink parseLessonLink(const Lesson& lesson, std::string_view address);

} // namespace opscope
