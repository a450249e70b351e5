#pragma once

#include "engine/errors.h"
#include "engine/platform/child_process.h"
#include "engine/platform/scratch_folder.h"
#include "engine/workload/json_value.h"

namespace opscope {

/// Python gave no answer in time, and has been stopped.
class PythonTimeout : public RunError {
public:
    using RunError::RunError;
};

/// One of the programs in resources/python, running in a folder of its own.
class PythonProcess {
public:
    /// Throws RunError.
    PythonProcess(const std::filesystem::path& python, std::string_view program, std::vector<std::string> arguments);

    /// Both throw PythonTimeout, Unavailable, or a RunError with Python's own message.
    JsonObject ask(const JsonObject& request, double limitNs);
    JsonObject receive(double limitNs);

    const std::filesystem::path& folder() const { return m_folder.path(); }
    ChildProcess& process() { return m_process; }

private:
    [[noreturn]] void failWithoutAnswer(double limitNs);

    ScratchFolder m_folder;
    ChildProcess m_process;
};

/// Of a reply. Throws RunError.
template <class Value>
const Value& fieldOf(const JsonObject& reply, std::string_view key) {
    const JsonValue* value = findKey(reply, key);
    if (value == nullptr || value->as<Value>() == nullptr) {
        throw RunError("Python's reply lacks '" + std::string(key) + "'");
    }
    return *value->as<Value>();
}

} // namespace opscope
