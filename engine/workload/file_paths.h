#pragma once

#include "engine/workload/workload.h"

#include <filesystem>
#include <functional>
#include <string>

// The `path` and `pattern` attributes of a workload, which count from its folder.

namespace opscope {

/// The workload's folder, or the working folder if it has none.
std::filesystem::path baseFolder(const Workload& workload);
/// The absolute folder that a file lies in or will lie in. A pipe lies in the working folder.
std::filesystem::path folderOfFile(const std::filesystem::path& file);

using PathRewriter = std::function<std::filesystem::path(const std::filesystem::path& path, bool isPattern)>;
void rewritePaths(DrawnGraph& graph, const PathRewriter& rewriter);

bool namesFiles(const Workload& workload);
/// Gives the workload another folder, and rewrites its paths so that they name the same files. A path stays relative
/// while its file is near, and an absolute one becomes relative if its file lies in the new folder.
void moveToFolder(Workload& workload, const std::filesystem::path& folder);
void makePathsAbsolute(Workload& workload);

/// The `path` for a file that the user picked.
std::string pathToFile(const Workload& workload, const std::filesystem::path& file);
/// The `pattern` for that file and those beside it with the same extension.
std::string patternForFilesLike(const Workload& workload, const std::filesystem::path& file);

} // namespace opscope
