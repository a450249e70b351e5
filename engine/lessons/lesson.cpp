#include "engine/lessons/lesson.h"

#include "engine/errors.h"
#include "engine/lessons/lesson_reader.h"
#include "engine/lessons/words.h"
#include "engine/measure/session_plan.h"
#include "engine/platform/files.h"
#include "engine/platform/input_file.h"
#include "engine/resources/built_in.h"
#include "engine/workload/examples.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/source_text.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::string_view kLessonsPrefix = "lessons/";
constexpr std::size_t kMostLessonBytes = 1 << 20;

std::size_t leadingDigits(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, isDigit) - text.begin());
}

std::string keyOf(const std::filesystem::path& file) {
    const std::string stem = file.stem().string();
    const std::size_t start = stem.find_first_not_of("-_. ", leadingDigits(stem));
    return start == std::string::npos || start == leadingDigits(stem) ? stem : stem.substr(start);
}

/// Puts "2-maps" before "10-loops".
std::string sortKeyOf(const std::filesystem::path& file) {
    const std::string name = file.filename().string();
    const std::size_t digits = leadingDigits(name);
    return digits == 0 ? name : fmt::format("{:0>12}{}", name.substr(0, digits), name.substr(digits));
}

Workload builtInWorkload(const std::string& name) {
    const std::span<const Resource> resources = builtInResources();
    const auto found = std::ranges::find(resources, std::string(kLessonsPrefix) + name, &Resource::path);
    if (found == resources.end()) {
        throw InputError("there is no built-in file " + quoteForMessage(name));
    }
    Workload workload = parseWorkload(found->text);
    if (namesFiles(workload)) {
        // The lessons read the examples' data.
        workload.folder = std::ranges::max(builtInExamples(), {}, [](const Example& example) {
                              return example.workload.folder.size();
                          }).workload.folder;
    }
    return workload;
}

void checkWorkloadOf(const LessonRun& run) {
    try {
        checkSweep(run.workload);
    } catch (const InputError& error) {
        lessons::failAtLine(run.line, fmt::format("in the workload of '{}': {}", run.name, error.what()));
    }
}

std::string bytesOf(const std::filesystem::path& file) {
    requireRegularFile(file);
    return readFile(file, kMostLessonBytes);
}

} // namespace

const LessonRun* Lesson::run(std::string_view name) const {
    const auto found = std::ranges::find(runs, name, &LessonRun::name);
    return found == runs.end() ? nullptr : &*found;
}

const LessonPoint* Lesson::point(std::string_view name) const {
    const auto found = std::ranges::find(points, name, &LessonPoint::name);
    return found == points.end() ? nullptr : &*found;
}

std::vector<Lesson> builtInLessons() {
    static const std::vector<Lesson> kLessons = [] {
        std::vector<Lesson> lessons;
        for (const Resource& resource : builtInResources()) {
            if (resource.path.starts_with(kLessonsPrefix) && resource.path.ends_with(".md")) {
                lessons.push_back(parseLesson(resource.text, builtInWorkload));
                lessons.back().key = keyOf(resource.path);
            }
        }
        return lessons;
    }();
    return kLessons;
}

Lesson loadLesson(const std::filesystem::path& file) {
    const std::string bytes = bytesOf(file);
    const auto workloadBeside = [&](const std::string& name) {
        const std::filesystem::path path = name;
        if (path.is_absolute() || std::ranges::count(path, "..") > 0) {
            throw InputError("a workload has to lie in the lesson's folder or below it");
        }
        requireRegularFile(file.parent_path() / path);
        return loadWorkload(file.parent_path() / path);
    };
    try {
        Lesson lesson = parseLesson(bytes, workloadBeside);
        std::ranges::for_each(lesson.runs, checkWorkloadOf);
        lesson.key = keyOf(file);
        lesson.file = std::filesystem::absolute(file);
        return lesson;
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", file.string(), error.what()));
    }
}

LessonFolder loadLessonFolder(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure)) {
        // Hidden files include those that macOS leaves beside each file of a zip.
        if (entry->path().extension() == ".md" && !entry->path().filename().string().starts_with('.')) {
            files.push_back(entry->path());
        }
    }
    if (failure) {
        throw InputError(fmt::format("cannot list the folder '{}': {}", folder.string(), failure.message()));
    }
    std::ranges::sort(files, {}, sortKeyOf);
    LessonFolder found;
    for (const std::filesystem::path& file : files) {
        try {
            if (looksLikeLesson(bytesOf(file))) {
                found.lessons.push_back(loadLesson(file));
            }
        } catch (const InputError& error) {
            found.errors.emplace_back(error.what());
        }
    }
    return found;
}

} // namespace opscope
