#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

struct sqlite3;
struct sqlite3_stmt;

namespace opscope {

/// A connection to a SQLite file. Everything here throws InputError where the file is at fault (damaged, not a
/// database, not writable), and RunError for the rest (a full disk, a lock that is never released).
class Database {
public:
    /// Creates the file and its folder if need be.
    explicit Database(const std::filesystem::path& path);

    /// Runs statements that have no parameters.
    void execute(const std::string& sql);
    /// Lets readers and one writer work at once. The file keeps the mode.
    void useWriteAheadLog();

    const std::filesystem::path& path() const { return m_path; }

private:
    friend class Statement;
    friend class Transaction;

    void check(int result) const;

    std::filesystem::path m_path;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_handle;
};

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

    /// Moves to the next row. After the last it gives false, and the statement can run again.
    bool next();
    /// Runs to the end.
    void run();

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
