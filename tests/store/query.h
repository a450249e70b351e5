#pragma once

#include "engine/store/database.h"

#include <string>

namespace opscope {

/// What a user's own query gives: the rows of its column `v`, with commas between them.
inline std::string query(const std::filesystem::path& path, const std::string& sql) {
    const Database database(path);
    Statement rows(database, sql);
    std::string text;
    for (const char* separator = ""; rows.next(); separator = ",") {
        text += separator + (rows.isNull("v") ? "null" : rows.text("v"));
    }
    return text;
}

} // namespace opscope
