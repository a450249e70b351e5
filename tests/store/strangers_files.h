#pragma once

#include "engine/platform/files.h"
#include "engine/store/database.h"
#include "tests/lessons/sample_lesson.h"
#include "tests/traces/made_trace.h"

#include <array>
#include <map>

namespace opscope {

/// Files that try to have `trap` run, or to have `planted` written. The trap leaves that file too, as does each program
/// in `programs()`.
class StrangersFiles {
public:
    StrangersFiles() {
        std::filesystem::create_directory(programs());
        for (const char* name : {"trap", "cc", "gcc", "python3", "python", "ssh", "sh", "touch", "xdg-open"}) {
            writeFileAtomically(programs() / name, fmt::format("#!/bin/sh\necho \"$0\" >>'{}'\n", planted()));
            std::filesystem::permissions(programs() / name, std::filesystem::perms::owner_all);
        }
        writeWorkloads();
        writeSession();
        writeFileAtomically(path("trace.json"), traceOf({traceEvent("cpu_op", command(), "1", 0, 5)}));
        writeFileAtomically(path("lesson.md"), kSampleLesson);
    }

    std::string path(const std::string& name) const { return m_folder.path() / name; }
    std::filesystem::path programs() const { return m_folder.path() / "programs"; }

private:
    std::string planted() const { return path("planted"); }
    std::string command() const { return fmt::format("'; $({0}) `{0}` #", (programs() / "trap").string()); }

    void writeWorkloads() const {
        writeFileAtomically(path("fused.json"),
                            fmt::format(R"({{"format": 1, "name": "{0}", "outputs": ["y"], "nodes": [
            {{"id": "x", "op": "uniform", "shape": [8], "label": "{0}"}},
            {{"id": "y", "op": "expr", "text": "x * x + 1"}}]}})",
                                        command()));
        Database(path("rows.db")).execute("CREATE TABLE rows (x)");
        const std::map<std::string, std::string> queries{
            {"attach", fmt::format("ATTACH '{}' AS other", planted())},
            {"vacuum", fmt::format("VACUUM INTO '{}'", planted())},
            {"insert", "INSERT INTO rows VALUES (1) RETURNING x"},
            {"extension", fmt::format("SELECT load_extension('{}')", (programs() / "trap").string())}};
        for (const auto& [name, query] : queries) {
            writeFileAtomically(path(name + ".json"), fmt::format(R"({{"format": 1, "outputs": ["y"], "nodes": [
                {{"id": "s", "op": "data.sql", "path": "rows.db", "query": "{}"}},
                {{"id": "y", "op": "data.collect", "inputs": ["s"]}}]}})",
                                                                  query));
        }
    }

    void writeSession() const {
        writeFileAtomically(path("theirs.opscope"), readFile("tests/store/fixtures/version4.db"));
        const Database database(path("theirs.opscope"));
        Statement(database,
                  "UPDATE session SET name = :command, "
                  "machine = json_set(machine, '$.host', 'theirs', '$.launcher', :trap, '$.python', :trap), "
                  "settings = json_set(settings, '$.python', :trap, '$.functions', json_array('python/trap'))")
            .bind("command", command())
            .bind("trap", (programs() / "trap").string())
            .run();
    }

    TemporaryFolder m_folder;
};

inline constexpr std::array kStrangersWorkloads{"fused.json", "attach.json", "vacuum.json", "insert.json",
                                                "extension.json"};

/// What each file in and below the folder holds.
inline std::map<std::string, std::string> filesIn(const std::filesystem::path& folder) {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            files[entry.path().lexically_relative(folder)] = readFile(entry.path());
        }
    }
    return files;
}

} // namespace opscope
