#include "engine/workload/file_paths.h"

#include <algorithm>

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// A file that is further up than this is unlikely to be moved together with the workload.
constexpr int kMostStepsUp = 2;

/// The pattern that matches this path alone.
fs::path escaped(const fs::path& path) {
    std::string pattern;
    for (const char letter : path.string()) {
        if (letter == '\\') {
            pattern += R"([\\])";
        } else {
            pattern +=
                letter == '*' || letter == '?' || letter == '[' ? std::string{'[', letter, ']'} : std::string{letter};
        }
    }
    return pattern;
}

fs::path spelt(const fs::path& folder, bool isPattern) {
    return isPattern ? escaped(folder) : folder;
}

/// Only a leading ".." is folded into the folder: a later one may follow a symbolic link.
fs::path joined(fs::path folder, const fs::path& path) {
    bool isLeading = true;
    for (const fs::path& part : path) {
        if (part == ".." && isLeading) {
            folder = folder.parent_path();
        } else if (part != ".") {
            folder /= part;
            isLeading = false;
        }
    }
    return folder;
}

fs::path relativeIfNear(const fs::path& target, const fs::path& folder, int mostStepsUp) {
    if (std::ranges::count(target, fs::path("..")) > 0) {
        return target;
    }
    const fs::path relative = target.lexically_relative(folder);
    const auto stepsUp = std::ranges::count(relative, fs::path(".."));
    const bool leadsThroughRoot = stepsUp >= std::ranges::distance(folder.relative_path());
    // A hidden folder, such as the one with the examples' data, belongs to the machine and not to the workload.
    const bool isHidden = std::ranges::any_of(
        relative.parent_path(), [](const fs::path& part) { return part != ".." && part.string().starts_with('.'); });
    return relative.empty() || stepsUp > mostStepsUp || leadsThroughRoot || isHidden ? target : relative;
}

fs::path workingFolder() {
    std::error_code error;
    return fs::current_path(error);
}

} // namespace

void rewritePaths(DrawnGraph& graph, const PathRewriter& rewriter) {
    for (DrawnNode& node : graph.nodes) {
        for (auto& [key, value] : node.attributes) {
            const auto* text = value.as<std::string>();
            if ((key == "path" || key == "pattern") && text != nullptr && !text->empty()) {
                value = rewriter(*text, key == "pattern").string();
            }
        }
        for (DrawnGraph& body : node.bodies) {
            rewritePaths(body, rewriter);
        }
    }
}

fs::path baseFolder(const Workload& workload) {
    return workload.folder.empty() ? workingFolder() : fs::path(workload.folder);
}

fs::path folderOfFile(const fs::path& file) {
    std::error_code error;
    const fs::path parent = fs::absolute(file, error).parent_path();
    if (fs::is_other(file, error) || parent == "/dev" || parent == "/dev/fd") {
        return workingFolder();
    }
    const fs::path real = fs::canonical(parent, error);
    return error ? parent : real;
}

bool namesFiles(const Workload& workload) {
    bool isFound = false;
    DrawnGraph copy = workload.graph;
    rewritePaths(copy, [&](const fs::path& path, bool /*isPattern*/) {
        isFound = true;
        return path;
    });
    return isFound;
}

void moveToFolder(Workload& workload, const fs::path& folder) {
    if (workload.folder == folder.string()) {
        return;
    }
    const fs::path old = baseFolder(workload);
    rewritePaths(workload.graph, [&](const fs::path& path, bool isPattern) {
        return relativeIfNear(joined(spelt(old, isPattern), path), spelt(folder, isPattern),
                              path.is_absolute() ? 0 : kMostStepsUp);
    });
    workload.folder = folder.string();
}

void makePathsAbsolute(Workload& workload) {
    rewritePaths(workload.graph, [&](const fs::path& path, bool isPattern) {
        return joined(spelt(baseFolder(workload), isPattern), path);
    });
}

std::string pathToFile(const Workload& workload, const fs::path& file) {
    return (workload.folder.empty() ? file : relativeIfNear(file, workload.folder, kMostStepsUp)).string();
}

std::string patternForFilesLike(const Workload& workload, const fs::path& file) {
    const fs::path folder = fs::path(pathToFile(workload, file)).parent_path();
    return (escaped(folder) / ("*" + escaped(file.extension()).string())).string();
}

} // namespace opscope
