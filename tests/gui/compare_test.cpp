#include "tests/gui/stored_sweep.h"

#include "app/window/session_menu.h"
#include "engine/store/session_writer.h"
#include "engine/workload/params.h"
#include "engine/workload/workload_file.h"
#include "views/canvas/canvas_items.h"
#include "views/compare/compare_plots.h"
#include "views/history/history_plot.h"
#include "views/results/data_table.h"

#include <QImage>
#include <QLabel>
#include <QProcess>
#include <QPushButton>

namespace opscope {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* kPlain = R"({"format": 1, "name": "Known", "params": {"n": 16, "w": 4}, "outputs": ["y"],
    "sweep": {"n": [16, 256], "w": [4, 8]},
    "nodes": [{"id": "x", "op": "uniform", "shape": ["n", "w"]}, {"id": "y", "op": "expr", "text": "x * x"}]})";
constexpr const char* kEdited = R"({"format": 1, "name": "Known", "params": {"n": 16, "w": 4}, "outputs": ["z"],
    "sweep": {"n": [16, 256, 4096], "w": [4]},
    "nodes": [{"id": "x", "op": "uniform", "shape": ["n", "w"]}, {"id": "y", "op": "expr", "text": "x * x"},
              {"id": "z", "op": "tanh", "inputs": ["y"]}]})";

/// A session in which `graph` takes 10 ns an element and `fused` 5 ns.
struct MadeUp {
    std::string name = "plain";
    const char* workload = kPlain;
    /// What z adds to `graph` at n = 256, as a share of the rest.
    double added = 0;
    /// Of the rounds, round the median.
    double spread = 0.002;
    SessionOrigin origin = SessionOrigin::Measured;
    std::string kernel = "mul";
};

void commitPoint(SessionWriter& writer, std::size_t index, Point point, const MadeUp& session) {
    const std::int64_t n = *point.params[0].second.as<std::int64_t>();
    const auto elements = static_cast<double>(n * *point.params[1].second.as<std::int64_t>());
    const double ownNs = elements * (point.strategy == "graph" ? 10 : 5);
    const double addedNs = point.strategy == "graph" && n == 256 ? ownNs * session.added : 0;
    const double ns = ownNs + addedNs;
    point.timeNs = {ns, ns * 0.99, ns * 1.01};
    std::vector<OpRecord> ops{{"y", session.kernel, "kernel", "cpu", "cpu", "", 1, ownNs}};
    if (addedNs > 0) {
        ops.push_back({"z", "tanh", "kernel", "cpu", "cpu", "", 1, addedNs});
    }
    std::vector<SampleSeries> samples;
    for (int round = 0; round < 9 && session.origin == SessionOrigin::Measured; ++round) {
        samples.push_back({round, 70 + round, "call", 8, {ns * (1 + (session.spread * ((round % 3) - 1)))}});
    }
    writer.commit(index, point, ops, samples);
}

class SeveralSessions : public StoredSweep {
protected:
    SessionId store(const MadeUp& session) const {
        Session plan{.summary = {.name = session.name, .origin = session.origin},
                     .workload = parseWorkload(session.workload)};
        for (const Params& params : expandSweep(plan.workload)) {
            for (const char* strategy : {"graph", "fused"}) {
                plan.points.push_back({.strategy = strategy, .device = "cpu", .data = "resident", .params = params});
            }
        }
        plan.points.resize(session.origin == SessionOrigin::Trace ? 1 : plan.points.size());
        SessionWriter writer(pathTo("sessions.db").toStdString(), plan);
        for (std::size_t index = 0; index < plan.points.size(); ++index) {
            commitPoint(writer, index, plan.points[index], session);
        }
        writer.finish();
        return writer.id();
    }

    void openIn(const char* tab, SessionId session) const {
        window().workspace().openSession(session);
        clickTab(tab);
    }

    /// A plain session, and one with a new node that makes `graph` half as slow again at n = 256.
    void openEdit() const {
        store({});
        openIn("Compare", store({.name = "<b>edited</b>", .workload = kEdited, .added = 0.5}));
    }

    std::string textOf(const char* label) const { return find<QLabel>(label).text().toStdString(); }
    views::ComparePlots& plots() const { return find<views::ComparePlots>(); }

    /// Its cells in sight, between bars.
    std::string rowOf(const char* name, int row) const {
        const auto& table = find<views::DataTable>(name);
        QStringList cells;
        for (int column = 0; column < table.columnCount(); ++column) {
            if (!table.isColumnHidden(column)) {
                cells += table.topLevelItem(row)->text(column);
            }
        }
        return cells.join('|').toStdString();
    }

    void clickRow(const char* name, int row) const {
        const auto& table = find<views::DataTable>(name);
        click(at(*table.viewport(), {30, table.visualItemRect(table.topLevelItem(row)).center().y()}));
    }

    /// What the program writes to the file, or else its message.
    std::string exportOf(const char* file, const QStringList& flags) const {
        QProcess process;
        process.start(programPath("opscope"),
                      QStringList{"--db", pathTo("sessions.db"), "--export", pathTo(file)} + flags);
        process.waitForFinished(-1);
        return process.exitCode() == 0 ? readFile(pathTo(file).toStdString())
                                       : process.readAllStandardError().toStdString();
    }
};

using CompareTab = SeveralSessions;
using HistoryTab = SeveralSessions;

TEST_F(CompareTab, SaysWhatToDoWhenItIsEmpty) {
    clickTab("Compare");
    EXPECT_THAT(textOf("empty"), HasSubstr("Press Run"));
    openIn("Compare", store({}));
    EXPECT_THAT(textOf("empty"), HasSubstr("no other session"));
}

TEST_F(CompareTab, StartsWithTheSessionBeforeAtTheLargestChange) {
    openEdit();
    EXPECT_THAT(textOf("tally"), AllOf(StartsWith("1 slower, 3 same; 6 without a partner"), HasSubstr("workload")));
    EXPECT_THAT(plots().plot().sessions, ElementsAre("#1 plain", "#2 <b>edited</b>"));
    EXPECT_THAT(plots().accessibleDescription().toStdString(), AllOf(HasSubstr("n=256"), HasSubstr("1.50×")));

    clickTab("Points");
    EXPECT_THAT(rowOf("pairs", 2), AllOf(HasSubstr("|10.2 µs|15.4 µs|1.50×|"), HasSubstr("▲ slower")));
    EXPECT_THAT(rowOf("pairs", 9), HasSubstr("no partner|#2: the other session has no such point"));
    clickTab("What differs");
    EXPECT_THAT(rowOf("differences", 0), StartsWith("workload|"));
}

TEST_F(CompareTab, ShowsTheDifferenceOpByOpAndOnTheCanvas) {
    openEdit();
    clickTab("Op by op");
    EXPECT_EQ(rowOf("op changes", 0), "z|tanh|kernel|0 → 1|new|5.12 µs|+5.12 µs");
    clickRow("op changes", 0);
    EXPECT_THAT(window().document().selection(), ElementsAre("z"));
    EXPECT_EQ(look("z").footer.toStdString(), "+5.12 µs · new node");
    EXPECT_EQ(look("y").footer.toStdString(), "0 ns · from 10.2 µs");
    EXPECT_NE(look("z").footerColour, look("y").footerColour);

    click("swap");
    EXPECT_EQ(look("z").footer.toStdString(), "−5.12 µs · removed");
    clickTab("Scaling");
    EXPECT_THAT(look("y").footer.toStdString(), HasSubstr("kernel"));
}

TEST_F(CompareTab, SharesTheSelectedPoint) {
    openEdit();
    click(at(plots(), plots().positionOf({0, 0})->toPoint()));
    EXPECT_EQ(selected(), idOf("graph", 16));
    press(Qt::Key_Right);
    press(Qt::Key_Down);
    EXPECT_EQ(selected(), idOf("fused", 256));
    clickTab("Points");
    clickRow("pairs", 1);
    EXPECT_EQ(selected(), idOf("fused", 16));
    window().results().selectPoint(idOf("graph", 256));
    clickTab("Op by op");
    EXPECT_THAT(textOf("outcome"), HasSubstr("slower"));
}

TEST_F(CompareTab, TheMinimumEffectDecidesTheVerdict) {
    store({});
    openIn("Compare", store({.added = 0.06}));
    EXPECT_THAT(textOf("tally"), StartsWith("8 same"));
    chooseEntry("effect", "3");
    EXPECT_THAT(textOf("tally"), StartsWith("2 slower, 6 same"));
    EXPECT_DOUBLE_EQ(plots().plot().sameHigh, 1.03);
}

TEST_F(CompareTab, PairsSeriesByHand) {
    const SessionId first = store({});
    const SessionId second = store({});
    window().results().compared().compare({first});
    EXPECT_EQ(window().results().session()->summary.id, first);
    EXPECT_THAT(textOf("tally"), StartsWith("4 faster"));
    click("swap");
    EXPECT_THAT(textOf("tally"), StartsWith("4 slower"));

    window().results().compared().compare({first, second});
    EXPECT_THAT(textOf("tally"), StartsWith("8 same"));
    chooseEntry("before-series", "graph");
    EXPECT_THAT(textOf("tally"), StartsWith("4 same"));
    chooseEntry("after-series", "fused");
    EXPECT_THAT(textOf("tally"), StartsWith("4 faster"));
}

TEST_F(CompareTab, OverlaysSeveralSessionsAndSlicesASweep) {
    store({.added = 1});
    store({});
    openIn("Compare", store({}));
    chooseEntry("more", "1");
    EXPECT_THAT(textOf("tally"), StartsWith("#3: 8 same · #1: 2 slower, 6 same"));
    EXPECT_EQ(plots().plot().times.size(), 6);
    chooseEntry("slice", "w=8");
    EXPECT_EQ(plots().plot().slice, "w=8");
    chooseEntry("axis", "w");
    EXPECT_EQ(plots().plot().slice, "n=256");

    press(Qt::Key_M, Qt::ControlModifier);
    EXPECT_THAT(rowOf("pairs", 0), StartsWith("#3|graph"));
    EXPECT_THAT(rowOf("op changes", 0), StartsWith("z|tanh"));
    EXPECT_EQ(window().size(), QSize(1366, 768));
}

TEST_F(CompareTab, FollowsTheSessionBrowser) {
    const std::vector sessions{store({}), store({.added = 1}), store({})};
    emit window().sessionMenu().compareWanted({sessions[0], sessions[1]});
    EXPECT_THAT(textOf("tally"), StartsWith("2 slower"));
    window().workspace().openSession(sessions[2]);
    EXPECT_THAT(textOf("tally"), StartsWith("2 faster"));
    window().sessions().remove({sessions[1]});
    EXPECT_THAT(textOf("tally"), StartsWith("8 same"));
}

TEST_F(CompareTab, TwoTracesOpenOpByOp) {
    const std::string kernel = "void at::native::" + std::string(3000, 'k');
    store({.origin = SessionOrigin::Trace});
    openIn("Compare", store({.origin = SessionOrigin::Trace, .kernel = kernel}));
    EXPECT_THAT(textOf("outcome"), HasSubstr("1.00×: inconclusive"));
    EXPECT_THAT(rowOf("op changes", 0) + rowOf("op changes", 1), AllOf(HasSubstr("kkk…|"), HasSubstr("|gone|")));
    EXPECT_FALSE(window().findChild<QPushButton*>("rerun")->isVisible());
    EXPECT_EQ(window().size(), QSize(1366, 768));
}

TEST_F(CompareTab, AsksToRunTheInconclusivePointsAgain) {
    store({.spread = 0.5});
    openIn("Compare", store({.spread = 0.5}));
    chooseEntry("before-series", "graph");
    EXPECT_THAT(textOf("tally"), StartsWith("4 inconclusive"));
    views::ComparedSessions& compared = window().results().compared();
    compared.disconnect(&window().runs());
    QStringList asked;
    QObject::connect(&compared, &views::ComparedSessions::rerunWanted,
                     [&](const std::vector<SessionId>& /*sessions*/, const QStringList& flags) { asked = flags; });
    click("rerun");
    EXPECT_EQ(asked.join(' ').toStdString(), "--min-effect=15 --old-series=graph --new-series=graph --inconclusive");
}

TEST_F(CompareTab, ShowsTheNewSessionsAfterRunningBothAgain) {
    open(R"({"format": 1, "name": "Tiny", "outputs": ["y"],
        "nodes": [{"id": "x", "op": "uniform", "shape": [8]}, {"id": "y", "op": "tanh", "inputs": ["x"]}]})");
    for (const char* strategy : {"eager", "retrace", "vectorized", "fused"}) {
        click(strategy);
    }
    for (int run = 0; run < 2; ++run) {
        press(Qt::Key_R, Qt::ControlModifier);
        ASSERT_TRUE(waitForTheRun());
    }
    clickTab("Compare");
    click("rerun");
    ASSERT_TRUE(waitForTheRun());
    EXPECT_EQ(message(), "");
    EXPECT_THAT(window().results().compared().sessions(), ElementsAre(SessionId{3}, SessionId{4}));
    EXPECT_THAT(textOf("tally"), HasSubstr("interleaved"));
}

TEST_F(CompareTab, IsExported) {
    openEdit();
    chooseFileInNextDialog(pathTo("button"));
    click("export");
    EXPECT_GT(QImage(pathTo("button.png")).height(), 1000);

    const QStringList both{"--session", "2", "--against", "plain"};
    EXPECT_THAT(exportOf("a.svg", both),
                AllOf(HasSubstr("&lt;b&gt;edited"), Not(HasSubstr("<b>")), HasSubstr("+5.12")));
    EXPECT_THAT(exportOf("b.csv", both), AllOf(HasSubstr(",10240,15360,1.5,"), HasSubstr("no such point")));
    EXPECT_THAT(exportOf("c.csv", both + QStringList{"--choose", "show=ops"}),
                HasSubstr("z,tanh,kernel,0,1,0,5120,5120"));
    EXPECT_THAT(exportOf("d.svg", both + QStringList{"--view", "canvas"}), HasSubstr("new node"));
    EXPECT_THAT(exportOf("e.png", both + QStringList{"--view", "code"}), HasSubstr("--against goes with"));
    EXPECT_THAT(exportOf("f.png", {"--session", "2", "--against", "nothing"}), HasSubstr("nothing"));
}

TEST_F(HistoryTab, FollowsAPointAndOpensOrComparesItsSessions) {
    store({});
    store({.workload = kEdited, .added = 0.5});
    openIn("History", store({.workload = kEdited, .added = 0.5}));
    window().results().selectPoint(idOf("graph", 256));
    const auto& plot = find<views::HistoryPlot>();
    ASSERT_EQ(plot.history().size(), 3);
    EXPECT_THAT(plot.toolTipAt(plot.positionOf(1)).toStdString(),
                AllOf(StartsWith("#2 plain"), HasSubstr("1.50× the one before"), HasSubstr("changed: workload")));

    doubleClick(at(plot, plot.positionOf(1).toPoint()));
    EXPECT_EQ(window().results().session()->summary.id, SessionId{2});
    EXPECT_EQ(selected(), idOf("graph", 256));

    find<views::HistoryPlot>().setFocus();
    press(Qt::Key_Left);
    EXPECT_THAT(textOf("details"), StartsWith("#1 plain"));
    click("compare marked");
    EXPECT_THAT(plots().plot().sessions, ElementsAre("#1 plain", "#2 plain"));
}

TEST_F(HistoryTab, IsExported) {
    store({.name = "=1+1"});
    store({.workload = kEdited});
    const QStringList history{"--session", "2", "--view", "history"};
    EXPECT_THAT(exportOf("a.csv", history), AllOf(HasSubstr("1,'=1+1,"), HasSubstr(",640,"), HasSubstr("workload")));
    EXPECT_THAT(exportOf("b.svg", history + QStringList{"--choose", "spacing=date"}), HasSubstr("in 2 sessions"));
}

} // namespace
} // namespace opscope
