#include "engine/store/session_copier.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace opscope {
namespace {

bool isReference(const TableColumn& column) {
    return !column.target.empty();
}

const TableColumn* ownerOf(const SchemaTable& table) {
    const auto owner = std::ranges::find_if(table.columns, &TableColumn::isOwner);
    return owner == table.columns.end() ? nullptr : &*owner;
}

[[noreturn]] void failUnreached(const std::string& table, std::string_view problem) {
    throw std::logic_error(fmt::format("sessions cannot be copied: the table '{}' {}", table, problem));
}

} // namespace

SessionCopier::SessionCopier(std::vector<SchemaTable> tables, const Database& from, const Database& to)
    : m_tables(std::move(tables)), m_from(from), m_to(to) {
    requireAllTablesReached();
}

const SchemaTable& SessionCopier::tableNamed(std::string_view name) const {
    return m_tables.at(
        static_cast<std::size_t>(std::ranges::find(m_tables, name, &SchemaTable::name) - m_tables.begin()));
}

void SessionCopier::requireAllTablesReached() const {
    std::set<std::string> reached{"session"};
    for (const SchemaTable& table : m_tables) {
        for (const TableColumn& column : table.columns) {
            if (!isReference(column)) {
                continue;
            }
            const SchemaTable& target = tableNamed(column.target);
            const bool isShared = target.name != "session" && std::ranges::none_of(target.columns, isReference);
            const bool isOwned = &column == ownerOf(table) && target.name != table.name;
            if (table.name == "session" || target.id.empty() || isOwned == isShared) {
                failUnreached(table.name, "names in '" + column.name + "' neither its owner nor a shared row");
            }
            reached.insert(isOwned ? table.name : target.name);
        }
    }
    for (const SchemaTable& table : m_tables) {
        if (!reached.contains(table.name)) {
            failUnreached(table.name, "has no foreign key that ties it to a session");
        }
    }
}

Statement& SessionCopier::prepared(const Database& database, const std::string& sql) {
    return m_statements.try_emplace({&database, sql}, database, sql).first->second;
}

Statement& SessionCopier::select(const SchemaTable& table, const std::string& column, std::int64_t value) {
    // New ids have to rise as the old ones do, since they give the order of a session's points.
    const std::string sql = table.id.empty() ? "SELECT {0} FROM {1} WHERE {2} = :value"
                                             : "SELECT {0}, {3} FROM {1} WHERE {2} = :value ORDER BY {3}";
    return prepared(m_from, fmt::format(fmt::runtime(sql), columnList(table), table.name, column, table.id))
        .bind("value", value);
}

Statement& SessionCopier::insertion(const SchemaTable& table) {
    return prepared(m_to, fmt::format("INSERT INTO {} ({}) VALUES ({}){}", table.name, columnList(table),
                                      columnList(table, ":"), table.id.empty() ? "" : " RETURNING " + table.id));
}

SessionId SessionCopier::copy(SessionId session) {
    const SchemaTable& table = tableNamed("session");
    const auto oldId = static_cast<std::int64_t>(session);
    std::int64_t newId = 0;
    for (Statement& row = select(table, table.id, oldId); row.next();) {
        newId = insertion(table).bindRow(row).firstInteger(table.id).value();
        copyAllParts(table, oldId, newId);
    }
    return SessionId{newId};
}

void SessionCopier::replace(SessionId stored, SessionId session, std::span<const std::string_view> keptColumns) {
    SchemaTable table = tableNamed("session");
    std::erase_if(table.columns, [&](const TableColumn& column) {
        return std::ranges::find(keptColumns, column.name) != keptColumns.end();
    });
    const auto oldId = static_cast<std::int64_t>(session);
    const auto newId = static_cast<std::int64_t>(stored);
    Statement update(
        m_to, fmt::format("UPDATE session SET ({}) = ({}) WHERE id = :id", columnList(table), columnList(table, ":")));
    for (Statement& row = select(table, table.id, oldId); row.next();) {
        update.bindRow(row).bind("id", newId).run();
    }
    Statement(m_to, "DELETE FROM point WHERE session_id = :id").bind("id", newId).run();
    const SchemaTable& points = tableNamed("point");
    copyParts(points, *ownerOf(points), oldId, newId);
}

void SessionCopier::copyParts(const SchemaTable& table, const TableColumn& owner, std::int64_t oldId,
                              std::int64_t newId) {
    Statement& insert = insertion(table);
    for (Statement& row = select(table, owner.name, oldId); row.next();) {
        insert.bindRow(row).bind(owner.name, newId);
        for (const TableColumn& column : table.columns) {
            if (isReference(column) && !column.isOwner && !row.isNull(column.name)) {
                insert.bind(column.name, share(tableNamed(column.target), row.integer(column.name)));
            }
        }
        if (const std::optional<std::int64_t> id = insert.firstInteger(table.id)) {
            copyAllParts(table, row.integer(table.id), *id);
        }
    }
}

void SessionCopier::copyAllParts(const SchemaTable& owner, std::int64_t oldId, std::int64_t newId) {
    for (const SchemaTable& table : m_tables) {
        if (const TableColumn* column = ownerOf(table); column != nullptr && column->target == owner.name) {
            copyParts(table, *column, oldId, newId);
        }
    }
}

std::int64_t SessionCopier::share(const SchemaTable& table, std::int64_t oldId) {
    Statement& equal = prepared(m_to, fmt::format("SELECT {} FROM {} WHERE ({}) IS ({}) LIMIT 1", table.id, table.name,
                                                  columnList(table), columnList(table, ":")));
    std::optional<std::int64_t> id;
    for (Statement& row = select(table, table.id, oldId); row.next();) {
        id = equal.bindRow(row).firstInteger(table.id);
        if (!id) {
            id = insertion(table).bindRow(row).firstInteger(table.id);
        }
    }
    if (!id) {
        m_from.refuse(fmt::format("is damaged: its table '{}' lacks the row {}", table.name, oldId));
    }
    return *id;
}

} // namespace opscope
