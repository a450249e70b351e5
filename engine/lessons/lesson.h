#pragma once

#include "engine/workload/workload.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// docs/lessons.md describes the format.

namespace opscope {

/// Stands for the accelerator that the machine has.
inline constexpr std::string_view kAnyAccelerator = "gpu";

/// Markdown or a formula, with the line of the file at which it starts.
struct LessonText {
    std::string text;
    int line = 0;
};

/// One session of a lesson. An empty list keeps the default of `run`.
struct LessonRun {
    std::string name;
    /// Where it starts in the header.
    int line = 0;
    /// With the header's parameters, sweep and edits.
    Workload workload;
    std::vector<std::string> strategies;
    std::vector<std::string> devices;
    std::vector<std::string> dataModes;
    std::vector<int> threads;
    int rounds = 6;
    /// Measured only if the learner switches them on.
    std::vector<std::string> frameworks;
    /// The key of a recorded session, which stands in for the run unless its frameworks are measured.
    std::string recorded;
    /// It waits for a click on a `try:` link.
    bool isTry = false;
};

/// A name for one point of a run. What is empty or 0 may be anything; of several points, the largest is meant.
struct LessonPoint {
    std::string name;
    std::string run;
    std::string strategy;
    std::string device;
    std::string data;
    int threads = 0;
    Params params;
};

/// A choice of the prediction, or a claim.
struct LessonStatement {
    std::string text;
    /// Empty for a last choice that is right if no other is.
    LessonText condition;
};

struct Lesson {
    /// The stem of its file, less a leading number.
    std::string key;
    /// Empty if it is built in.
    std::filesystem::path file;
    /// Plain text.
    std::string title;
    /// Plain text: the last paragraph of the section "Question".
    std::string question;
    /// That of the first run.
    Workload workload;

    std::vector<LessonRun> runs;
    std::vector<LessonPoint> points;
    /// The link that is followed when the explanation appears.
    LessonText show;
    /// All of the section "Question".
    LessonText introduction;
    std::vector<LessonStatement> choices;
    LessonText explanation;
    LessonText tryThis;
    std::vector<LessonStatement> claims;

    /// Null if there is none of that name.
    const LessonRun* run(std::string_view name) const;
    const LessonPoint* point(std::string_view name) const;
};

/// In the order in which they are taught.
std::vector<Lesson> builtInLessons();

/// Also checks its workloads. Throws InputError with the file and the line.
Lesson loadLesson(const std::filesystem::path& file);

struct LessonFolder {
    /// In the order of their files' names, in which numbers count by value.
    std::vector<Lesson> lessons;
    /// One for each lesson that could not be read.
    std::vector<std::string> errors;
};

/// Reads the folder's Markdown files that start with a header. Throws InputError if it cannot be listed.
LessonFolder loadLessonFolder(const std::filesystem::path& folder);

} // namespace opscope
