#pragma once

#include "engine/platform/files.h"
#include "engine/workload/json_value.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace opscope {

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
};

/// The value under a key that has to be there.
const JsonValue& at(const JsonValue& object, std::string_view key);
const JsonList& listAt(const JsonValue& object, std::string_view key);
double numberAt(const JsonValue& object, std::string_view key);
/// A string as it is, and anything else as JSON.
std::string textAt(const JsonValue& object, std::string_view key);
/// That of each object, with commas between them.
std::string columnOf(const JsonList& objects, std::string_view key);

/// Runs the real opscope-cli in a folder of its own, which is also its data folder and its cache folder.
class Cli : public testing::Test {
protected:
    Cli();

    /// Both are words for the shell. `environment` holds arguments of `env`.
    Outcome cli(const std::string& arguments, const std::string& environment = "") const;
    /// The shell command that cli() runs. The program takes the place of the shell.
    std::string command(const std::string& arguments, const std::string& environment = "") const;
    /// The points that `run ARGUMENTS --json` prints, which has to end with `status`.
    JsonList points(const std::string& arguments, int status = 0, const std::string& environment = "") const;

    /// Writes a workload whose output is its node y.
    void write(const std::string& file, const std::string& params, const std::string& nodes) const;
    std::filesystem::path folder() const { return m_folder.path(); }
    std::string sql(const std::string& text) const;

private:
    TemporaryFolder m_folder;
};

} // namespace opscope
