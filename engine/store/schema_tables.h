#pragma once

#include "engine/store/database.h"

#include <vector>

namespace opscope {

struct TableColumn {
    std::string name;
    bool isNumber = false;
    /// The table whose id it holds, if any.
    std::string target;
    /// Its row is a part of the target's row, and is deleted with it.
    bool isOwner = false;
};

/// A table as the schema declares it.
struct SchemaTable {
    std::string name;
    /// The column in which SQLite numbers the rows, if there is one. It is not among `columns`.
    std::string id;
    std::vector<TableColumn> columns;
};

/// For a schema of our own making: the names go into SQL as they are.
std::vector<SchemaTable> tablesOf(const Database& database);

/// "a, b, c", with `prefix` before each name.
std::string columnList(const SchemaTable& table, std::string_view prefix = {});

/// Refuses the file unless it has every table and column of `model`, as plain ones that no SQL of its own stands
/// behind. It may have more. If it has a trigger that `model` lacks, this connection fires no triggers.
void requireSchemaOf(const Database& model, Database& file);

} // namespace opscope
