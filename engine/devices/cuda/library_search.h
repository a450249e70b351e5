#pragma once

#include "engine/devices/cuda/cuda_backend.h"
#include "engine/platform/shared_library.h"

#include <optional>

namespace opscope::cuda {

enum class Library : std::uint8_t { Driver, Nvrtc, Cublas, Cupti };

/// A release of CUDA, numbered as the driver does: 12040 is 12.4.
struct Version {
    int number = 0;

    int major() const { return number / 1000; }
    std::string text() const;
    auto operator<=>(const Version&) const = default;
};

/// The first release with cuGetProcAddress_v2.
inline constexpr Version kOldestVersion{12000};

/// The folders of toolkits, conda environments and pip packages that this process's environment points to.
std::vector<std::filesystem::path> installFolders();

class LibrarySearch {
public:
    LibrarySearch() = default;
    explicit LibrarySearch(CudaLibraryPaths paths) : m_paths(std::move(paths)) {}

    /// What to try, best first: bare names for the system's loader, and files. None is for a CUDA after `newestMajor`.
    std::vector<std::filesystem::path> candidates(Library library, int newestMajor) const;
    /// Avoids loading it where it can, as cuBLAS takes up to a second.
    bool isInstalled(Library library, int newestMajor) const;

private:
    std::optional<CudaLibraryPaths> m_paths;
};

/// One of NVIDIA's libraries. They start threads and register exit handlers, so they are never unloaded.
class VendorLibrary {
public:
    /// Nothing if the candidate does not exist. Throws Unavailable if it does but cannot be loaded.
    static std::optional<VendorLibrary> open(const std::filesystem::path& candidate);

    const std::filesystem::path& path() const { return m_path; }
    bool has(const char* name) const { return m_library->find(name) != nullptr; }

    /// Throws Unavailable.
    template <typename Function>
    void bind(Function& function, const char* name) const {
        function = reinterpret_cast<Function>(require(name));
    }

private:
    VendorLibrary(std::filesystem::path path, const SharedLibrary& library)
        : m_path(std::move(path)), m_library(&library) {}

    void* require(const char* name) const;

    std::filesystem::path m_path;
    const SharedLibrary* m_library;
};

/// Offers each candidate that exists to `accept`, until that does not throw Unavailable. If it always does, throws the
/// first such error, or else Unavailable(notFound).
void openFirst(const std::vector<std::filesystem::path>& candidates, const std::string& notFound,
               const std::function<void(const VendorLibrary&)>& accept);

} // namespace opscope::cuda

/// For the tables of entry_points.h: a member named after the export, and the statement that fills it from `library`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPSCOPE_DECLARE_EXPORT(name) decltype(&::name) name = nullptr;
#define OPSCOPE_BIND_EXPORT(name) library.bind(name, #name);
// NOLINTEND(bugprone-macro-parentheses)
