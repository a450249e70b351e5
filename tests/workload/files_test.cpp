#include "engine/platform/files.h"
#include "tests/workload/input_error.h"

#include <gmock/gmock.h>

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace opscope {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Files : public testing::Test {
protected:
    fs::path at(const char* name) const { return m_folder.path() / name; }
    auto entryCount() const { return std::distance(fs::directory_iterator(m_folder.path()), {}); }

private:
    TemporaryFolder m_folder;
};

TEST_F(Files, ReadsBackEveryByte) {
    const std::string bytes = repeated(std::string("a\0\xFF\r\n", 5), 50'000);
    writeFileAtomically(at("f"), bytes);
    EXPECT_TRUE(readFile(at("f"), bytes.size()) == bytes);
    EXPECT_THAT(inputErrorOf([&] { readFile(at("f"), bytes.size() - 1); }), HasSubstr("more than 249999 bytes"));
    EXPECT_EQ(entryCount(), 1);
}

TEST_F(Files, NamesThePathThatIsWrong) {
    fs::create_directory(at("folder"));
    fs::create_symlink("loop", at("loop"));
    EXPECT_THAT(inputErrorOf([&] { readFile(at("absent")); }), HasSubstr("absent': No such file"));
    EXPECT_THAT(inputErrorOf([&] { readFile(at("folder")); }), HasSubstr("folder': Is a directory"));
    EXPECT_THAT(inputErrorOf([&] { writeFileAtomically(at("folder"), ""); }), HasSubstr("folder': Is a directory"));
    EXPECT_THAT(inputErrorOf([&] { writeFileAtomically(at("absent/f"), ""); }), HasSubstr("f': No such file"));
    EXPECT_THAT(inputErrorOf([&] { writeFileAtomically(at("loop"), ""); }), HasSubstr("symbolic links"));
}

TEST_F(Files, ASaveKeepsPermissionsAndLinks) {
    constexpr auto kMode = fs::perms::owner_all | fs::perms::group_read;
    fs::create_symlink("real", at("link"));
    writeFileAtomically(at("link"), "old");
    fs::permissions(at("real"), kMode);
    writeFileAtomically(at("link"), "new");
    EXPECT_TRUE(fs::is_symlink(at("link")));
    EXPECT_EQ(readFile(at("real")), "new");
    EXPECT_EQ(fs::status(at("real")).permissions(), kMode);
}

TEST_F(Files, AFailedSaveKeepsTheOldContents) {
    writeFileAtomically(at("f"), "old");
    rlimit usual{};
    ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit tight{.rlim_cur = 4, .rlim_max = usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
    EXPECT_THROW(writeFileAtomically(at("f"), "more than the disk takes"), RunError);
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(readFile(at("f")), "old");
    EXPECT_EQ(entryCount(), 1);
}

TEST_F(Files, WritesIntoAPipeInsteadOfReplacingIt) {
    ASSERT_EQ(mkfifo(at("pipe").c_str(), 0600), 0);
    const std::jthread writer([this] { writeFileAtomically(at("pipe"), "through"); });
    EXPECT_EQ(readFile(at("pipe")), "through");
    EXPECT_TRUE(fs::is_fifo(at("pipe")));
}

TEST_F(Files, UserFoldersFollowXdgAndArePrivate) {
    setenv("HOME", at("home").c_str(), 1);
    setenv("XDG_DATA_HOME", "relative/so/ignored", 1);
    setenv("XDG_CACHE_HOME", at("cache").c_str(), 1);
    fs::create_directories(at("cache/opscope"));
    fs::permissions(at("cache/opscope"), fs::perms::all);
    EXPECT_EQ(userDataFolder(), at("home/.local/share/opscope"));
    EXPECT_EQ(userCacheFolder(), at("cache/opscope"));
    EXPECT_EQ(fs::status(userDataFolder()).permissions(), fs::perms::owner_all);
    EXPECT_EQ(fs::status(userCacheFolder()).permissions(), fs::perms::owner_all);

    writeFileAtomically(at("file"), "");
    setenv("XDG_CACHE_HOME", at("file").c_str(), 1);
    EXPECT_THROW(userCacheFolder(), RunError);
}

TEST_F(Files, ATemporaryFolderGoesWithItsContents) {
    {
        const TemporaryFolder inner(at(""));
        writeFileAtomically(inner.path() / "f", "");
        EXPECT_EQ(entryCount(), 1);
    }
    EXPECT_EQ(entryCount(), 0);
}

} // namespace
} // namespace opscope
