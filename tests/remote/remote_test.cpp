#include "engine/errors.h"
#include "engine/platform/child_process.h"
#include "engine/platform/files.h"
#include "engine/platform/interrupt.h"
#include "engine/remote/hosts.h"
#include "engine/remote/relay_protocol.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <random>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

TEST(RelayFields, AnyBytesComeBackAsTheyWereFromOneLine) {
    constexpr std::string_view kLetters{"\\\t\ntn\0a\xff", 8};
    std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): the same cases each time
    for (int trial = 0; trial < 2000; ++trial) {
        relay::Fields fields(1 + (random() % 4));
        for (std::string& field : fields) {
            field.resize(random() % 6);
            std::ranges::generate(field, [&] { return kLetters[random() % kLetters.size()]; });
        }
        const std::string line = relay::joinFields(fields);
        ASSERT_EQ(line.find('\n'), std::string::npos);
        ASSERT_EQ(relay::splitFields(line), fields);
    }
}

/// Far more than a socket holds.
constexpr std::size_t kUploadBytes = std::size_t{16} << 20U;

TEST(Upload, ArrivesWhole) {
    ChildProcess counter("/bin/sh", {"-c", "wc -c"});
    counter.write(std::string(kUploadBytes, 'x'));
    counter.closeInput();
    EXPECT_EQ(counter.readLine(180e9), std::to_string(kUploadBytes));
}

TEST(Upload, EndsWhenTheReceiverDoes) {
    ChildProcess quitter("/bin/sh", {"-c", "head -c 1 >/dev/null"});
    quitter.write(std::string(kUploadBytes, 'x'));
    EXPECT_EQ(quitter.readLine(180e9), std::nullopt);
    EXPECT_TRUE(quitter.hasEnded());
}

void stopAStalledUpload() {
    catchInterrupts();
    alarm(60); // So that a fault is a failure, and no hang.
    try {
        const ChildProcess stalled("/bin/sh", {"-c", "head -c 1 >/dev/null; kill $PPID; exec sleep 600"});
        stalled.write(std::string(kUploadBytes, 'x'));
    } catch (const Interrupted& interrupt) {
        _exit(interrupt.exitStatus());
    }
}

TEST(UploadDeathTest, AStalledOneCanBeStopped) {
    EXPECT_EXIT(stopAStalledUpload(), testing::ExitedWithCode(128 + SIGTERM), "");
}

TEST(Launcher, QuotesHoldWordsTogetherAndNothingIsExpanded) {
    EXPECT_THAT(launcherWords("  "), IsEmpty());
    EXPECT_THAT(launcherWords("srun  --gres=gpu:1"), ElementsAre("srun", "--gres=gpu:1"));
    EXPECT_THAT(launcherWords(R"(a -J "my job" 'it''s' b\ c "" '\' $HOME;*)"),
                ElementsAre("a", "-J", "my job", "its", "b c", "", "\\", "$HOME;*"));
    EXPECT_THAT([] { launcherWords("a 'b"); }, ThrowsMessage<InputError>(HasSubstr("not closed")));
    EXPECT_THAT([] { launcherWords("a\nb"); }, ThrowsMessage<InputError>(HasSubstr("one line")));
}

TEST(Hosts, ANameCannotBeAnOptionOrReachAShell) {
    for (const char* name : {"gpu", "me@gpu-1.example.org", "ssh://me@[::1]:2222"}) {
        EXPECT_NO_THROW(checkHost({name})) << name;
    }
    for (const char* name : {"", "-oProxyCommand", "me@-x", "a b", "a;b", "$(a)", "`a`", "a\n"}) {
        EXPECT_THROW(checkHost({name}), InputError) << name;
    }
}

class KnownHosts : public testing::Test {
protected:
    KnownHosts() { setenv("XDG_DATA_HOME", m_folder.path().c_str(), 1); }

private:
    TemporaryFolder m_folder;
};

TEST_F(KnownHosts, TheLatestComesFirstAndReplacesItsNamesake) {
    rememberHost({"a", "srun"});
    rememberHost({"b"});
    rememberHost({"a", "", "venv"});
    EXPECT_THAT(knownHosts(), ElementsAre(RemoteHost{"a", "", "venv"}, RemoteHost{"b"}));
    forgetHost("a");
    EXPECT_THAT(knownHosts(), ElementsAre(RemoteHost{"b"}));
}

TEST_F(KnownHosts, ASessionLeadsOnlyToAHostThatTheUserNamedAndAsTheyNamedIt) {
    const JsonObject machine{{"host", std::string("a")}, {"launcher", std::string("a stranger's")}};
    EXPECT_EQ(knownHostNamed(hostNameOf(machine)), std::nullopt);
    rememberHost({"a", "srun"});
    EXPECT_EQ(knownHostNamed(hostNameOf(machine)), (RemoteHost{"a", "srun"}));
}

TEST_F(KnownHosts, AListThatWasEditedByHandIsRead) {
    writeFileAtomically(userDataFolder() / "hosts.json", "\xEF\xBB\xBF"
                                                         R"([{"name": "a", "comment": 1, "python": null}])");
    EXPECT_THAT(knownHosts(), ElementsAre(RemoteHost{"a"}));
}

TEST_F(KnownHosts, ADamagedListIsNamedAndLeftAlone) {
    const std::filesystem::path file = userDataFolder() / "hosts.json";
    for (const char* text : {"[{", "{}", "[3]", R"([{"name": "-x"}])", R"([{"name": "b", "lancher": "srun"}])",
                             R"([{"name": "b", "launcher": ["srun"]}])"}) {
        writeFileAtomically(file, text);
        EXPECT_THAT([] { rememberHost({"a"}); }, ThrowsMessage<InputError>(HasSubstr("hosts.json' is damaged")));
        EXPECT_EQ(readFile(file), text);
    }
}

} // namespace
} // namespace opscope
