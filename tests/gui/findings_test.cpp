#include "engine/edit/edits.h"
#include "engine/edit/paths.h"
#include "engine/store/session_writer.h"
#include "engine/traces/trace_import.h"
#include "engine/workload/workload_file.h"
#include "tests/gui/stored_sweep.h"
#include "tests/traces/made_trace.h"
#include "views/bars/run_bar.h"
#include "views/findings/share_bar.h"

#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QUndoStack>

namespace opscope {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

constexpr const char* kHostCall = R"({"format": 1, "params": {"n": 4}, "outputs": ["h"], "nodes": [
    {"id": "x", "op": "uniform", "shape": ["n"]},
    {"id": "h", "op": "host_call", "inputs": ["x"], "body": {"args": ["v"], "outputs": ["z"],
        "nodes": [{"id": "z", "op": "neg", "inputs": ["v"]}]}}]})";

class Findings : public StoredSweep {
protected:
    /// The figures are planted, so the ranking is known: the host call has 60% under `graph`, and `fused` is all work.
    void openPlanted() const {
        const auto pointOf = [](const char* strategy, double ns, double share) {
            Point point{.strategy = strategy, .device = "cpu", .data = "resident", .params = {{"n", std::int64_t{4}}}};
            point.timeNs = Estimate{ns, ns, ns};
            point.overheadNs = Estimate{ns * share, ns * share, ns * share};
            point.overheadShare = Estimate{share, share, share};
            point.probeNs = 1;
            point.setupNs = share < 0.1 ? 1e8 : 1e3;
            point.compiledKernels = share < 0.1 ? 1 : 0;
            return point;
        };
        Session plan{.workload = parseWorkload(kHostCall)};
        plan.points = {pointOf("graph", 1000, 0.8), pointOf("fused", 200, 0.01)};
        SessionWriter writer(pathTo("sessions.db").toStdString(), plan);
        writer.commit(0, plan.points[0],
                      std::vector<OpRecord>{{"h/z", "neg", "kernel", "cpu", "cpu", "", 1, 200},
                                            {"h", "host_call", "host_call", "cpu", "cpu", "", 1, 600, 600},
                                            {"", "allocate", "allocation", "cpu", "cpu", "", 2, 200, 200}});
        writer.commit(1, plan.points[1], std::vector<OpRecord>{{"h/z", "neg", "kernel", "cpu", "cpu", "", 1, 198}});
        writer.finish();
        window().workspace().openSession(writer.id());
        settle();
    }

    std::vector<std::string> texts(const QString& name) const {
        settle();
        std::vector<std::string> all;
        for (const QLabel* label : window().findChildren<QLabel*>(name)) {
            if (label->isVisible()) {
                all.push_back(label->text().toStdString());
            }
        }
        return all;
    }

    std::string text(const QString& name) const { return texts(name).at(0); }

    void scrollAndClick(const QString& name) const {
        settle();
        find<QScrollArea>("findings").ensureWidgetVisible(&find<QWidget>(name));
        click(name);
    }

    void selectFused() const { window().results().selectPoint(window().results().session()->points.back().id); }
};

TEST_F(Findings, RanksTheCausesOfThePointAndSelectsTheirNodes) {
    openPlanted();
    EXPECT_THAT(texts("headline"), ElementsAre("60% · A call on the host", "20% · Dispatching ops"));
    scrollAndClick("node h");
    EXPECT_THAT(window().document().selection(), ElementsAre("h"));
    EXPECT_TRUE(find<QWidget>("finding 1").isVisible());
}

TEST_F(Findings, SaysWhenTheWorkBoundsAPointAndListsAllSeries) {
    openPlanted();
    selectFused();
    EXPECT_THAT(texts("remark text"), ElementsAre(HasSubstr("Its work bounds it")));
    chooseEntry("scope", "all");
    EXPECT_THAT(text("headline"), StartsWith("60%"));
    EXPECT_THAT(texts("remark text"), ElementsAre(HasSubstr("Its work bounds it")));
    scrollAndClick("point link");
    EXPECT_EQ(window().results().point()->strategy, "graph");
}

TEST_F(Findings, WeighsCompilingAgainstTheNumberOfCalls) {
    openPlanted();
    selectFused();
    retype("calls", "10");
    EXPECT_THAT(texts("headline"), ElementsAre("100% · Compiling"));
    retype("calls", "1,000,000,000");
    EXPECT_THAT(texts("headline"), ElementsAre("No cause to name"));
    retype("calls", "many");
    EXPECT_THAT(text("findings lead"), HasSubstr("no whole number"));
}

TEST_F(Findings, WarnsOfAnOverlappingSplitBeforeAnyRun) {
    open(R"({"format": 1, "outputs": ["a", "b"], "nodes": [{"id": "all", "op": "data.range", "inputs": [8]},
        {"id": "mixed", "op": "data.shuffle", "inputs": ["all"], "buffer": 8},
        {"id": "train", "op": "data.take", "inputs": ["mixed"], "count": 4},
        {"id": "test", "op": "data.skip", "inputs": ["mixed"], "count": 4},
        {"id": "a", "op": "data.collect", "inputs": ["train"]}, {"id": "b", "op": "data.collect", "inputs": ["test"]}]})");
    EXPECT_THAT(texts("warning text"), ElementsAre(HasSubstr("overlap")));
    window().document().apply("Mend", [](Workload& edited) { setAttribute(edited, "mixed", "reshuffle", false); });
    EXPECT_THAT(texts("warning text"), IsEmpty());
}

TEST_F(Findings, AppliesAnEditAsOneStepMeasuresItAndTakesItBack) {
    openPlanted();
    const SessionId explained = window().results().session()->summary.id;
    scrollAndClick("apply 1");
    EXPECT_EQ(findNode(workload(), "h")->op, "call");
    EXPECT_EQ(window().document().history().count(), 1);
    EXPECT_FALSE(find<QPushButton>("apply 2").isEnabled());
    ASSERT_TRUE(waitForTheRun());
    EXPECT_THAT(text("trial outcome"), AllOf(HasSubstr(" before, "), HasSubstr(" after")));
    const auto shareOf = [&](const char* name) { return static_cast<views::ShareBar&>(find<QWidget>(name)).share(); };
    EXPECT_EQ(std::max(shareOf("bar before"), shareOf("bar after")), 1);
    EXPECT_EQ(window().results().reader().sessions().size(), 3U);
    EXPECT_EQ(window().results().session()->summary.id, explained);

    scrollAndClick("undo trial");
    EXPECT_EQ(findNode(workload(), "h")->op, "host_call");
    EXPECT_THAT(text("trial change"), HasSubstr("taken back"));
}

TEST_F(Findings, SwitchesTheToolbarAndOpensThePairInCompare) {
    openPlanted();
    const QStringList before = find<views::RunBar>().choices().strategies;
    scrollAndClick("apply 2");
    EXPECT_EQ(find<views::RunBar>().choices().strategies, QStringList{"fused"});
    EXPECT_FALSE(window().workspace().hasEdits());
    ASSERT_TRUE(waitForTheRun());
    scrollAndClick("compare trial");
    EXPECT_EQ(window().results().compared().sessions().size(), 2U);
    EXPECT_THAT(text("tally"), Not(HasSubstr("without a partner")));
    EXPECT_EQ(window().results().session()->points.size(), 2U);
    scrollAndClick("undo trial");
    EXPECT_EQ(find<views::RunBar>().choices().strategies, before);
}

TEST_F(Findings, LeavesAnEditedCanvasAloneWhereTheNodeIsGoneAndCanBeStopped) {
    openPlanted();
    window().document().renameNode("h", "mine");
    const Workload edited = workload();
    settle();
    EXPECT_FALSE(find<QPushButton>("node h").isEnabled());
    find<QPushButton>("apply 1").click();
    EXPECT_EQ(workload(), edited);
    EXPECT_THAT(text("trial note"), AllOf(HasSubstr("without your later edits"), HasSubstr("no longer has h")));
    find<QPushButton>("stop trial").click();
    ASSERT_TRUE(waitForTheRun());
    EXPECT_EQ(message(), "");
    EXPECT_TRUE(find<QPushButton>("apply 1").isEnabled());
}

TEST_F(Findings, ExportsAndJoinsTheReport) {
    openPlanted();
    EXPECT_THAT(exported("findings", "f.csv"), HasSubstr(",host_call,h,0.6,"));
    EXPECT_THAT(exported("findings", "f.csv", {"scope=all", "calls=10"}), HasSubstr(",compile,"));
    EXPECT_THAT(exported("findings", "f.svg"), HasSubstr("A call on the host"));
    EXPECT_THAT(exported("report", "f.html"), AllOf(HasSubstr("A call on the host"), HasSubstr("work bounds it")));
}

TEST_F(Findings, ExplainsAnImportedTraceWithoutRemedies) {
    writeFileAtomically(pathTo("t.json").toStdString(), madeTrace());
    window().workspace().openSession(importTrace(window().results().database(), pathTo("t.json").toStdString()).id);
    EXPECT_THAT(texts("evidence"), Not(IsEmpty()));
    EXPECT_THAT(texts("remedy"), IsEmpty());
}

} // namespace
} // namespace opscope
