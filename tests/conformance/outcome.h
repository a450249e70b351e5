#pragma once

#include "engine/workload/workload.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

struct ExpectedTensor {
    std::string dtype;
    std::vector<std::int64_t> shape;
    /// Flat, with "nan", "inf" and "-inf" as text.
    JsonList values;
    std::vector<std::int64_t> rowLengths;
};

/// The exit statuses of the command line.
enum class Status : std::uint8_t { Done, RunFailed, BadInput };

/// What a workload must give.
struct Outcome {
    Status status = Status::Done;
    std::vector<ExpectedTensor> outputs;
    /// Relative. Without it, floats get a tolerance that suits their dtype.
    std::optional<double> tolerance;
    /// For an error, the node to blame and words of its message.
    std::optional<std::string> node;
    std::vector<std::string> mentions;
};

struct OutputView;

/// From a file that holds what `opscope-cli eval` prints.
Outcome readExpected(const std::filesystem::path& path);
void expectOutputs(const std::vector<OutputView>& outputs, const Outcome& expected);

/// Keeps compiled kernels out of the user's cache, so that every run compiles them afresh.
void useTemporaryCache();

/// Chooses the device of expectOutcome, so that the suite of a back end can run the same cases. It starts as the host.
void expectOutcomesOn(const std::string& device);

/// Runs the workload under every strategy of the device. Bad input must be found by the checker, before any of them.
void expectOutcome(const Workload& workload, const Outcome& expected);

/// The list under `key`, or an empty one.
template <class T>
std::vector<T> listUnder(const JsonObject& object, std::string_view key) {
    std::vector<T> items;
    if (const JsonValue* list = findKey(object, key)) {
        for (const JsonValue& item : std::get<JsonList>(*list)) {
            items.push_back(std::get<T>(item));
        }
    }
    return items;
}

/// The text with '_' for each character that the name of a test cannot hold.
std::string asTestName(std::string text);

} // namespace opscope
