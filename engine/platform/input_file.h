#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace opscope {

/// A regular file, read from front to back.
class InputFile {
public:
    /// Throws InputError. A pipe or a device is refused, since it can neither be read twice nor be trusted to end.
    explicit InputFile(std::string path);
    ~InputFile();

    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    std::int64_t sizeBytes() const { return m_sizeBytes; }
    /// Fills `target` unless the file ends first, and gives the number of bytes. Throws RunError.
    std::size_t read(std::span<char> target);

private:
    std::string m_path;
    int m_descriptor = -1;
    std::int64_t m_sizeBytes = 0;
};

/// Throws InputError.
void requireRegularFile(const std::string& path);
/// Text that changes whenever the file is written or replaced. Throws InputError unless it is a regular file.
std::string fileVersion(const std::string& path);

/// The regular files that match a shell pattern, in no order. `folder`, if not empty, goes in front as plain text.
std::vector<std::string> findFiles(const std::string& folder, const std::string& pattern);

} // namespace opscope
