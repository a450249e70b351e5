#include "engine/store/schema_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace opscope {
namespace {

std::set<std::string> textsOf(const Database& database, std::string_view sql, std::string_view column) {
    std::set<std::string> texts;
    for (Statement rows(database, sql); rows.next();) {
        texts.insert(rows.text(column));
    }
    return texts;
}

std::set<std::string> tableNames(const Database& database) {
    return textsOf(database,
                   "SELECT name FROM sqlite_schema "
                   "WHERE type = 'table' AND sql LIKE 'CREATE TABLE %' AND name NOT GLOB 'sqlite_*'",
                   "name");
}

/// Without those that are computed.
std::set<std::string> columnNames(const Database& database, const std::string& table) {
    return textsOf(database, fmt::format("PRAGMA table_info({})", table), "name");
}

std::set<std::string> triggersOf(const Database& database) {
    return textsOf(database, "SELECT sql FROM sqlite_schema WHERE type LIKE 'trigger'", "sql");
}

SchemaTable describe(const Database& database, const std::string& name) {
    Statement rows(database, R"(
        SELECT name, type IN ('INTEGER', 'REAL') AS is_number, "table" AS target, on_delete = 'CASCADE' AS is_owner,
               type = 'INTEGER' AND pk = 1 AND "table" IS NULL AND max(pk) OVER () = 1 AS is_id
        FROM pragma_table_info(:table) LEFT JOIN pragma_foreign_key_list(:table) ON "from" = name ORDER BY cid)");
    SchemaTable table{.name = name};
    for (rows.bind("table", name); rows.next();) {
        if (rows.integer("is_id") != 0) {
            table.id = rows.text("name");
        } else {
            table.columns.push_back({rows.text("name"), rows.integer("is_number") != 0, rows.text("target"),
                                     rows.integer("is_owner") != 0});
        }
    }
    return table;
}

} // namespace

std::vector<SchemaTable> tablesOf(const Database& database) {
    std::vector<SchemaTable> tables;
    for (const std::string& name : tableNames(database)) {
        tables.push_back(describe(database, name));
    }
    return tables;
}

std::string columnList(const SchemaTable& table, std::string_view prefix) {
    std::string list;
    for (const TableColumn& column : table.columns) {
        list += fmt::format("{}{}{}", list.empty() ? "" : ", ", prefix, column.name);
    }
    return list;
}

void requireSchemaOf(const Database& model, Database& file) {
    const std::set<std::string> tables = tableNames(file);
    for (const std::string& table : tableNames(model)) {
        if (!tables.contains(table)) {
            file.refuse(fmt::format("is damaged: it lacks the table '{}'", table));
        }
        const std::set<std::string> columns = columnNames(file, table);
        for (const std::string& column : columnNames(model, table)) {
            if (!columns.contains(column)) {
                file.refuse(fmt::format("is damaged: its table '{}' lacks the column '{}'", table, column));
            }
        }
    }
    if (!std::ranges::includes(triggersOf(model), triggersOf(file))) {
        file.disableTriggers();
    }
}

} // namespace opscope
