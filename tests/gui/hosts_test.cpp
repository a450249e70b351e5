#include "tests/gui/window_test.h"

#include "views/bars/host_dialog.h"
#include "views/bars/run_bar.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSlider>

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
"devices --json --host=far"*) echo "{\"devices\": [$cpu, {\"name\": \"cuda:7\", \"strategies\": [\"graph\"]}]}" ;;
devices*) echo "opscope-cli: cannot start Opscope on it: <b>refused</b>" >&2 ;;
run*) printf '[%s]' "$@" >"$0.log" ;;
esac
)";

class Hosts : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        restart(writeProgram("program", kProgram));
    }

    void TearDown() override { std::filesystem::remove(userDataFolder() / "hosts.json"); }

    std::string program() const { return pathTo("program").toStdString(); }

    /// Its arguments, each in brackets.
    std::string lastRun() const {
        return std::filesystem::exists(program() + ".log") ? readFile(program() + ".log") : "";
    }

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
    EXPECT_THAT(lastRun(),
                testing::AllOf(HasSubstr("[cpu,cuda:7]"), HasSubstr("[--host=far][--launcher=srun -J 'a b']")));
    EXPECT_THAT(knownHosts(), ElementsAre(RemoteHost{"far", "srun -J 'a b'", "/far/venv"}));

    pick("This machine");
    EXPECT_FALSE(offers("cuda:7") || window().place().host());
    EXPECT_THAT(find<views::RunBar>().choices().devices, ElementsAre("cpu"));
}

TEST_F(Hosts, AHostIsOfferedAgainButNotConnectedToUnasked) {
    add("far", "srun");
    restart(pathTo("program"));
    EXPECT_FALSE(window().place().host());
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
    pick("This machine");
    EXPECT_EQ(message(), "");
}

TEST_F(Hosts, ANodeCanBePinnedToTheHostsDevice) {
    window().document().select({"x"});
    add("far");
    EXPECT_TRUE(waitUntil([this] { return find<QComboBox>("device").findText("cuda:7") >= 0; }));
    pick("This machine");
    EXPECT_EQ(find<QComboBox>("device").findText("cuda:7"), -1);
}

TEST_F(Hosts, ASliderMeasuresOnTheHostButStartsNoJobInAQueue) {
    const auto slide = [this](Qt::Key key) {
        find<QSlider>("slider n").setFocus();
        press(key);
    };
    open(
        R"({"format": 1, "params": {"n": 4}, "nodes": [{"id": "y", "op": "uniform", "shape": ["n"]}], "outputs": ["y"]})");
    clickTab("Parameters");
    add("far", "srun");
    activate(window());
    slide(Qt::Key_End);
    EXPECT_EQ(find<QLabel>("live time").text(), "–");
    find<QPushButton>("measure").click();
    EXPECT_TRUE(waitUntil([this] {
        return lastRun().find("[--host=far][--launcher=srun][--db]") != std::string::npos;
    })) << lastRun();

    add("far");
    activate(window());
    slide(Qt::Key_Home);
    EXPECT_TRUE(waitUntil([this] { return lastRun().find("[--host=far][--launcher][][--db]") != std::string::npos; }))
        << lastRun();
}

TEST_F(Hosts, DataModesThatAreOutOfSightDoNotCount) {
    ASSERT_TRUE(waitUntil([this] { return window().place().devices().isComplete(); }));
    find<views::RunBar>().switchTo({.dataModes = {"host"}});
    EXPECT_THAT(find<views::RunBar>().choices().dataModes, ElementsAre("resident"));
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
