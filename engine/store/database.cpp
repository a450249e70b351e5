#include "engine/store/database.h"

#include "engine/errors.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <stdexcept>

namespace opscope {
namespace {

constexpr int kLockWaitMs = 10'000;

} // namespace

Database::Database(const std::filesystem::path& path) : m_path(path), m_handle(nullptr, sqlite3_close) {
    if (path.empty()) {
        throw InputError("the path of the database is empty");
    }
    // An absolute path is never taken for a URI or for ":memory:".
    const std::filesystem::path file = std::filesystem::absolute(path);
    std::error_code error;
    std::filesystem::create_directories(file.parent_path(), error);
    if (error) {
        throw InputError(
            fmt::format("cannot make the folder of the database '{}': {}", path.string(), error.message()));
    }
    // SQLite takes a file of one byte for an empty database, and would write over it.
    if (std::filesystem::file_size(file, error) == 1) {
        check(SQLITE_NOTADB);
    }
    sqlite3* handle = nullptr;
    const int result = sqlite3_open_v2(file.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    m_handle.reset(handle);
    check(result);
    sqlite3_busy_timeout(handle, kLockWaitMs);
}

void Database::execute(const std::string& sql) {
    check(sqlite3_exec(m_handle.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::useWriteAheadLog() {
    // Changing the mode does not wait for a lock by itself, and two programs may create one file at once.
    constexpr int kPauseMs = 10;
    int result = SQLITE_BUSY;
    for (int waitedMs = 0; result == SQLITE_BUSY && waitedMs < kLockWaitMs; waitedMs += kPauseMs) {
        if (waitedMs > 0) {
            sqlite3_sleep(kPauseMs);
        }
        result = sqlite3_exec(m_handle.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    }
    check(result);
}

void Database::check(int result) const {
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) {
        return;
    }
    const std::string message = fmt::format("cannot use the database '{}': {}", m_path.string(),
                                            m_handle ? sqlite3_errmsg(m_handle.get()) : sqlite3_errstr(result));
    if (result == SQLITE_NOTADB || result == SQLITE_CORRUPT || result == SQLITE_CANTOPEN || result == SQLITE_READONLY) {
        throw InputError(message + "; name another file with --db");
    }
    throw RunError(message);
}

Statement::Statement(const Database& database, std::string_view sql)
    : m_database(&database), m_handle(nullptr, sqlite3_finalize) {
    sqlite3_stmt* handle = nullptr;
    database.check(
        sqlite3_prepare_v2(database.m_handle.get(), sql.data(), static_cast<int>(sql.size()), &handle, nullptr));
    m_handle.reset(handle);
}

int Statement::parameter(std::string_view name) const {
    const int index = sqlite3_bind_parameter_index(m_handle.get(), fmt::format(":{}", name).c_str());
    if (index == 0) {
        throw std::logic_error(fmt::format("the statement has no parameter '{}'", name));
    }
    return index;
}

int Statement::column(std::string_view name) const {
    const int count = sqlite3_column_count(m_handle.get());
    for (int index = 0; index < count; ++index) {
        if (name == sqlite3_column_name(m_handle.get(), index)) {
            return index;
        }
    }
    throw std::logic_error(fmt::format("the statement has no column '{}'", name));
}

Statement& Statement::bindNull(std::string_view name) {
    m_database->check(sqlite3_bind_null(m_handle.get(), parameter(name)));
    return *this;
}

Statement& Statement::bindBlob(std::string_view name, std::string_view bytes) {
    m_database->check(
        sqlite3_bind_blob64(m_handle.get(), parameter(name), bytes.data(), bytes.size(), SQLITE_TRANSIENT));
    return *this;
}

void Statement::bindText(int index, std::string_view value) {
    // A null pointer would bind null, not empty text.
    const char* start = value.empty() ? "" : value.data();
    m_database->check(sqlite3_bind_text64(m_handle.get(), index, start, value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bindReal(int index, double value) {
    m_database->check(sqlite3_bind_double(m_handle.get(), index, value));
}

void Statement::bindInteger(int index, std::int64_t value) {
    m_database->check(sqlite3_bind_int64(m_handle.get(), index, value));
}

bool Statement::next() {
    if (sqlite3_step(m_handle.get()) == SQLITE_ROW) {
        return true;
    }
    // Resetting gives the error of the last step again.
    m_database->check(sqlite3_reset(m_handle.get()));
    return false;
}

void Statement::run() {
    while (next()) {
    }
}

bool Statement::isNull(std::string_view name) const {
    return sqlite3_column_type(m_handle.get(), column(name)) == SQLITE_NULL;
}

std::int64_t Statement::integer(std::string_view name) const {
    return sqlite3_column_int64(m_handle.get(), column(name));
}

std::string Statement::text(std::string_view name) const {
    const int index = column(name);
    const auto* start = reinterpret_cast<const char*>(sqlite3_column_text(m_handle.get(), index));
    if (start == nullptr) {
        return {};
    }
    return {start, static_cast<std::size_t>(sqlite3_column_bytes(m_handle.get(), index))};
}

std::string Statement::blob(std::string_view name) const {
    const int index = column(name);
    const auto* start = static_cast<const char*>(sqlite3_column_blob(m_handle.get(), index));
    return {start, start + sqlite3_column_bytes(m_handle.get(), index)};
}

std::optional<double> Statement::real(std::string_view name) const {
    if (isNull(name)) {
        return std::nullopt;
    }
    return sqlite3_column_double(m_handle.get(), column(name));
}

Transaction::Transaction(Database& database, Access access) : m_database(&database) {
    // A writer takes its lock at once: SQLite does not wait for a lock that a reader asks for later.
    database.execute(access == Access::Write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
    if (sqlite3_get_autocommit(m_database->m_handle.get()) == 0) {
        sqlite3_exec(m_database->m_handle.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    }
}

void Transaction::commit() {
    m_database->execute("COMMIT");
}

} // namespace opscope
