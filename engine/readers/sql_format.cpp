#include "engine/readers/sql_format.h"

#include "engine/errors.h"
#include "engine/platform/input_file.h"
#include "engine/readers/element.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <array>
#include <filesystem>

namespace opscope {
namespace {

namespace fs = std::filesystem;

using Connection = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;
using Prepared = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

constexpr int kLockWaitMs = 5000;
constexpr int kLockPollMs = 10;
constexpr int kInstructionsBetweenStopChecks = 1000;

Connection connect(const std::string& file, std::string_view parameters) {
    std::string uri = "file://";
    for (const char c : file) {
        uri += isNamePart(c) || c == '/' ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    uri.append("?mode=ro").append(parameters);
    sqlite3* handle = nullptr;
    const int result =
        sqlite3_open_v2(uri.c_str(), &handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    Connection connection(handle, sqlite3_close);
    if (result != SQLITE_OK) {
        throw InputError(fmt::format("cannot read '{}': {}", file, sqlite3_errstr(result)));
    }
    return connection;
}

/// All zero for a file that is too short to have a header.
struct FileFacts {
    sqlite3_int64 bytes = 0;
    sqlite3_int64 pageBytes = 0;
    bool usesWriteAheadLog = false;
};

/// Reads through SQLite's own descriptor, since closing another would drop this process's locks on the file.
FileFacts factsOf(sqlite3* connection) {
    constexpr std::size_t kPageSizeOffset = 16;
    constexpr std::size_t kReadVersionOffset = 19;
    sqlite3_file* file = nullptr;
    std::array<unsigned char, kReadVersionOffset + 1> header{};
    sqlite3_int64 bytes = 0;
    if (sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file)) != SQLITE_OK ||
        file->pMethods == nullptr || file->pMethods->xRead(file, header.data(), header.size(), 0) != SQLITE_OK ||
        file->pMethods->xFileSize(file, &bytes) != SQLITE_OK) {
        return {};
    }
    const int pageBytes = (header[kPageSizeOffset] * 256) + header[kPageSizeOffset + 1];
    return {bytes, pageBytes == 1 ? 65536 : pageBytes, header[kReadVersionOffset] == 2};
}

/// Even a read-only connection creates the -wal and -shm files of a database in write-ahead mode. If one of them is
/// absent, nobody has the database open, and it can be read without them.
Connection openReadOnly(const std::string& path) {
    requireRegularFile(path);
    std::error_code ignored;
    const std::string file = fs::canonical(path, ignored).string();
    Connection connection = connect(file, "");
    if (!factsOf(connection.get()).usesWriteAheadLog) {
        return connection;
    }
    if (!fs::exists(file + "-wal", ignored)) {
        return connect(file, "&immutable=1");
    }
    if (!fs::exists(file + "-shm", ignored)) {
        connection = connect(file, "&vfs=unix-none");
        sqlite3_exec(connection.get(), "pragma locking_mode = exclusive", nullptr, nullptr, nullptr);
    }
    sqlite3_db_config(connection.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    return connection;
}

/// SQLite counts these as read-only, and some pragmas act as soon as they are prepared.
int refuseSideEffects(void* /*context*/, int action, const char* /*first*/, const char* /*second*/,
                      const char* /*schema*/, const char* /*trigger*/) {
    return action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
}

int isStopped(void* stop) {
    return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

/// Gives 0 to give up.
int waitForLock(void* stop, int earlierWaits) {
    if (isStopped(stop) != 0 || earlierWaits >= kLockWaitMs / kLockPollMs) {
        return 0;
    }
    sqlite3_sleep(kLockPollMs);
    return 1;
}

/// One SELECT statement on a connection of its own.
class Query {
public:
    Query(std::string path, const std::string& text) : m_path(std::move(path)), m_connection(openReadOnly(m_path)) {
        sqlite3_busy_handler(m_connection.get(), waitForLock, &m_stop);
        sqlite3_progress_handler(m_connection.get(), kInstructionsBetweenStopChecks, isStopped, &m_stop);
        sqlite3_db_config(m_connection.get(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
        sqlite3_db_config(m_connection.get(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
        sqlite3_set_authorizer(m_connection.get(), refuseSideEffects, nullptr);
        const char* rest = text.c_str();
        m_statement = prepare(rest);
        if (!m_statement || sqlite3_stmt_readonly(statement()) == 0 || columns() == 0 || prepare(rest)) {
            refuseStatement();
        }
        if (sqlite3_bind_parameter_count(statement()) > 0) {
            throw InputError("'query' has a placeholder, which nothing fills; write the value itself");
        }
        // Full-text tables run pragmas of their own while they are read.
        sqlite3_set_authorizer(m_connection.get(), nullptr, nullptr);
        requireWholePages();
    }
    /// The connection's handlers point into this object.
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;

    void stopOn(const std::stop_token& stop) { m_stop = stop; }

    sqlite3_stmt* statement() const { return m_statement.get(); }
    int columns() const { return sqlite3_column_count(statement()); }

    bool step() {
        ++m_row;
        const int result = sqlite3_step(statement());
        if (result != SQLITE_ROW && result != SQLITE_DONE) {
            throw RunError(fmt::format("'{}', row {}: {}", m_path, m_row, sqlite3_errmsg(m_connection.get())));
        }
        return result == SQLITE_ROW;
    }

    [[noreturn]] void refuseCell(int column, DType dtype) const {
        const int type = sqlite3_column_type(statement(), column);
        const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement(), column));
        const std::string shown = quoteForMessage(text != nullptr ? text : "");
        const std::string problem =
            type == SQLITE_NULL   ? "NULL is not a number; give it a value with coalesce() in 'query'"
            : type == SQLITE_BLOB ? "a blob is not a number"
            : type == SQLITE_TEXT
                ? fmt::format("the text {} is not a number; leave it out, or convert it with cast() in 'query'", shown)
                : fmt::format("{} does not fit {}; choose another 'dtype'", shown, dtypeName(dtype));
        throw RunError(fmt::format("'{}', row {}, column {}: {}", m_path, m_row,
                                   quoteForMessage(sqlite3_column_name(statement(), column)), problem));
    }

private:
    [[noreturn]] static void refuseStatement() {
        throw InputError("'query' must be one SELECT statement, since the file is opened read-only");
    }

    /// SQLite notices pages that are missing, but fills the rest of a page that is cut short with zeros.
    void requireWholePages() const {
        const FileFacts file = factsOf(m_connection.get());
        if (file.pageBytes > 0 && file.bytes % file.pageBytes != 0) {
            throw RunError(
                fmt::format("'{}', before row 1: the file is truncated at offset {}, within a page of {} bytes", m_path,
                            file.bytes, file.pageBytes));
        }
    }

    /// The next statement of the text, or null if there are only spaces and comments.
    Prepared prepare(const char*& text) const {
        sqlite3_stmt* handle = nullptr;
        const int result = sqlite3_prepare_v2(m_connection.get(), text, -1, &handle, &text);
        if (result == SQLITE_OK) {
            return {handle, sqlite3_finalize};
        }
        const std::string_view message = sqlite3_errmsg(m_connection.get());
        if (result == SQLITE_AUTH) {
            refuseStatement();
        }
        if (result == SQLITE_NOTADB) {
            throw InputError(fmt::format("'{}' is not a SQLite database", m_path));
        }
        if (result == SQLITE_ERROR) {
            throw InputError(fmt::format("'query' cannot run on '{}': {}", m_path, message));
        }
        throw RunError(fmt::format("'{}', before row 1: {}", m_path, message));
    }

    std::string m_path;
    std::stop_token m_stop;
    Connection m_connection;
    Prepared m_statement{nullptr, sqlite3_finalize};
    std::int64_t m_row = 0;
};

template <class T>
class SqlReader : public RecordReader {
public:
    SqlReader(const std::string& path, const std::string& query, DType dtype)
        : m_query(path, query), m_dtype(dtype), m_elements(static_cast<std::size_t>(m_query.columns())),
          m_part{m_elements.data(), m_query.columns()} {}

    std::span<const RecordPart> next() override {
        // One more step would start the query again.
        m_hasEnded = m_hasEnded || !m_query.step();
        if (m_hasEnded) {
            return {};
        }
        sqlite3_stmt* row = m_query.statement();
        for (int column = 0; T & element : m_elements) {
            const int type = sqlite3_column_type(row, column);
            const bool isRead =
                type == SQLITE_INTEGER
                    ? convertNumber(std::int64_t{sqlite3_column_int64(row, column)}, element)
                    : type == SQLITE_FLOAT && convertNumber(sqlite3_column_double(row, column), element);
            if (!isRead) {
                m_query.refuseCell(column, m_dtype);
            }
            ++column;
        }
        return {&m_part, 1};
    }

    void stopOn(const std::stop_token& stop) override { m_query.stopOn(stop); }

private:
    Query m_query;
    DType m_dtype;
    std::vector<T> m_elements;
    RecordPart m_part;
    bool m_hasEnded = false;
};

class SqlFormat : public RecordFormat {
public:
    SqlFormat(std::string query, DType dtype) : m_query(std::move(query)), m_dtype(dtype) {}

    std::vector<TensorType> partTypes(const std::string& path) const override {
        return {{m_dtype, Shape().append(path.empty() ? Dim::unknown() : columnsIn(path))}};
    }

    std::unique_ptr<RecordReader> open(const std::string& path) const override {
        return visitDType(m_dtype, [&]<class T>(T) -> std::unique_ptr<RecordReader> {
            return std::make_unique<SqlReader<T>>(path, m_query, m_dtype);
        });
    }

private:
    Dim columnsIn(const std::string& path) const {
        try {
            return {Query(path, m_query).columns()};
        } catch (const RunError&) {
            // A damaged or locked file fails the run that reads it.
            return Dim::unknown();
        }
    }

    std::string m_query;
    DType m_dtype;
};

} // namespace

std::shared_ptr<const RecordFormat> makeSqlFormat(std::string query, DType dtype) {
    return std::make_shared<const SqlFormat>(std::move(query), dtype);
}

} // namespace opscope
