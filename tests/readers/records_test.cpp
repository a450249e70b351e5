#include "tests/readers/file_writers.h"
#include "tests/readers/reader_test.h"

#include <sqlite3.h>

#include <map>
#include <random>

namespace opscope {
namespace {

using namespace writers;
using testing::ContainsRegex;

TEST(Crc32c, GivesThePublishedValueBothWays) {
    EXPECT_EQ(crc32c("123456789"), 0xE3069283);
    EXPECT_EQ(maskedCrc32c("123456789"), 0xC78AB0E5);
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): tests must repeat
    for (std::string bytes; bytes.size() < 100; bytes += static_cast<char>(random())) {
        EXPECT_EQ(portableCrc32c(bytes), crc32c(bytes));
    }
}

class TfRecord : public ReaderTest {
protected:
    static constexpr const char* kBoth = R"([{"name": "x", "shape": ["n"]}, {"name": "k", "dtype": "int64"}])";

    static std::string twoRecords(bool isPacked = true) {
        return tfRecord(example({{"x", floatFeature({1.5, -2}, isPacked)}, {"k", int64Feature({-1}, isPacked)}})) +
               tfRecord(example({{"k", int64Feature({INT64_MAX}, isPacked)},
                                 {"name", field(1, field(1, "text"))},
                                 {"x", floatFeature({3, 4}, isPacked)}}));
    }
    Records features(const std::string& bytes, const std::string& list = kBoth) const {
        return read("data.tfrecord", bytes, "\"features\": " + list);
    }
    std::string error(const std::string& bytes, const std::string& list = kBoth) const {
        return errorOf([&] { features(bytes, list); });
    }
};

TEST_F(TfRecord, ReadsPackedOrNotInEachWrapper) {
    const Records expected{{1.5, -2, -1}, {3, 4, INT64_MAX}};
    for (const std::string& bytes : {twoRecords(true), twoRecords(false)}) {
        EXPECT_EQ(features(bytes), expected);
        EXPECT_EQ(features(compressed(bytes, Wrapper::Gzip)), expected);
        EXPECT_EQ(features(compressed(bytes, Wrapper::Zlib)), expected);
    }
    EXPECT_EQ(features(twoRecords(), R"([{"name": "x", "dtype": "kind", "shape": [1, 2]}])"),
              (Records{{1.5, -2}, {3, 4}}));
    EXPECT_EQ(features(""), Records());
}

TEST_F(TfRecord, FollowsTheRulesOfProtocolBuffers) {
    const std::string list = R"([{"name": "a", "dtype": "int32", "shape": [2]}])";
    const std::string mixed = field(3, "\x08\x01" + field(1, varint(300)));
    for (const std::string& message : {std::string("\x0a\x0e\x0a\x0c\x0a\x01\x61\x12\x07\x1a\x05\x0a\x03\x01\xac\x02"),
                                       field(1, field(1, field(2, mixed) + field(1, "a"))),
                                       example({{"a", floatFeature({7})}, {"a", mixed}}) + field(9, "unknown")}) {
        EXPECT_EQ(features(tfRecord(message), list), (Records{{1, 300}}));
    }
    EXPECT_EQ(features(tfRecord(example({{"a", ""}})), R"([{"name": "a", "shape": [0]}])"), Records(1));
}

TEST_F(TfRecord, ReadsALengthThatLooksLikeGzip) {
    std::string message = example({{"x", floatFeature({1, 2})}, {"k", int64Feature({3})}});
    message += field(9, std::string(0x8B1F - message.size() - 4, 'x'));
    ASSERT_TRUE(tfRecord(message).starts_with("\x1F\x8B"));
    EXPECT_EQ(features(tfRecord(message)), (Records{{1, 2, 3}}));
}

TEST_F(TfRecord, NamesTheRecordThatDoesNotFit) {
    const std::string bytes = twoRecords();
    EXPECT_THAT(error(bytes, R"([{"name": "y"}])"), ContainsRegex("^failed run.*record 1 .*no feature 'y'.*'x', 'k'"));
    EXPECT_THAT(error(bytes, R"([{"name": "k"}])"), ContainsRegex("record 1 .*holds int64"));
    EXPECT_THAT(error(bytes, R"([{"name": "x", "shape": [1e15]}])"), ContainsRegex("record 1 .*has 2 value"));
    EXPECT_THAT(error(bytes, R"([{"name": "k", "dtype": "int32"}])"), ContainsRegex("record 2 .*does not fit int32"));
    EXPECT_THAT(error(tfRecord("\x0a\x7f")), ContainsRegex("record 1 .*not a tf.train.Example"));
    for (const char* list : {"[]", "[1]", "[{}]", R"([{"name": "x", "shap": []}])", R"([{"name": "x", "shape": [-1]}])",
                             R"([{"name": "x", "shape": [1e18, 1e18]}])"}) {
        EXPECT_THAT(error(bytes, list), ContainsRegex("^bad input.*'features'")) << list;
    }
}

TEST_F(TfRecord, NoticesEveryTruncationAndFlippedByte) {
    const std::string record = tfRecord(example({{"x", floatFeature({1, 2})}, {"k", int64Feature({3})}}));
    for (std::size_t at = 0; at < record.size(); ++at) {
        std::string flipped = record;
        flipped[at] ^= 1;
        const std::string place = "^failed run.*record 2 at offset " + std::to_string(record.size());
        EXPECT_THAT(error(record + flipped), ContainsRegex(place + ".*corrupt"));
        EXPECT_THAT(error(record + record.substr(0, std::max<std::size_t>(at, 1))),
                    ContainsRegex(place + ".*truncated"));
    }
    const std::string packed = compressed(record, Wrapper::Zlib);
    for (std::size_t size = 1; size < packed.size(); ++size) {
        EXPECT_THAT(error(packed.substr(0, size)), ContainsRegex("^failed run.*offset.*truncated"));
    }
}

TEST_F(TfRecord, ChecksAClaimedLengthFirst) {
    const std::string claim = withChecksum(bytesOf<std::uint64_t>({UINT64_MAX - 8})) + "data";
    EXPECT_THAT(error(claim), ContainsRegex("record 1 .*truncated"));
    EXPECT_THAT(error(compressed(claim)), ContainsRegex("record 1 .*claims"));
}

TEST_F(TfRecord, AnswersAnyMessageWithValuesOrAnErrorThatNamesTheRecord) {
    std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): tests must repeat
    for (int round = 0; round < 2000; ++round) {
        std::string message = example({{"x", floatFeature({1, 2}, round % 2 == 0)}, {"k", int64Feature({-3})}});
        message[random() % message.size()] = static_cast<char>(random());
        ASSERT_THAT(error(tfRecord(message)), testing::AnyOf("no error", testing::HasSubstr("record 1 at")));
    }
}

class Sql : public ReaderTest {
protected:
    using Connection = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;

    Connection create(const std::string& journalMode = "delete") const {
        sqlite3* handle = nullptr;
        sqlite3_open(path().c_str(), &handle);
        const std::string script = "pragma synchronous = off; pragma journal_mode = " + journalMode +
                                   "; create table t(id, value, note);"
                                   "insert into t values (1, 1.5, 7), (9007199254740993, 2.0, null), (3, 4, 'x')";
        EXPECT_EQ(sqlite3_exec(handle, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
        return {handle, sqlite3_close};
    }
    std::string path() const { return folder() + "/a b?mode=rwc#%41.sqlite"; }

    Records rows(const std::string& query, const std::string& dtype = "float32") const {
        return readAll(*formatOf("data.sql", R"("query": ")" + query + R"(", "dtype": ")" + dtype + '"'), path());
    }
    std::string error(const std::string& query, const std::string& dtype = "float32") const {
        return errorOf([&] { rows(query, dtype); });
    }

    std::map<std::string, std::string> files() const {
        std::map<std::string, std::string> contents;
        for (const auto& entry : std::filesystem::directory_iterator(folder())) {
            contents[entry.path()] = readFile(entry.path());
        }
        return contents;
    }
};

TEST_F(Sql, ReadsRows) {
    create();
    EXPECT_EQ(rows("select value, -value from t; -- all"), (Records{{1.5, -1.5}, {2, -2}, {4, -4}}));
    EXPECT_EQ(rows("select id, value from t where id > 3", "int64"), (Records{{9007199254740993.0L, 2}}));
    EXPECT_EQ(rows("with v as (select value from json_each('[5]')) select * from v"), (Records{{5}}));
}

TEST_F(Sql, NamesTheRowAndColumnOfABadCell) {
    create();
    EXPECT_THAT(error("select note from t"), ContainsRegex("^failed run.*row 2, column 'note'.*NULL"));
    EXPECT_THAT(error("select note from t where id = 3"), ContainsRegex("^failed run.*row 1, column 'note'.*'x'"));
    EXPECT_THAT(error("select value from t", "int32"), ContainsRegex("^failed run.*row 1.*does not fit int32"));
    EXPECT_THAT(error("select id from t", "int32"), ContainsRegex("^failed run.*row 2.*does not fit int32"));
}

TEST_F(Sql, RefusesAllButOneSelect) {
    create();
    const auto before = files();
    for (const std::string& query : std::vector<std::string>{
             "", "delete from t returning id", "select 1; select 2", "select 1; drop table t", "pragma user_version",
             "attach '" + folder() + "/b' as b", "vacuum into '" + folder() + "/b'", "begin", "select ?",
             "select nope from t", "selec"}) {
        EXPECT_THAT(error(query), ContainsRegex("^bad input.*'query'")) << query;
    }
    EXPECT_TRUE(files() == before);
}

TEST_F(Sql, LeavesNothingBesideADatabaseInWriteAheadMode) {
    Connection writer = create("wal");
    EXPECT_EQ(rows("select count(*) from t"), (Records{{3}}));

    // A copy that was made while the database was open has a log, and no index to it.
    sqlite3_db_config(writer.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    writer.reset();
    ASSERT_TRUE(std::filesystem::remove(path() + "-shm"));
    auto before = files();
    EXPECT_EQ(rows("select count(*) from t"), (Records{{3}}));
    EXPECT_TRUE(files() == before);

    std::filesystem::remove(path() + "-wal");
    std::filesystem::remove(path());
    create("wal");
    before = files();
    EXPECT_EQ(rows("select count(*) from t"), (Records{{3}}));
    EXPECT_TRUE(files() == before);
}

TEST_F(Sql, GivesUpOnceAStopIsRequested) {
    const Connection writer = create();
    std::stop_source stop;
    const auto open = [&](const std::string& query) {
        auto reader = formatOf("data.sql", R"("query": ")" + query + '"')->open(path());
        reader->stopOn(stop.get_token());
        return reader;
    };
    const auto endless =
        open("with recursive c(x) as (select 1 union all select x + 1 from c) select x from c where x = 1");
    const auto waiting = open("select id from t");
    EXPECT_EQ(endless->next().size(), 1);
    ASSERT_EQ(sqlite3_exec(writer.get(), "begin exclusive", nullptr, nullptr, nullptr), SQLITE_OK);
    stop.request_stop();
    EXPECT_THAT(errorOf([&] { endless->next(); }), ContainsRegex("^failed run.*row 2.*interrupted"));
    EXPECT_THAT(errorOf([&] { waiting->next(); }), ContainsRegex("^failed run.*row 1.*locked"));
}

TEST_F(Sql, ReportsAFileThatIsNoSoundDatabase) {
    EXPECT_THAT(error("select 1"), ContainsRegex("^bad input.*cannot read"));
    create();
    // This cuts off only the last byte of the first row.
    std::filesystem::resize_file(path(), 8191);
    EXPECT_THAT(error("select note from t where id = 1"), ContainsRegex("^failed run.*truncated at offset 8191"));
    std::filesystem::resize_file(path(), 4096);
    EXPECT_THAT(error("select id from t"), ContainsRegex("^failed run.*row 1"));
    writeFileAtomically(path(), std::string(200, 'x'));
    EXPECT_THAT(error("select id from t"), ContainsRegex("^bad input.*not a SQLite database"));
}

} // namespace
} // namespace opscope
