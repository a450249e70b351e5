#include "engine/store/session_catalog.h"

#include "engine/errors.h"
#include "engine/store/schema.h"
#include "engine/store/session_labels.h"

namespace opscope {
namespace {

void runForEach(Statement& statement, std::span<const SessionId> ids) {
    for (const SessionId id : ids) {
        statement.bind("id", id).run();
    }
}

std::int64_t onlyValue(Statement& statement) {
    statement.next();
    const std::int64_t value = statement.integer("value");
    statement.run();
    return value;
}

} // namespace

SessionCatalog::SessionCatalog(const std::filesystem::path& path) : m_database(openSessionDatabase(path)) {}

SessionDetails SessionCatalog::details(SessionId id) const {
    const Statement row = selectSession(
        m_database, id, "settings, machine, (SELECT count(*) FROM point WHERE session_id = :id) AS planned");
    return {readObject(row, "settings"), readObject(row, "machine"), readDisturbances(m_database, id), pointCount(id),
            static_cast<int>(row.integer("planned"))};
}

int SessionCatalog::pointCount(SessionId id) const {
    Statement count(m_database, "SELECT count(status) AS value FROM point WHERE session_id = :id");
    return static_cast<int>(onlyValue(count.bind("id", id)));
}

std::int64_t SessionCatalog::revision() const {
    Statement version(m_database, "SELECT data_version AS value FROM pragma_data_version");
    return onlyValue(version);
}

void SessionCatalog::require(SessionId id, Shelf shelf) const {
    refuseUnlessOn(shelf, summary(id));
}

void SessionCatalog::rename(SessionId id, std::string_view name) {
    Transaction transaction(m_database, Transaction::Access::Write);
    require(id, Shelf::Kept);
    Statement(m_database, "UPDATE session SET name = :name WHERE id = :id")
        .bind("name", checkedName(name))
        .bind("id", id)
        .run();
    transaction.commit();
}

void SessionCatalog::setNotes(SessionId id, std::string_view notes) {
    Transaction transaction(m_database, Transaction::Access::Write);
    require(id, Shelf::Kept);
    Statement(m_database, "UPDATE session SET notes = :notes WHERE id = :id")
        .bind("notes", checkedNotes(notes))
        .bind("id", id)
        .run();
    transaction.commit();
}

void SessionCatalog::changeTags(std::span<const SessionId> ids, std::span<const std::string> added,
                                std::span<const std::string> removed) {
    Transaction transaction(m_database, Transaction::Access::Write);
    Statement untag(m_database, "DELETE FROM session_tag WHERE session_id = :id AND tag = :tag");
    for (const SessionId id : ids) {
        require(id, Shelf::Kept);
        for (const std::string& tag : removed) {
            untag.bind("id", id).bind("tag", tag).run();
        }
        insertTags(m_database, id, added);
    }
    transaction.commit();
}

void SessionCatalog::remove(std::span<const SessionId> ids) {
    Transaction transaction(m_database, Transaction::Access::Write);
    for (const SessionId id : ids) {
        const SessionSummary session = summary(id);
        refuseUnlessOn(Shelf::Kept, session);
        if (session.status == SessionStatus::Running) {
            throw InputError(describeSession(session) + " is running; stop it before you delete it");
        }
    }
    Statement last(m_database, "SELECT max(deletion) AS value FROM session WHERE deletion IS NOT NULL");
    Statement update(m_database, "UPDATE session SET deletion = :deletion WHERE id = :id");
    runForEach(update.bind("deletion", onlyValue(last) + 1), ids);
    transaction.commit();
}

std::vector<SessionId> SessionCatalog::lastRemoved() const {
    Statement rows(m_database, "SELECT id FROM session WHERE deletion = "
                               "(SELECT max(deletion) FROM session WHERE deletion IS NOT NULL) ORDER BY id");
    std::vector<SessionId> ids;
    while (rows.next()) {
        ids.push_back(SessionId{rows.integer("id")});
    }
    return ids;
}

void SessionCatalog::restore(std::span<const SessionId> ids) {
    changeDeleted("UPDATE session SET deletion = NULL WHERE id = :id", ids);
}

void SessionCatalog::purge(std::span<const SessionId> ids) {
    changeDeleted("DELETE FROM session WHERE id = :id", ids);
}

void SessionCatalog::changeDeleted(std::string_view sql, std::span<const SessionId> ids) {
    Transaction transaction(m_database, Transaction::Access::Write);
    for (const SessionId id : ids) {
        require(id, Shelf::Deleted);
    }
    Statement change(m_database, sql);
    runForEach(change, ids);
    transaction.commit();
}

} // namespace opscope
