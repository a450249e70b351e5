#pragma once

#include "engine/store/schema_tables.h"
#include "engine/store/session.h"

#include <map>
#include <span>

namespace opscope {

/// Copies sessions between two databases of one schema, and gives their rows new ids. It learns the tables from the
/// schema: a row belongs to the row that its foreign key ON DELETE CASCADE names, and a row that another foreign key
/// names is shared between sessions, and stored once. The caller holds the transactions.
class SessionCopier {
public:
    /// Throws std::logic_error if there is a table that is neither, so that none can be left out unnoticed.
    SessionCopier(std::vector<SchemaTable> tables, const Database& from, const Database& to);

    SessionId copy(SessionId session);
    /// Replaces the points of `stored` by those of `session`, and so too all its columns but `keptColumns`.
    void replace(SessionId stored, SessionId session, std::span<const std::string_view> keptColumns);

private:
    const SchemaTable& tableNamed(std::string_view name) const;
    void requireAllTablesReached() const;
    Statement& prepared(const Database& database, const std::string& sql);
    Statement& select(const SchemaTable& table, const std::string& column, std::int64_t value);
    Statement& insertion(const SchemaTable& table);

    /// The rows whose `owner` is `oldId`.
    void copyParts(const SchemaTable& table, const TableColumn& owner, std::int64_t oldId, std::int64_t newId);
    void copyAllParts(const SchemaTable& owner, std::int64_t oldId, std::int64_t newId);
    std::int64_t share(const SchemaTable& table, std::int64_t oldId);

    std::vector<SchemaTable> m_tables;
    const Database& m_from;
    const Database& m_to;
    std::map<std::pair<const Database*, std::string>, Statement> m_statements;
};

} // namespace opscope
