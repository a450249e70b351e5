#include "engine/store/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cerrno>
#include <stdexcept>

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Long enough for another program to back up and migrate a large database.
constexpr int kLockWaitMs = 60'000;
constexpr int kLockPauseMs = 2;
constexpr int kHeaderBytes = 100;
constexpr int kPrimaryCodeMask = 0xFF;
/// Of the byte in the header that is 2 for a database in WAL mode.
constexpr std::size_t kReadVersionOffset = 19;

/// SQLite's own handler asks ever more seldom, and would miss the short gaps between another program's transactions.
int waitForLock(void* /*unused*/, int attempts) {
    sqlite3_sleep(kLockPauseMs);
    return attempts < kLockWaitMs / kLockPauseMs ? 1 : 0;
}

std::string immutableUri(const fs::path& file) {
    std::string uri = "file://";
    for (const char letter : file.string()) {
        uri += letter == '/' ? "/" : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
    return uri + "?immutable=1";
}

/// Nothing unless the write failed for lack of room.
std::string_view whyNoRoom(int result, int systemError) {
    if (result == SQLITE_FULL) {
        return "the disk is full";
    }
    if (result != SQLITE_IOERR && result != SQLITE_CANTOPEN) {
        return {};
    }
    switch (systemError) {
    case ENOSPC:
        return "the disk is full";
    case EDQUOT:
        return "the disk is full: your quota is used up";
    case EFBIG:
        return "the disk is full, or the file has reached the largest size allowed";
    default:
        return {};
    }
}

} // namespace

bool hasWriteAheadLog(const fs::path& database) {
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(fs::weakly_canonical(database, error) += "-wal", error);
    return !error && bytes > 0;
}

Database::Database(const fs::path& path, Mode mode) : m_path(path), m_mode(mode), m_handle(nullptr, Closer{}) {
    if (mode == Mode::Private) {
        open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
        return;
    }
    if (path.empty()) {
        throw InputError("the path of the database is empty");
    }
    // An absolute path is never taken for a URI or for ":memory:".
    const fs::path file = fs::absolute(path);
    std::error_code error;
    // SQLite takes a file of one byte for an empty database, and would write over it. It would wait for a pipe.
    if (fs::file_size(file, error) == 1 || fs::is_other(file, error)) {
        check(SQLITE_NOTADB);
    }
    if (mode == Mode::Read) {
        open(file, SQLITE_OPEN_READONLY);
        // To read a file in WAL mode, SQLite makes a log and an index beside it, and a reader cannot remove them.
        if (header()[kReadVersionOffset] == 2 && !hasWriteAheadLog(file)) {
            open(immutableUri(file), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
        }
        return;
    }
    fs::create_directories(file.parent_path(), error);
    if (error) {
        throw InputError(
            fmt::format("cannot make the folder of the database '{}': {}", path.string(), error.message()));
    }
    open(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
}

void Database::open(const std::string& name, int flags) {
    sqlite3* handle = nullptr;
    const int result = sqlite3_open_v2(name.c_str(), &handle, flags, nullptr);
    m_handle.reset(handle);
    check(result);
    sqlite3_busy_handler(handle, waitForLock, nullptr);
}

void Database::Closer::operator()(sqlite3* handle) const {
    if (listener) {
        // Otherwise the file would change later, when the last connection to it closes.
        sqlite3_wal_checkpoint(handle, nullptr);
    }
    sqlite3_close(handle);
    if (listener) {
        listener();
    }
}

void Database::whenClosed(std::function<void()> listener) {
    m_handle.get_deleter().listener = std::move(listener);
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

void Database::distrustSchema() {
    check(sqlite3_db_config(m_handle.get(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
    check(sqlite3_db_config(m_handle.get(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr));
}

void Database::disableTriggers() {
    check(sqlite3_db_config(m_handle.get(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr));
}

std::string Database::header() const {
    // Through SQLite's descriptor: closing one of our own would drop the locks of this process's other connections.
    sqlite3_file* file = nullptr;
    sqlite3_file_control(m_handle.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
    std::string bytes(kHeaderBytes, '\0');
    if (file != nullptr && file->pMethods != nullptr) {
        file->pMethods->xRead(file, bytes.data(), kHeaderBytes, 0);
    }
    return bytes;
}

void Database::copyTo(Database& target) const {
    sqlite3_backup* backup = sqlite3_backup_init(target.m_handle.get(), "main", m_handle.get(), "main");
    if (backup == nullptr) {
        target.check(sqlite3_errcode(target.m_handle.get()));
    }
    const int result = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    // Rolling back may have replaced the error of the write that failed, which check() wants.
    sqlite3_file_control(target.m_handle.get(), "main", SQLITE_FCNTL_LAST_ERRNO, &errno);
    // Unlike the other calls, this one gives extended codes.
    target.check(result & kPrimaryCodeMask);
}

std::string Database::serialize() const {
    sqlite3_int64 size = 0;
    const std::unique_ptr<unsigned char, void (*)(void*)> bytes(sqlite3_serialize(m_handle.get(), "main", &size, 0),
                                                                sqlite3_free);
    if (!bytes) {
        throw std::bad_alloc();
    }
    return {reinterpret_cast<const char*>(bytes.get()), static_cast<std::size_t>(size)};
}

void Database::refuse(std::string_view problem) const {
    m_handle.get_deleter().listener = nullptr;
    // An empty log is one that this connection made, and closing takes it away again.
    if (m_handle && hasWriteAheadLog(m_path)) {
        sqlite3_db_config(m_handle.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    }
    throw InputError(fmt::format("'{}' {}{}", m_path.string(), problem,
                                 m_mode == Mode::Write ? "; name another file with --db" : ""));
}

void Database::check(int result) const {
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) {
        return;
    }
    // SQLite does not keep the system's error when a commit fails.
    const int systemError = errno;
    const std::string cause = m_handle ? sqlite3_errmsg(m_handle.get()) : sqlite3_errstr(result);
    if (const std::string_view lack = whyNoRoom(result, systemError); !lack.empty()) {
        throw DiskFull(fmt::format("cannot write the database '{}': {}", m_path.string(), lack));
    }
    switch (result) {
    case SQLITE_NOTADB:
        refuse("is not a database, or its header is damaged");
    case SQLITE_CORRUPT:
        refuse("is damaged or cut short: " + cause);
    case SQLITE_CANTOPEN:
        refuse(fmt::format("cannot be used: {} ({})", cause,
                           std::generic_category().message(sqlite3_system_errno(m_handle.get()))));
    case SQLITE_READONLY:
        throw InputError(fmt::format("cannot write the database '{}': it or its folder is read-only; name another "
                                     "file with --db",
                                     m_path.string()));
    case SQLITE_BUSY:
        throw RunError(fmt::format("cannot use the database '{}': another program keeps it locked", m_path.string()));
    default:
        throw RunError(fmt::format("cannot use the database '{}': {}", m_path.string(), cause));
    }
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

Statement& Statement::bindRow(const Statement& row) {
    const int count = sqlite3_bind_parameter_count(m_handle.get());
    for (int index = 0; index < count; ++index) {
        m_database->check(
            sqlite3_bind_value(m_handle.get(), index + 1, sqlite3_column_value(row.m_handle.get(), index)));
    }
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

std::optional<std::int64_t> Statement::firstInteger(std::string_view name) {
    if (!next()) {
        return std::nullopt;
    }
    const std::int64_t value = integer(name);
    run();
    return value;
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
    if (access == Access::Write && database.m_preparation) {
        database.m_preparation(database);
        database.m_preparation = nullptr;
    }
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
