#include "tests/cli/cli_fixture.h"

#include "engine/platform/child_process.h"
#include "tests/store/query.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>

namespace opscope {
namespace {

std::string shellWord(const std::filesystem::path& path) {
    std::string word = "'";
    for (const char character : path.string()) {
        word += character == '\'' ? std::string(R"('\'')") : std::string(1, character);
    }
    return word + "'";
}

} // namespace

const JsonValue& at(const JsonValue& object, std::string_view key) {
    const JsonValue* value = findKey(std::get<JsonObject>(object), key);
    if (value == nullptr) {
        throw std::out_of_range(fmt::format("no key '{}' in {}", key, toJson(object)));
    }
    return *value;
}

const JsonList& listAt(const JsonValue& object, std::string_view key) {
    return std::get<JsonList>(at(object, key));
}

double numberAt(const JsonValue& object, std::string_view key) {
    const JsonValue& value = at(object, key);
    const auto* integer = value.as<std::int64_t>();
    return integer != nullptr ? static_cast<double>(*integer) : std::get<double>(value);
}

std::string textAt(const JsonValue& object, std::string_view key) {
    const JsonValue& value = at(object, key);
    const auto* text = value.as<std::string>();
    return text != nullptr ? *text : toJson(value);
}

std::string columnOf(const JsonList& objects, std::string_view key) {
    std::string text;
    for (const JsonValue& object : objects) {
        text += (text.empty() ? "" : ",") + textAt(object, key);
    }
    return text;
}

Cli::Cli() {
    writeFileAtomically(folder() / "rows.json", R"json({
        "format": 1, "name": "Rows", "params": {"n": 4, "width": 16}, "sweep": {"n": [1, 8]}, "outputs": ["y"],
        "nodes": [
            {"id": "x", "op": "uniform", "shape": ["n", "width"]},
            {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["z"],
                "nodes": [{"id": "z", "op": "expr", "text": "(row - mean(row)) / (std(row) + 1e-6)"}]}}]})json");
}

std::string Cli::command(const std::string& arguments, const std::string& environment) const {
    return fmt::format("cd {0} && exec 2>err.txt env {1} XDG_DATA_HOME={0} XDG_CACHE_HOME={0} {2} {3}",
                       shellWord(folder()), environment, shellWord(thisProgram().replace_filename("opscope-cli")),
                       arguments);
}

Outcome Cli::cli(const std::string& arguments, const std::string& environment) const {
    const std::string line = command(arguments, environment) + " >out.txt";
    const int status = std::system(line.c_str()); // NOLINT(bugprone-command-processor): as users run it
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, readFile(folder() / "out.txt"),
            readFile(folder() / "err.txt")};
}

JsonList Cli::points(const std::string& arguments, int status, const std::string& environment) const {
    const Outcome outcome = cli("run " + arguments + " --json", environment);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return listAt(parseJson(outcome.out), "points");
}

void Cli::write(const std::string& file, const std::string& params, const std::string& nodes) const {
    writeFileAtomically(
        folder() / file,
        fmt::format(R"({{"format": 1, "params": {{{}}}, "nodes": [{}], "outputs": ["y"]}})", params, nodes));
}

std::string Cli::sql(const std::string& text) const {
    return query(folder() / "opscope" / "sessions.db", text);
}

} // namespace opscope
