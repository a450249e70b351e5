#include "engine/store/staged_file.h"

#include "engine/passes/code_listing.h"
#include "engine/store/integrity.h"
#include "engine/store/packed_timeline.h"
#include "engine/store/schema.h"
#include "engine/store/schema_tables.h"
#include "engine/store/session_reader.h"
#include "engine/store/timeline_record.h"

#include <fmt/core.h>

namespace opscope {
namespace {

namespace fs = std::filesystem;

void copyTable(SchemaTable table, const Database& from, const Database& to) {
    if (!table.id.empty()) {
        table.columns.push_back({.name = table.id});
    }
    Statement insert(
        to, fmt::format("INSERT INTO {} ({}) VALUES ({})", table.name, columnList(table), columnList(table, ":")));
    for (Statement row(from, fmt::format("SELECT {} FROM {}", columnList(table), table.name)); row.next();) {
        insert.bindRow(row).run();
    }
}

/// SQLite stores any value in any column, and sorts text after all numbers.
void requireUsableValues(const SchemaTable& table, const Database& database) {
    std::string cases;
    for (const TableColumn& column : table.columns) {
        if (!column.target.empty() && !column.isOwner) {
            cases += fmt::format(" WHEN {0} NOT IN (SELECT rowid FROM {1}) THEN '{0}'", column.name, column.target);
        } else if (column.isNumber) {
            cases += fmt::format(" WHEN {0} NOT BETWEEN -1e19 AND 1e19 THEN '{0}'", column.name);
        }
    }
    if (cases.empty()) {
        return;
    }
    Statement fault(database, fmt::format("SELECT CASE{} END AS fault FROM {} WHERE fault NOTNULL", cases, table.name));
    if (fault.next()) {
        throw InputError(
            fmt::format("'{}' in its table '{}' has a value that it cannot have", fault.text("fault"), table.name));
    }
}

void copyRows(const Database& from, std::size_t version, Database& to) {
    const std::vector<std::string_view> migrations = builtInMigrations();
    to.execute("PRAGMA synchronous = OFF");
    Transaction transaction(to, Transaction::Access::Write);
    applyMigrations(to, std::span(migrations).first(version));
    const std::vector<SchemaTable> tables = tablesOf(to);
    for (const SchemaTable& table : tables) {
        copyTable(table, from, to);
    }
    for (const SchemaTable& table : tables) {
        requireUsableValues(table, to);
    }
    applyMigrations(to, migrations, version);
    to.execute("UPDATE session SET writer = '', status = replace(status, 'running', 'interrupted')");
    transaction.commit();
}

/// The readers refuse what the views could not show.
std::vector<SessionId> readThrough(const fs::path& database) {
    const SessionReader reader(database);
    std::vector<SessionId> sessions;
    for (const SessionSummary& summary : reader.sessions()) {
        for (const Point& point : reader.load(summary.id).points) {
            reader.pipeline(point.id);
            reader.code(point.id);
            if (const PackedTimeline timeline = reader.timeline(point.id); !timeline.bytes.empty()) {
                unpack(timeline);
            }
        }
        sessions.insert(sessions.begin(), summary.id);
    }
    return sessions;
}

/// The problem, without the name of the temporary database that it may start with.
std::string causeOf(const Error& error, const fs::path& staged) {
    const std::string message = error.what();
    const std::string name = "'" + staged.string() + "': ";
    const std::size_t place = message.find(name);
    return place == std::string::npos ? message : message.substr(place + name.size());
}

} // namespace

StagedFile::StagedFile(const fs::path& file) {
    Database source(file, Database::Mode::Read);
    const std::size_t version = checkedSchemaVersion(source, builtInMigrations());
    const Transaction snapshot(source, Transaction::Access::Read);
    requireIntegrity(source);
    try {
        {
            Database staged(database());
            copyRows(source, version, staged);
        }
        m_sessions = readThrough(database());
    } catch (const DiskFull&) {
        throw;
    } catch (const Error& error) {
        source.refuse("holds a session that cannot be read: " + causeOf(error, database()));
    }
    if (m_sessions.empty()) {
        source.refuse("holds no session");
    }
}

} // namespace opscope
