#include "engine/frameworks/python_process.h"

#include "engine/platform/files.h"
#include "engine/resources/built_in.h"

#include <fmt/core.h>

#include <chrono>
#include <fstream>
#include <sstream>

namespace opscope {
namespace {

/// Python may print before the harness has taken over its output.
constexpr std::string_view kReplyMark = "opscope: ";

std::vector<std::string> installPrograms(const std::filesystem::path& folder, std::string_view program,
                                         std::vector<std::string> arguments) {
    constexpr std::string_view kResourceFolder = "python/";
    for (const Resource& resource : builtInResources()) {
        if (resource.path.starts_with(kResourceFolder)) {
            const std::filesystem::path file = folder / resource.path.substr(kResourceFolder.size());
            if (const std::error_code error = writeNewFile(file, resource.text)) {
                throw RunError(fmt::format("cannot write '{}': {}", file.string(), error.message()));
            }
        }
    }
    arguments.insert(arguments.begin(), folder / program);
    return arguments;
}

/// On one line. A framework's message can run to pages, and has its cause at either end.
std::string condensed(const std::string& message) {
    constexpr std::size_t kKeptAtEachEnd = 350;
    std::string text;
    std::istringstream words(message);
    for (std::string word; words >> word;) {
        text += (text.empty() ? "" : " ") + word;
    }
    if (text.size() > 3 * kKeptAtEachEnd) {
        const std::size_t headEnd = std::min(text.rfind(' ', kKeptAtEachEnd), kKeptAtEachEnd);
        const std::size_t tailStart = std::min(text.find(' ', text.size() - kKeptAtEachEnd), text.size());
        text = text.substr(0, headEnd) + " ..." + text.substr(tailStart);
    }
    return text;
}

std::string endOfLog(const std::filesystem::path& path) {
    constexpr std::streamoff kMostBytes = 1 << 16;
    std::ifstream log(path, std::ios::ate);
    log.seekg(std::max<std::streamoff>(log.tellg() - kMostBytes, 0));
    std::string text{std::istreambuf_iterator<char>(log), {}};
    text = text.substr(0, text.rfind("\nExtension modules:"));
    const std::size_t fatal = text.rfind("Fatal Python error");
    // The last line, or Python's report of a crash down to the harness's own frames.
    text.erase(0, fatal != std::string::npos ? fatal : text.rfind('\n', text.find_last_not_of('\n')) + 1);
    return condensed(text.substr(0, text.rfind('\n', text.find("opscope_harness.py"))));
}

} // namespace

PythonProcess::PythonProcess(const std::filesystem::path& python, std::string_view program,
                             std::vector<std::string> arguments)
    : m_process(python, installPrograms(m_folder.path(), program, std::move(arguments))) {}

JsonObject PythonProcess::ask(const JsonObject& request, double limitNs) {
    m_process.writeLine(toJson(request));
    return receive(limitNs);
}

JsonObject PythonProcess::receive(double limitNs) {
    const auto start = std::chrono::steady_clock::now();
    std::optional<std::string> line;
    do {
        const std::chrono::duration<double, std::nano> waited = std::chrono::steady_clock::now() - start;
        line = waited.count() < limitNs ? m_process.readLine(limitNs - waited.count()) : std::nullopt;
        if (!line) {
            failWithoutAnswer(limitNs);
        }
    } while (!line->starts_with(kReplyMark));

    const JsonValue reply = parseJson(std::string_view(*line).substr(kReplyMark.size()));
    const JsonObject fields = reply.as<JsonObject>() != nullptr ? *reply.as<JsonObject>() : JsonObject();
    if (findKey(fields, "unavailable") != nullptr) {
        throw Unavailable(fieldOf<std::string>(fields, "unavailable"));
    }
    if (findKey(fields, "error") != nullptr) {
        throw RunError("the script failed: " + condensed(fieldOf<std::string>(fields, "error")));
    }
    return fields;
}

void PythonProcess::failWithoutAnswer(double limitNs) {
    const bool hasEnded = m_process.hasEnded();
    const std::string ending = m_process.stop();
    if (!hasEnded) {
        throw PythonTimeout(fmt::format("it gave no answer in {:.3g} s", limitNs / 1e9));
    }
    const std::string log = endOfLog(folder() / "log");
    throw RunError(fmt::format("Python {}{}", ending, log.empty() ? "" : ": " + log));
}

} // namespace opscope
