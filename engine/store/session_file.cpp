#include "engine/store/session_file.h"

#include "engine/store/schema.h"
#include "engine/store/session_copier.h"
#include "engine/store/session_rows.h"
#include "engine/store/staged_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <set>
#include <thread>

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Lets a run that waits for the lock commit its round between two sessions of a long import.
constexpr std::chrono::milliseconds kPauseBetweenSessions{5};

/// What the user chose here, which newer results from elsewhere do not change. Tags stay too.
constexpr auto kOwnColumns = std::to_array<std::string_view>({"name", "notes", "folder"});

/// A text for each step that a session has made: a round taken, a point settled, and its end. Going on only adds some.
std::set<std::string> stepsOf(const Database& database, SessionId session) {
    Statement rows(database, R"(
        WITH planned AS (SELECT id, row_number() OVER (ORDER BY id) AS place, status NOTNULL AND NOT provisional AS settled
                         FROM point WHERE session_id = :session)
        SELECT printf('%d %d %d %d %s', place, round, min(process), count(*), max(ns)) AS step
        FROM planned JOIN sample ON point_id = id GROUP BY place, round
        UNION ALL SELECT place FROM planned WHERE settled
        UNION ALL SELECT status FROM session WHERE id = :session AND status = 'finished')");
    std::set<std::string> steps;
    for (rows.bind("session", session); rows.next();) {
        steps.insert(rows.text("step"));
    }
    return steps;
}

ImportedSession importSession(const Database& from, SessionId session, const Database& to, SessionCopier& copier) {
    const std::optional<std::int64_t> known = Statement(to, "SELECT id FROM session WHERE uuid = :uuid")
                                                  .bindRow(selectSession(from, session, "uuid"))
                                                  .firstInteger("id");
    if (!known) {
        return {.id = copier.copy(session)};
    }
    const SessionSummary stored = readSummary(to, SessionId{*known});
    Statement(to, "UPDATE session SET deletion = NULL WHERE id = :id").bind("id", stored.id).run();
    ImportedSession outcome{.id = stored.id, .wasPresent = true, .wasRestored = stored.isDeleted};

    const std::set<std::string> ours = stepsOf(to, stored.id);
    const std::set<std::string> theirs = stepsOf(from, session);
    if (!std::ranges::includes(ours, theirs)) {
        outcome.wasUpdated = stored.status != SessionStatus::Running && std::ranges::includes(theirs, ours);
        outcome.hasDiverged = !outcome.wasUpdated;
    }
    if (outcome.wasUpdated) {
        copier.replace(stored.id, session, kOwnColumns);
    }
    return outcome;
}

} // namespace

void refuseToOverwrite(const fs::path& database, const fs::path& out) {
    std::error_code error;
    const std::string file = fs::weakly_canonical(database, error);
    const fs::path target = fs::weakly_canonical(out, error);
    for (const char* ending : {"", "-wal", "-shm", "-journal"}) {
        if (target == file + ending || fs::equivalent(out, file + ending, error)) {
            throw InputError(fmt::format("cannot write '{}': it is {}the database; name another file", out.string(),
                                         *ending == '\0' ? "" : "a part of "));
        }
    }
    // SQLite would play that log back into the new file.
    if (fs::exists(target.string() + "-wal", error)) {
        throw InputError(
            fmt::format("cannot write '{}': it is a database that is in use; name another file", out.string()));
    }
}

void exportSessionFile(const fs::path& database, SessionId session, const fs::path& out) {
    refuseToOverwrite(database, out);
    Database source = openSessionDatabase(database);
    const Transaction snapshot(source, Transaction::Access::Read);
    refuseUnlessOn(Shelf::Kept, readSummary(source, session));

    Database file(out, Database::Mode::Private);
    Transaction transaction(file, Transaction::Access::Write);
    applyMigrations(file, builtInMigrations());
    SessionCopier(tablesOf(file), source, file).copy(session);
    file.execute("UPDATE session SET writer = '', status = replace(status, 'running', 'interrupted')");
    transaction.commit();
    writeFileAtomically(out, file.serialize());
}

bool isSqliteFile(const fs::path& path) {
    try {
        return Database(path, Database::Mode::Read).header().starts_with(kSqliteMagic);
    } catch (const Error&) {
        return false;
    }
}

std::vector<ImportedSession> importSessionFile(const fs::path& database, const fs::path& file) {
    const StagedFile staged(file);
    const Database from(staged.database(), Database::Mode::Read);
    Database to = openSessionDatabase(database);
    SessionCopier copier(tablesOf(from), from, to);

    std::vector<ImportedSession> imported;
    for (const SessionId session : staged.sessions()) {
        if (!imported.empty()) {
            std::this_thread::sleep_for(kPauseBetweenSessions);
        }
        Transaction transaction(to, Transaction::Access::Write);
        imported.push_back(importSession(from, session, to, copier));
        transaction.commit();
    }
    return imported;
}

} // namespace opscope
