#pragma once

#include "engine/platform/files.h"
#include "engine/store/schema.h"
#include "tests/store/query.h"

#include <gmock/gmock.h>

#include <map>

namespace opscope {

/// Works on copies of the databases in tests/store/fixtures, in a folder that is also the cache.
class FixtureFiles : public testing::Test {
protected:
    FixtureFiles() { setenv("XDG_CACHE_HOME", m_cache.path().c_str(), 1); }
    ~FixtureFiles() override { unsetenv("XDG_CACHE_HOME"); }

    static std::size_t newestVersion() { return builtInMigrations().size(); }
    static std::filesystem::path fixture(std::size_t version) {
        return "tests/store/fixtures/version" + std::to_string(version) + ".db";
    }

    std::filesystem::path at(const std::string& name) const { return m_folder.path() / name; }
    std::filesystem::path copyOfFixture(const std::string& name, std::size_t version = newestVersion()) const {
        writeFileAtomically(at(name), readFile(fixture(version)));
        return at(name);
    }

    /// A hash of each file in the folder, by name.
    std::map<std::string, std::size_t> files() const {
        std::map<std::string, std::size_t> hashes;
        for (const auto& entry : std::filesystem::directory_iterator(m_folder.path())) {
            hashes[entry.path().filename()] = std::hash<std::string>()(readFile(entry.path()));
        }
        return hashes;
    }

    /// The names that a query gives as `v`.
    static std::vector<std::string> namesIn(const std::filesystem::path& file, const std::string& sql) {
        const Database database(file);
        std::vector<std::string> names;
        for (Statement rows(database, sql); rows.next();) {
            names.push_back(rows.text("v"));
        }
        return names;
    }

    /// SQL that gives the columns of a table or view as one text, but for those whose names match `without`.
    static std::string rowText(const std::filesystem::path& file, const std::string& table,
                               const std::string& without = "") {
        return query(file, "SELECT group_concat('quote(' || name || ')', ' || ') AS v FROM pragma_table_info('" +
                               table + "') WHERE name NOT GLOB '" + without + "'");
    }

private:
    TemporaryFolder m_folder;
    TemporaryFolder m_cache;
};

} // namespace opscope
