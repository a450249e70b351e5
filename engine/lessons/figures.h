#pragma once

#include "engine/lessons/lesson_results.h"

#include <span>

// What a lesson's formulas can ask about its points.

namespace opscope::lessons {

enum class Unit : std::uint8_t { Number, Time, Bytes, Share, Truth, Text };

struct Figure {
    Unit unit = Unit::Number;
    /// Nothing if it is not known. 0 or 1 for a truth, and 0 for a text.
    std::optional<double> number;
    std::string text;
    /// What to tell the learner if it is not known.
    std::string whyUnknown;
};

/// The points have times.
struct FigureQuery {
    const LessonResults& results;
    const Session& session;
    const Point& point;
    const Session& otherSession;
    const Point& other;
    const std::string& word;
};

enum class Operands : std::uint8_t { Point, TwoPoints, PointAndWord };

struct FigureKind {
    std::string_view name;
    Operands operands{};
    Unit unit{};
    /// Whether the machine's speed cannot change it, so that a claim may rest on it.
    bool isExact = false;
    /// Leaves the unit to the caller.
    Figure (*read)(const FigureQuery&) = nullptr;
};

std::span<const FigureKind> figureKinds();

/// "1.25 µs", "4,096", "3.2", "87%".
std::string formatFigure(const Figure& figure);

} // namespace opscope::lessons
