#include "engine/store/schema.h"

#include "engine/errors.h"
#include "engine/resources/built_in.h"

#include <fmt/core.h>

namespace opscope {
namespace {

/// "OPSC".
constexpr std::int64_t kApplicationId = 0x4F505343;

/// 0 for an empty file. Throws InputError for one that is not ours to write.
std::size_t schemaVersion(const Database& database, std::size_t newestVersion) {
    Statement header(database, "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) AS objects "
                               "FROM pragma_application_id, pragma_user_version");
    header.next();
    const std::int64_t application = header.integer("application_id");
    const auto version = static_cast<std::size_t>(header.integer("user_version"));
    const bool isEmpty = application == 0 && version == 0 && header.integer("objects") == 0;
    if (!isEmpty && application != kApplicationId) {
        throw InputError(fmt::format("'{}' is a SQLite file, but not an Opscope database; name another file with --db",
                                     database.path().string()));
    }
    if (version > newestVersion) {
        throw InputError(fmt::format("'{}' was written by a newer Opscope: its schema is version {}, and this program "
                                     "knows up to {}; update Opscope, or name another file with --db",
                                     database.path().string(), version, newestVersion));
    }
    return version;
}

void migrate(Database& database, std::span<const std::string_view> migrations) {
    database.useWriteAheadLog();
    Transaction transaction(database, Transaction::Access::Write);
    // Another program may have migrated the file while this one waited for the lock.
    for (const std::string_view script : migrations.subspan(schemaVersion(database, migrations.size()))) {
        database.execute(std::string(script));
    }
    database.execute(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, migrations.size()));
    transaction.commit();
}

} // namespace

std::vector<std::string_view> builtInMigrations() {
    std::vector<std::string_view> scripts;
    for (const Resource& resource : builtInResources()) {
        if (resource.path.starts_with("migrations/")) {
            scripts.push_back(resource.text);
        }
    }
    return scripts;
}

Database openSessionDatabase(const std::filesystem::path& path, std::span<const std::string_view> migrations) {
    Database database(path);
    if (schemaVersion(database, migrations.size()) < migrations.size()) {
        migrate(database, migrations);
    }
    // With a write-ahead log, NORMAL loses nothing when a process dies, and spares each commit a wait for the disk.
    database.execute("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL");
    return database;
}

} // namespace opscope
