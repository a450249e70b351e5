#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace opscope {

/// The running opscope-cli with the libraries that it needs on a machine that has nothing installed.
class Bundle {
public:
    /// Throws RunError.
    Bundle();

    /// Letters and digits that change with any of its files.
    std::string version() const;
    /// Makes `bin`, `libexec` and `lib` there, with links to the files. Both throw an Error.
    void linkInto(const std::filesystem::path& folder) const;
    /// Those three as the bytes of a .tar.gz.
    std::string pack() const;

private:
    void addLibraries(const std::filesystem::path& program);

    /// By their paths in the bundle.
    std::map<std::filesystem::path, std::filesystem::path> m_files;
    /// Empty if it is among the files.
    std::string m_launcher;
};

} // namespace opscope
