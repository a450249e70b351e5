#include "engine/devices/cuda/library_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <ranges>

namespace opscope::cuda {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::array<std::string_view, 4> kFileStems{"libcuda.so", "libnvrtc.so", "libcublas.so", "libcupti.so"};

/// The entries of a variable such as PATH. Relative ones would let the working folder supply code.
Paths pathsIn(const char* variable) {
    const char* value = std::getenv(variable);
    Paths paths;
    for (const auto part : std::views::split(std::string_view(value != nullptr ? value : ""), ':')) {
        if (fs::path path(std::string(part.begin(), part.end())); path.is_absolute()) {
            paths.push_back(path.has_filename() ? path : path.parent_path());
        }
    }
    return paths;
}

/// In reverse order of their names, which mostly puts newer versions first.
Paths childrenOf(const fs::path& folder, std::string_view prefix) {
    Paths children;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        if (entry->path().filename().native().starts_with(prefix)) {
            children.push_back(entry->path());
        }
    }
    std::ranges::sort(children, std::greater{});
    return children;
}

bool isPresent(const fs::path& path) {
    std::error_code error;
    return fs::exists(path, error);
}

void append(Paths& to, const Paths& more) {
    to.insert(to.end(), more.begin(), more.end());
}

Paths toolkitRoots() {
    Paths roots = pathsIn("CUDA_HOME");
    append(roots, pathsIn("CUDA_PATH"));
    roots.emplace_back("/usr/local/cuda");
    append(roots, childrenOf("/usr/local", "cuda-"));
    roots.emplace_back("/opt/cuda");
    append(roots, pathsIn("CONDA_PREFIX"));
    return roots;
}

Paths sitePackageFolders() {
    Paths prefixes = pathsIn("VIRTUAL_ENV");
    append(prefixes, pathsIn("CONDA_PREFIX"));
    for (const fs::path& home : pathsIn("HOME")) {
        prefixes.push_back(home / ".local");
    }
    for (const fs::path& programs : pathsIn("PATH")) {
        prefixes.push_back(programs.parent_path());
    }
    Paths sites = pathsIn("PYTHONPATH");
    for (const fs::path& prefix : prefixes) {
        for (const char* libraries : {"lib", "lib64"}) {
            for (const fs::path& python : childrenOf(prefix / libraries, "python3")) {
                append(sites, {python / "site-packages", python / "dist-packages"});
            }
        }
    }
    return sites;
}

const SharedLibrary& loadForGood(const fs::path& path) {
    static std::mutex s_mutex;
    static auto& s_loaded = *new std::map<fs::path, SharedLibrary>;
    const std::scoped_lock lock(s_mutex);
    return s_loaded.try_emplace(path, path).first->second;
}

/// NVRTC and cuBLAS ask the loader for a second library by its bare name, which works outside the loader's path only if
/// that one is loaded already.
void loadCompanions(const fs::path& library) {
    for (const auto& [stem, companion] :
         {std::pair{"libnvrtc.so.", "libnvrtc-builtins.so."}, std::pair{"libcublas.so.", "libcublasLt.so."}}) {
        const std::string name = library.filename();
        if (name.starts_with(stem)) {
            const std::string major = name.substr(std::string_view(stem).size(), 2);
            for (const fs::path& path : childrenOf(library.parent_path(), companion + major)) {
                loadForGood(path);
            }
        }
    }
}

} // namespace

std::string Version::text() const {
    return fmt::format("{}.{}", major(), number % 1000 / 10);
}

Paths installFolders() {
    Paths folders;
    const auto add = [&](const fs::path& folder) {
        if (isPresent(folder) && std::ranges::find(folders, folder) == folders.end()) {
            folders.push_back(folder);
        }
    };
    for (const fs::path& root : toolkitRoots()) {
        for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"}) {
            add(root / folder);
        }
    }
    for (const fs::path& site : sitePackageFolders()) {
        for (const fs::path& package : childrenOf(site / "nvidia", "")) {
            add(package / "lib");
        }
    }
    return folders;
}

Paths LibrarySearch::candidates(Library library, int newestMajor) const {
    const auto index = static_cast<std::size_t>(library);
    if (m_paths) {
        const fs::path path = std::array{m_paths->driver, m_paths->nvrtc, m_paths->cublas, m_paths->cupti}[index];
        return path.empty() ? Paths{} : Paths{path};
    }
    if (library == Library::Driver) {
        return {"libcuda.so.1", "/usr/local/nvidia/lib64/libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"};
    }
    const Paths folders = installFolders();
    Paths found;
    for (int major = newestMajor; major >= kOldestVersion.major(); --major) {
        const std::string name = fmt::format("{}.{}", kFileStems[index], major);
        found.emplace_back(name);
        for (const fs::path& folder : folders) {
            if (isPresent(folder / name)) {
                found.push_back(folder / name);
            }
        }
    }
    return found;
}

bool LibrarySearch::isInstalled(Library library, int newestMajor) const {
    const Paths paths = candidates(library, newestMajor);
    if (std::ranges::any_of(paths, [](const fs::path& path) { return path.has_parent_path() && isPresent(path); })) {
        return true;
    }
    try {
        openFirst(paths, {}, [](const VendorLibrary& /*library*/) {});
        return true;
    } catch (const Unavailable&) {
        return false;
    }
}

std::optional<VendorLibrary> VendorLibrary::open(const fs::path& candidate) {
    if (candidate.has_parent_path()) {
        if (!isPresent(candidate)) {
            return std::nullopt;
        }
        loadCompanions(candidate);
    }
    try {
        return VendorLibrary(candidate, loadForGood(candidate));
    } catch (const Unavailable& error) {
        // The loader's message starts with the file that it did not find, which may be a dependency.
        const bool isAbsent = error.problem().find(candidate.native() + ": cannot open") != std::string::npos;
        if (isAbsent && !candidate.has_parent_path()) {
            return std::nullopt;
        }
        throw;
    }
}

void* VendorLibrary::require(const char* name) const {
    void* address = m_library->find(name);
    if (address == nullptr) {
        throw Unavailable(fmt::format("{} has no function {}", m_path.native(), name));
    }
    return address;
}

void openFirst(const Paths& candidates, const std::string& notFound,
               const std::function<void(const VendorLibrary&)>& accept) {
    std::optional<std::string> firstProblem;
    for (const fs::path& candidate : candidates) {
        try {
            if (const std::optional<VendorLibrary> library = VendorLibrary::open(candidate)) {
                accept(*library);
                return;
            }
        } catch (const Unavailable& error) {
            firstProblem = firstProblem.value_or(error.problem());
        }
    }
    throw Unavailable(firstProblem.value_or(notFound));
}

} // namespace opscope::cuda
