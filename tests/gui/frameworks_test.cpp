#include "tests/gui/stored_sweep.h"

#include "engine/store/session_writer.h"
#include "engine/workload/params.h"
#include "engine/workload/workload_file.h"
#include "views/code/code_pane.h"
#include "views/scaling/scaling_plots.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QTextBlock>
#include <QTreeWidget>

namespace opscope {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kRows = R"({"format": 1, "name": "Rows", "params": {"n": 4}, "sweep": {"n": [4, 8]},
    "outputs": ["y"], "nodes": [{"id": "x", "op": "uniform", "shape": ["n", 3]},
    {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["t"],
     "nodes": [{"id": "t", "op": "tanh", "inputs": ["row"]}]}}]})";

/// It claims to have NumPy and TensorFlow, and fails whatever it is asked to run.
constexpr const char* kStandIn = R"(#!/bin/sh
case "$1" in
*probe*) echo 'opscope: {"python": "3.12.1", "numpy": "2.1.0", "tensorflow": "2.19.0"}' ;;
*) echo 'opscope: {"error": "ValueError: <b>no</b> rows"}'; exec cat >/dev/null ;;
esac
)";

class Frameworks : public StoredSweep {
protected:
    QPushButton& chip() const { return find<QPushButton>("frameworks"); }
    QAction& entry(const char* name) const { return *chip().menu()->findChild<QAction*>(name); }
    std::string textOf(const char* label) const { return find<QLabel>(label).text().toStdString(); }
    std::string code() const { return find<views::CodePane>().toPlainText().toStdString(); }
    bool waitForTheAnswer() const {
        return waitUntil([this] { return window().frameworks().isComplete(); });
    }

    void chooseFile(const char* action, const char* name, const char* text) const {
        chooseFileInNextDialog(writeProgram(name, text));
        entry(action).trigger();
        ASSERT_TRUE(waitForTheAnswer());
        settle();
        chip().menu()->close();
        activate(window());
    }

    /// "series: reason" for each point at n = 4.
    std::vector<std::string> outcomes() const {
        std::vector<std::string> all;
        for (const Point& point : window().results().session()->points) {
            if (point.params == Params{{"n", std::int64_t{4}}}) {
                all.push_back(point.strategy + ": " + point.reason);
            }
        }
        return all;
    }

    /// Points 1 to 3 are graph, tensorflow/map_fn and python/mine at n = 4. They take 100, 1,000 and 2,000 ns a row.
    void openStored() const {
        Session plan{
            .workload = parseWorkload(kRows),
            .settings = {{"frameworks", JsonList{std::string("tensorflow/map_fn")}},
                         {"functions", JsonList{std::string("python/mine")}}},
            .machine = {{"tensorflow_version", std::string("2.19.0")}, {"python_version", std::string("3.12.1")}}};
        for (const std::int64_t rows : {4, 8}) {
            for (const auto& [series, rowNs] :
                 {std::pair{"graph", 100.0}, {"tensorflow/map_fn", 1000.0}, {"python/mine", 2000.0}}) {
                const double ns = rowNs * static_cast<double>(rows);
                plan.points.push_back({.strategy = series,
                                       .device = "cpu",
                                       .data = "resident",
                                       .params = {{"n", rows}},
                                       .inputElements = rows * 3,
                                       .timeNs = Estimate{ns, ns, ns},
                                       .overheadReason = "unseen"});
            }
        }
        plan.points.front().probeNs = 1;
        SessionWriter writer(pathTo("sessions.db").toStdString(), plan);
        const std::vector<OpRecord> own{{"y/t", "tanh", "kernel", "cpu", "cpu", "", 4, 300}};
        const std::vector<OpRecord> theirs{{"", "Tanh", "kernel", "cpu", "cpu", "in a graph"}};
        writer.commit(0, plan.points[0], own);
        writer.commit(1, plan.points[1], theirs, {}, {},
                      {.code = {{"script", "tensorflow/map_fn", "Then.", CodeLanguage::Python, "import as_it_ran\n"}}});
        for (std::size_t index = 2; index < plan.points.size(); ++index) {
            writer.commit(index, plan.points[index]);
        }
        writer.finish();
        window().workspace().openSession(writer.id());
    }
};

TEST_F(Frameworks, TheChooserShowsWhatThePythonHasAndKeepsOnlyThePython) {
    chooseFile("choose python", "py&thon", kStandIn);
    EXPECT_EQ(entry("numpy").text(), "NumPy 2.1.0");
    EXPECT_FALSE(entry("install numpy").isVisible());
    EXPECT_FALSE(entry("jax").isEnabled());
    entry("install jax").trigger();
    EXPECT_EQ(QApplication::clipboard()->text(), "'" + pathTo("py&thon") + "' -m pip install jax");
    entry("numpy").trigger();
    chooseFile("choose function", "mine.py", "");
    EXPECT_EQ(chip().text(), "NumPy +1");

    restart();
    ASSERT_TRUE(waitForTheAnswer());
    EXPECT_EQ(window().frameworks().python(), pathTo("py&thon"));
    EXPECT_EQ(chip().text(), "Frameworks");
    openStored();
    EXPECT_EQ(entry("tensorflow").text(), "TensorFlow 2.19.0: only map_fn");
    EXPECT_EQ(chip().text(), "TensorFlow");
    EXPECT_EQ(window().frameworks().ownFunction(), "");
    entry("active python").trigger();
    restart();
    EXPECT_EQ(window().frameworks().python(), "");
}

TEST_F(Frameworks, AProgramThatIsNoPythonIsNamed) {
    chooseFile("choose python", "other", "#!/bin/sh\n");
    EXPECT_THAT(window().frameworks().status().toStdString(), HasSubstr("does not answer as Python"));
    EXPECT_FALSE(entry("numpy").isEnabled());
}

TEST_F(Frameworks, RunsGetThePythonAndTheFunctionAndShowTheError) {
    open(kRows);
    chooseFile("choose python", "python", kStandIn);
    chooseFile("choose function", "mine.py", "");
    entry("numpy").trigger();
    for (const char* strategy : {"retrace", "graph", "vectorized", "fused"}) {
        click(strategy);
    }
    click("Run");
    ASSERT_TRUE(waitForTheRun());
    const auto failed = [](const std::string& series) { return AllOf(HasSubstr(series), HasSubstr("<b>no</b> rows")); };
    const auto all =
        ElementsAre("eager: ", failed("numpy/for_loop"), failed("numpy/vectorized"), failed("python/mine"));
    EXPECT_THAT(outcomes(), all);
    window().results().selectPoint(PointId{2});
    clickTab("Code");
    EXPECT_THAT(textOf("empty"), HasSubstr("ValueError: <b>no</b> rows"));

    window().runs().rerun({SessionId{1}});
    ASSERT_TRUE(waitForTheRun());
    EXPECT_THAT(outcomes(), all);
    entry("own function").trigger();
    window().runs().rerun({SessionId{1}});
    ASSERT_TRUE(waitForTheRun());
    EXPECT_THAT(outcomes(), Contains(AllOf(HasSubstr("python/mine"), HasSubstr("does not keep the file"))));
}

TEST_F(Frameworks, TheCodeViewWritesScriptsWithoutARun) {
    open(kRows);
    clickTab("Code");
    chooseEntry("source", "tensorflow");
    EXPECT_THAT(code(), AllOf(HasSubstr("tf.map_fn("), HasSubstr("n = 4")));
    chooseEntry("way", "vectorized_map");
    window().document().apply("Set", [](Workload& edited) { setKey(edited.params, "n", std::int64_t{9}); });
    EXPECT_THAT(code(), AllOf(HasSubstr("tf.vectorized_map("), HasSubstr("n = 9")));
    click("copy code");
    EXPECT_EQ(QApplication::clipboard()->text().toStdString(), code() + "\n");
    chooseFileInNextDialog(pathTo("rows"));
    click("save script");
    EXPECT_EQ(readFile(pathTo("rows.py").toStdString()), code() + "\n");
    activate(window());
    chooseEntry("source", "pipefunc");
    chooseEntry("way", "run");
    EXPECT_THAT(textOf("empty"), HasSubstr("pipefunc/run cannot express"));

    answerNextPrompt(QMessageBox::Discard);
    openStored();
    window().results().selectPoint(PointId{2});
    EXPECT_EQ(code(), "import as_it_ran");
    EXPECT_FALSE(find<views::CodePane>().document()->firstBlock().layout()->formats().isEmpty());
}

TEST_F(Frameworks, TheirSeriesArePlottedPerIterationAndWithoutOverhead) {
    openStored();
    clickTab("Scaling");
    EXPECT_EQ(find<QComboBox>("left").currentText(), "Time per iteration");
    EXPECT_THAT(exported("scaling", "a.svg", {"right=excess"}),
                AllOf(HasSubstr("Excess over graph"), HasSubstr("TensorFlow 2.19.0, Python 3.12.1"),
                      HasSubstr(">python/mine<")));
    EXPECT_THAT(exported("scaling", "b.svg", {"toggle=tensorflow"}), Not(HasSubstr("tensorflow/map_fn")));
    EXPECT_THAT(exported("scaling", "c.csv"), HasSubstr(",graph,2.19.0,8,1000,1000,1000"));
    EXPECT_THAT(exported("breakdown", "d.csv"), AllOf(HasSubstr("in_python"), HasSubstr("excess over graph is 3.6")));
}

TEST_F(Frameworks, ViewsOfATraceSayWhatPythonHas) {
    openStored();
    window().results().selectPoint(PointId{2});
    for (const char* tab : {"Timeline", "Pipeline"}) {
        clickTab(tab);
        EXPECT_THAT(textOf("empty"), HasSubstr("tensorflow/map_fn ran in Python"));
    }
    clickTab("Placement");
    EXPECT_EQ(find<QTreeWidget>("framework placement").topLevelItem(0)->text(0), "Tanh");
    EXPECT_EQ(find<QTreeWidget>("own placement").topLevelItem(0)->text(3), "y/t");
    EXPECT_THAT(exported("placement", "a.csv", {"point=2"}),
                AllOf(HasSubstr("tensorflow/map_fn,,Tanh,cpu,cpu"), HasSubstr("graph,y/t,tanh")));
    window().results().selectPoint(PointId{3});
    EXPECT_THAT(textOf("empty"), HasSubstr("python/mine ran in Python"));
    window().results().selectPoint(PointId{1});
    EXPECT_EQ(find<QTreeWidget>("placement").topLevelItemCount(), 1);
}

} // namespace
} // namespace opscope
