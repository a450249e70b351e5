#include "tests/gui/window_test.h"

#include "views/bars/host_dialog.h"
#include "views/bars/run_bar.h"

#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// In place of opscope-cli: the host `far` has a device that this machine lacks, and no other host answers.
constexpr const char* kProgram = R"(#!/bin/sh
cpu='{"name": "cpu", "kind": "cpu", "strategies": ["graph"]}'
case "$*" in
"devices --json") echo "{\"devices\": [$cpu]}" ;;
"devices --json --host=far "*) echo "{\"devices\": [$cpu, {\"name\": \"cuda:7\", \"strategies\": [\"graph\"]}]}" ;;
devices*) echo "opscope-cli: cannot start Opscope on it: <b>refused</b>" >&2 ;;
run*) printf '[%s]' "$@" >"$0.log" ;;
esac
)";

class Hosts : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        writeFileAtomically(program(), kProgram);
        std::filesystem::permissions(program(), std::filesystem::perms::owner_all);
        restart(pathTo("program"));
    }

    void TearDown() override { std::filesystem::remove(userDataFolder() / "hosts.json"); }

    std::string program() const { return pathTo("program").toStdString(); }

    void pick(const QString& start) const {
        QMenu& menu = *find<QPushButton>("runOn").menu();
        emit menu.aboutToShow();
        const QList<QAction*> entries = menu.actions();
        const auto entry =
            std::ranges::find_if(entries, [&](const QAction* each) { return each->text().startsWith(start); });
        ASSERT_NE(entry, entries.end()) << start.toStdString();
        (*entry)->trigger();
    }

    void add(const QString& name, const QString& launcher = {}) const {
        pick("Add a host");
        find<QLineEdit>("host name").setText(name);
        find<QLineEdit>("launcher").setText(launcher);
        find<QLineEdit>("host python").setText("/far/venv");
        find<views::HostDialog>().accept();
    }

    bool offers(const QString& device) const { return window().findChild<QPushButton*>(device) != nullptr; }
};

TEST_F(Hosts, ARunGoesToTheChosenHostWithItsDevicesLauncherAndPython) {
    add("far", "srun -J 'a b'");
    ASSERT_TRUE(waitUntil([this] { return offers("cuda:7"); }));
    find<QPushButton>("cuda:7").click();
    find<QPushButton>("Run").click();
    ASSERT_TRUE(waitForTheRun());
    EXPECT_THAT(readFile(program() + ".log"),
                testing::AllOf(HasSubstr("[cpu,cuda:7]"),
                               HasSubstr("[--host=far][--launcher=srun -J 'a b'][--python=/far/venv]")));

    pick("This machine");
    EXPECT_FALSE(offers("cuda:7") || find<views::RunBar>().choices().host);
    EXPECT_THAT(find<views::RunBar>().choices().devices, ElementsAre("cpu"));
}

TEST_F(Hosts, AHostIsOfferedAgainButNotConnectedToUnasked) {
    add("far", "srun");
    restart(pathTo("program"));
    EXPECT_FALSE(find<views::RunBar>().choices().host);
    pick("far, through srun");
    EXPECT_TRUE(waitUntil([this] { return offers("cuda:7"); }));
    pick("Forget far");
    EXPECT_THAT(knownHosts(), IsEmpty());
    EXPECT_FALSE(offers("cuda:7"));
}

TEST_F(Hosts, OneThatCannotBeReachedSaysWhy) {
    add("other");
    ASSERT_TRUE(waitUntil([this] { return !message().empty(); }));
    EXPECT_EQ(message(), "cannot start Opscope on it: <b>refused</b>");
}

TEST_F(Hosts, ABadNameKeepsTheDialogOpen) {
    add("-oProxyCommand=x");
    const QList<QLabel*> labels = find<views::HostDialog>().findChildren<QLabel*>();
    EXPECT_TRUE(std::ranges::any_of(
        labels, [](const QLabel* label) { return label->isVisible() && label->text().contains("is no host"); }));
    EXPECT_THAT(knownHosts(), IsEmpty());
}

} // namespace
} // namespace opscope
