#include "engine/remote/file_sender.h"

#include "engine/check/reader_checker.h"
#include "engine/platform/input_file.h"
#include "engine/workload/file_paths.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <locale>

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Enough of the name to recognise it in a message, with its ending.
std::string plainName(const fs::path& file) {
    constexpr std::size_t kLongest = 100;
    std::string name = file.filename().string();
    name.erase(0, name.size() - std::min(name.size(), kLongest));
    const auto isOdd = [](char letter) { return letter != '.' && !std::isalnum(letter, std::locale::classic()); };
    std::ranges::replace_if(name, isOdd, '_');
    return name;
}

/// Where SQLite keeps the latest rows of a database that is open. Empty if there are none.
std::string logOf(const std::string& database) {
    std::error_code error;
    const std::string log = fs::canonical(database, error).string() + "-wal";
    return fs::file_size(log, error) > 0 && !error ? log : "";
}

} // namespace

Workload FileSender::send(Workload workload) {
    rewritePaths(workload.graph, [&](const fs::path& path, bool isPattern) -> fs::path {
        std::vector<std::string> files;
        try {
            files = isPattern ? matchFiles(workload.folder, path) : std::vector{resolveFile(workload.folder, path)};
        } catch (const OperandError&) {
            return path; // The checker says so, if the node is used at all.
        } catch (const InputError&) {
            return path;
        }
        return isPattern ? sendAll(files) : send(files.front());
    });
    workload.folder.clear();
    return workload;
}

std::string FileSender::send(const std::string& file) {
    const auto [known, isNew] = m_paths.try_emplace(file, fmt::format("file{}/{}", m_paths.size(), plainName(file)));
    if (isNew) {
        copy(file, known->second);
        if (const std::string log = logOf(file); !log.empty()) {
            copy(log, known->second + "-wal");
        }
    }
    return known->second;
}

std::string FileSender::sendAll(const std::vector<std::string>& files) {
    const auto [known, isNew] = m_patterns.try_emplace(files, fmt::format("files{}", m_patterns.size()));
    for (std::size_t index = 0; isNew && index < files.size(); ++index) {
        if (!logOf(files[index]).empty()) {
            throw InputError(
                fmt::format("the database '{}' is in use, so a copy would lack its latest rows", files[index]));
        }
        copy(files[index], fmt::format("{}/{:09}-{}", known->second, index, plainName(files[index])));
    }
    return known->second + "/*";
}

void FileSender::copy(const std::string& file, const std::string& name) {
    constexpr std::size_t kPieceBytes = std::size_t{4} << 20U;
    constexpr std::int64_t kNotableBytes = std::int64_t{32} << 20;
    InputFile input(file);
    if (input.sizeBytes() >= kNotableBytes) {
        m_listener(fmt::format("sending {} ({} MiB)", file, input.sizeBytes() >> 20));
    }
    // One more than there is, so that a short read shows the end.
    std::string piece(std::min(kPieceBytes, static_cast<std::size_t>(input.sizeBytes()) + 1), '\0');
    for (std::size_t bytes = piece.size(); bytes == piece.size();) {
        bytes = input.read(piece);
        m_connection.ask(relay::kAppend, {name, piece.substr(0, bytes)});
    }
}

} // namespace opscope
