#include "engine/store/schema.h"

#include "engine/resources/built_in.h"
#include "engine/store/backup.h"
#include "engine/store/integrity.h"
#include "engine/store/schema_tables.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>

namespace opscope {
namespace {

namespace fs = std::filesystem;

using Migrations = std::span<const std::string_view>;

/// "OPSC".
constexpr std::uint32_t kApplicationId = 0x4F505343;

/// What says whose a file is.
struct Marks {
    std::uint32_t application = 0;
    std::uint32_t version = 0;
    bool hasSchema = false;
};

Marks marksInHeader(std::string_view header) {
    constexpr std::size_t kSchemaCookieOffset = 40;
    constexpr std::size_t kUserVersionOffset = 60;
    constexpr std::size_t kApplicationIdOffset = 68;
    constexpr std::size_t kLibraryVersionOffset = 96;
    const auto numberAt = [&](std::size_t offset) {
        std::uint32_t number = 0;
        for (const char byte : header.substr(offset, sizeof number)) {
            number = (number << 8U) | static_cast<unsigned char>(byte);
        }
        return number;
    };
    // A header that lacks its last field is cut short, which SQLite will say.
    if (!header.starts_with(kSqliteMagic) || numberAt(kLibraryVersionOffset) == 0) {
        return {};
    }
    return {numberAt(kApplicationIdOffset), numberAt(kUserVersionOffset), numberAt(kSchemaCookieOffset) != 0};
}

Marks marksOf(const Database& database) {
    // The first read stays open, so that all three see one state of the file.
    Statement objects(database, "SELECT count(*) AS count FROM sqlite_schema");
    objects.next();
    const auto pragma = [&](const std::string& name) {
        return static_cast<std::uint32_t>(*Statement(database, "PRAGMA " + name).firstInteger(name));
    };
    return {pragma("application_id"), pragma("user_version"), objects.integer("count") != 0};
}

void requireOurs(const Database& database, const Marks& marks, std::size_t newestVersion) {
    const bool isEmpty = marks.application == 0 && marks.version == 0 && !marks.hasSchema;
    if (!isEmpty && marks.application != kApplicationId) {
        database.refuse("is a SQLite file, but not an Opscope database");
    }
    if (marks.version > newestVersion) {
        database.refuse(fmt::format("was written by a newer Opscope: its schema is version {}, and this program knows "
                                    "up to {}, so it needs an update",
                                    marks.version, newestVersion));
    }
    if (marks.version == 0 && marks.hasSchema) {
        database.refuse("is damaged: it has tables, but no version of their schema");
    }
}

void migrate(Database& database, Migrations migrations) {
    Transaction transaction(database, Transaction::Access::Write);
    // Another program may have migrated the file while this one waited for the lock.
    const Marks marks = marksOf(database);
    requireOurs(database, marks, migrations.size());
    if (marks.version == migrations.size()) {
        return;
    }
    const fs::path backup = marks.version == 0 ? fs::path() : backUpDatabase(database.path(), marks.version);
    try {
        applyMigrations(database, migrations, marks.version);
        transaction.commit();
    } catch (const Error&) {
        // The database is as it was, and each further attempt would add a copy of it.
        std::error_code ignored;
        fs::remove(backup, ignored);
        throw;
    }
    if (!backup.empty()) {
        announceBackup(database.path(), backup);
    }
}

bool isReadOnly(const fs::path& path) {
    std::error_code error;
    const fs::path file = fs::canonical(path, error);
    const auto isWritable = [](const fs::path& entry) {
        return ::faccessat(AT_FDCWD, entry.c_str(), W_OK, AT_EACCESS) == 0;
    };
    return !error && !(isWritable(file) && isWritable(file.parent_path()));
}

Database openReadOnly(const fs::path& path, Migrations migrations) {
    Database database(path, Database::Mode::Read);
    const std::size_t version = checkedSchemaVersion(database, migrations);
    requireIntegrityFor(Transaction::Access::Read, database);
    if (version == migrations.size()) {
        return database;
    }
    Database copy(path, Database::Mode::Private);
    database.copyTo(copy);
    applyMigrations(copy, migrations, checkedSchemaVersion(copy, migrations));
    copy.execute("PRAGMA query_only = ON");
    return copy;
}

Database openWritable(const fs::path& path, Migrations migrations) {
    Database database(path);
    if (checkedSchemaVersion(database, migrations) < migrations.size()) {
        requireIntegrityFor(Transaction::Access::Write, database);
        migrate(database, migrations);
        database.useWriteAheadLog();
    } else {
        requireIntegrityFor(Transaction::Access::Read, database);
        database.beforeFirstWrite([](Database& opened) {
            requireIntegrityFor(Transaction::Access::Write, opened);
            opened.useWriteAheadLog();
        });
    }
    // With a write-ahead log, NORMAL loses nothing when a process dies, and spares each commit a wait for the disk.
    database.execute("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL");
    return database;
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

std::size_t checkedSchemaVersion(Database& database, Migrations migrations) {
    // The bare header comes first, because SQLite's first read would play back another program's journal.
    requireOurs(database, marksInHeader(database.header()), migrations.size());
    database.distrustSchema();

    const Transaction snapshot(database, Transaction::Access::Read);
    const Marks marks = marksOf(database);
    requireOurs(database, marks, migrations.size());
    Database model(database.path(), Database::Mode::Private);
    applyMigrations(model, migrations.first(marks.version));
    requireSchemaOf(model, database);
    return marks.version;
}

void applyMigrations(Database& database, Migrations migrations, std::size_t version) {
    for (const std::string_view script : migrations.subspan(version)) {
        database.execute(std::string(script));
    }
    database.execute(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, migrations.size()));
}

Database openSessionDatabase(const fs::path& path, Migrations migrations) {
    if (isReadOnly(path)) {
        return openReadOnly(path, migrations);
    }
    try {
        return openWritable(path, migrations);
    } catch (const DiskFull& full) {
        // There may be no room even for the index of the log, which reading can do without.
        if (std::error_code error; !fs::exists(path, error)) {
            throw;
        }
        Database database = openReadOnly(path, migrations);
        database.beforeFirstWrite([problem = full.problem()](Database& /*opened*/) { throw DiskFull(problem); });
        return database;
    }
}

} // namespace opscope
