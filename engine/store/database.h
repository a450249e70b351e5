#pragma once

#include "engine/errors.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

struct sqlite3;
struct sqlite3_stmt;

namespace opscope {

/// What every SQLite file starts with.
inline constexpr std::string_view kSqliteMagic = "SQLite format 3";

class DiskFull : public RunError {
public:
    using RunError::RunError;
};

/// A connection to a SQLite file. Everything here throws InputError where the file is at fault (damaged, not a
/// database, not writable), and RunError for the rest (a full disk, a lock that is never released).
class Database {
public:
    enum class Mode : std::uint8_t {
        /// Creates the file and its folder if need be.
        Write,
        /// Changes nothing, and needs no right to write in the folder.
        Read,
        /// An empty database that goes with the connection. The path only names it in messages.
        Private,
    };

    explicit Database(const std::filesystem::path& path, Mode mode = Mode::Write);

    /// Runs statements that have no parameters.
    void execute(const std::string& sql);
    /// Lets readers and one writer work at once. The file keeps the mode.
    void useWriteAheadLog();
    /// From now on the file's views and triggers may call only harmless functions, and no SQL can corrupt the file.
    void distrustSchema();
    void disableTriggers();

    /// The first 100 bytes of the file, with zeros for what it lacks. Takes no lock and looks into no journal.
    std::string header() const;
    /// Makes `target` a copy of this database, page by page.
    void copyTo(Database& target) const;
    /// What a file of this database would hold.
    std::string serialize() const;

    /// Calls `preparation` before the first Transaction that writes, and before the next ones for as long as it throws.
    void beforeFirstWrite(std::function<void(Database&)> preparation) { m_preparation = std::move(preparation); }
    /// Calls `listener`, which may not throw, once the connection is closed, unless the file was found at fault.
    void whenClosed(std::function<void()> listener);
    /// Throws InputError with "'PATH' `problem`", and sees to it that closing does not write to the file.
    [[noreturn]] void refuse(std::string_view problem) const;

    const std::filesystem::path& path() const { return m_path; }

private:
    friend class Statement;
    friend class Transaction;

    struct Closer {
        void operator()(sqlite3* handle) const;
        mutable std::function<void()> listener;
    };

    void open(const std::string& name, int flags);
    void check(int result) const;

    std::filesystem::path m_path;
    Mode m_mode;
    std::function<void(Database&)> m_preparation;
    std::unique_ptr<sqlite3, Closer> m_handle;
};

/// Whether a write-ahead log beside the database holds anything.
bool hasWriteAheadLog(const std::filesystem::path& database);

/// A prepared statement. Parameters and columns go by name, so that neither depends on the order in the SQL.
class Statement {
public:
    Statement(const Database& database, std::string_view sql);

    /// Binds `:name` to text, a number, an id or an optional one of those.
    template <class Value>
    Statement& bind(std::string_view name, const Value& value) {
        if constexpr (std::is_convertible_v<Value, std::string_view>) {
            bindText(parameter(name), value);
        } else if constexpr (std::is_floating_point_v<Value>) {
            bindReal(parameter(name), value);
        } else {
            bindInteger(parameter(name), static_cast<std::int64_t>(value));
        }
        return *this;
    }
    template <class Value>
    Statement& bind(std::string_view name, const std::optional<Value>& value) {
        return value ? bind(name, *value) : bindNull(name);
    }
    Statement& bindNull(std::string_view name);
    Statement& bindBlob(std::string_view name, std::string_view bytes);
    /// Binds each parameter to the column of `row` that has its position, whatever its type.
    Statement& bindRow(const Statement& row);

    /// Moves to the next row. After the last it gives false, and the statement can run again.
    bool next();
    /// Runs to the end.
    void run();
    /// Runs to the end, and gives the column of the first row, if there is a row.
    std::optional<std::int64_t> firstInteger(std::string_view name);

    bool isNull(std::string_view name) const;
    /// Null reads as 0 or as empty text.
    std::int64_t integer(std::string_view name) const;
    std::string text(std::string_view name) const;
    std::string blob(std::string_view name) const;
    std::optional<double> real(std::string_view name) const;

private:
    int parameter(std::string_view name) const;
    int column(std::string_view name) const;
    void bindText(int index, std::string_view value);
    void bindReal(int index, double value);
    void bindInteger(int index, std::int64_t value);

    const Database* m_database;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_handle;
};

/// Rolls back unless it is committed. One that only reads sees a single state of the file throughout.
class Transaction {
public:
    enum class Access : std::uint8_t { Read, Write };

    Transaction(Database& database, Access access);
    ~Transaction();
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;

    void commit();

private:
    Database* m_database;
};

} // namespace opscope
