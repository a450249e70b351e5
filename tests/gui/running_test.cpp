#include "tests/gui/window_test.h"

#include "engine/edit/names.h"
#include "engine/edit/paths.h"
#include "engine/workload/workload_file.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_view.h"
#include "views/scaling/scaling_plots.h"

#include <QComboBox>
#include <QFile>
#include <QImage>
#include <QLabel>
#include <QProcess>
#include <QTreeWidget>

namespace opscope {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kSmall = R"({"format": 1, "name": "Small", "params": {"n": 1, "w": 4}, "outputs": ["y"],
    "sweep": {"n": [1, 64], "w": [4, 8]},
    "nodes": [{"id": "x", "op": "uniform", "shape": ["n", "w"]}, {"id": "y", "op": "tanh", "inputs": ["x"]}]})";

/// Its rounds take minutes together, so it is still going whenever a test looks.
constexpr const char* kEndless = R"({"format": 1, "params": {"us": 1000}, "outputs": ["y"],
    "sweep": {"us": [1000, 200001, 200002, 200003, 200004, 200005, 200006, 200007, 200008, 200009, 200010, 200011]},
    "nodes": [{"id": "x", "op": "uniform", "shape": [4]}, {"id": "y", "op": "sleep", "inputs": ["x"], "us": "us"}]})";

class Running : public WindowTest {
protected:
    views::ScalingPlots& plots() const { return find<views::ScalingPlots>(); }
    Session stored() const {
        const SessionReader reader(pathTo("sessions.db").toStdString());
        return reader.load(reader.sessions().at(0).id);
    }

    void switchOff(std::initializer_list<const char*> strategies) const {
        for (const char* name : strategies) {
            click(name);
        }
    }

    void runEagerly(const char* workloadText) {
        open(workloadText);
        switchOff({"retrace", "graph", "vectorized", "fused"});
        click("Run");
        ASSERT_TRUE(waitForTheRun());
    }

    void startEndlessRun() {
        open(kEndless);
        click("Run");
        ASSERT_TRUE(waitUntil([this] { return window().results().point() != nullptr; }));
    }

    std::size_t plottedOf(const Session& session) const {
        return static_cast<std::size_t>(std::ranges::count_if(
            session.points, [this](const Point& point) { return plots().positionOf(point.id).has_value(); }));
    }

    /// "node op device" for each row.
    std::vector<std::string> placementRows() const {
        clickTab("Placement");
        const auto& table = find<QTreeWidget>("placement");
        std::vector<std::string> rows;
        for (int index = 0; index < table.topLevelItemCount(); ++index) {
            const QTreeWidgetItem& row = *table.topLevelItem(index);
            rows.push_back(QStringList{row.text(0), row.text(1), row.text(4)}.join(' ').toStdString());
        }
        clickTab("Scaling");
        return rows;
    }

    /// The exit status and what was printed, from a process that has no display.
    static std::pair<int, std::string> runWindowProgram(const QStringList& arguments) {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
            environment.remove(variable);
        }
        QProcess process;
        process.setProcessEnvironment(environment);
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.start(programPath("opscope"), arguments);
        process.waitForFinished(-1);
        return {process.exitCode(), process.readAll().toStdString()};
    }
};

TEST_F(Running, AMapBuiltByHandIsPlottedStoredAndFoundAgain) {
    press(Qt::Key_N, Qt::ControlModifier);
    ASSERT_TRUE(workload().graph.nodes.empty());
    click("Sweep");
    type("4..1024 x16");
    addByTyping(at(canvas(), {60, 120}), "uniform");
    addByTyping(at(canvas(), {380, 70}), "map");
    drag(at(Outlet{"", "x"}), at(port("map1", 0)));
    drag(at(Outlet{"", "map1"}), at(output("", 0)));
    doubleClick(titleOf("map1/z"));
    type("row - mean(row)");
    switchOff({"retrace", "fused"});
    click("Run");
    ASSERT_TRUE(window().runs().isRunning()) << message();
    ASSERT_TRUE(waitForTheRun());
    EXPECT_EQ(message(), "");

    const Session session = stored();
    EXPECT_EQ(session.summary.status, SessionStatus::Finished);
    EXPECT_EQ(formulaOf(*findNode(session.workload, "map1/z")), "row - mean(row)");
    ASSERT_EQ(session.points.size(), 9U);
    EXPECT_EQ(plottedOf(session), 9U);

    // Points of two strategies may lie on one another, so any point of that size will do.
    const Point& largest = *std::ranges::max_element(session.points, {}, &Point::inputElements);
    click(at(plots(), plots().positionOf(largest.id).value_or(QPoint())));
    EXPECT_EQ(window().results().point()->inputElements, 1024 * 16);
    EXPECT_EQ(look("map1/z").device.toStdString(), "cpu");
    EXPECT_TRUE(look("map1/z").share.has_value());
    EXPECT_THAT(placementRows(), AllOf(Contains("map1/z mean cpu"), Contains("map1/z sub cpu")));

    Workload drawn = workload();
    drawn.folder = std::filesystem::current_path(); // A session keeps the folder that an unsaved workload ran in.
    restart();
    clickTab("Sessions");
    clickEntry("Sessions", "Untitled");
    EXPECT_EQ(formatWorkload(workload()), formatWorkload(drawn));
    EXPECT_EQ(plottedOf(session), 9U);
    EXPECT_THAT(placementRows(), Contains("map1/z mean cpu"));

    doubleClick(titleOf("map1/z"));
    type("row");
    press(Qt::Key_Return);
    EXPECT_EQ(look("map1/z").device.toStdString(), "") << "the figures are of another formula";
}

TEST_F(Running, StopKeepsThePointsSoFar) {
    startEndlessRun();
    EXPECT_TRUE(waitUntil([this] { return find<QLabel>("status").text().contains(" left · round "); }));
    click("Stop");
    ASSERT_TRUE(waitForTheRun());
    EXPECT_EQ(stored().summary.status, SessionStatus::Interrupted);
    EXPECT_GT(plottedOf(stored()), 0U);
    EXPECT_EQ(message(), "");
    EXPECT_TRUE(find<QWidget>("Run").isEnabled());
}

TEST_F(Running, ACrashedWorkerLeavesAMessageAndAWorkingWindow) {
    startEndlessRun();
    const std::size_t finished = window().results().session()->points.size();
    window().runs().findChild<QProcess*>()->kill();
    ASSERT_TRUE(waitForTheRun());
    EXPECT_THAT(message(), HasSubstr("crashed"));
    EXPECT_GE(stored().points.size(), finished);
    EXPECT_EQ(stored().summary.status, SessionStatus::Interrupted);
    EXPECT_GT(plottedOf(stored()), 0U);

    runEagerly(kSmall);
    EXPECT_EQ(stored().summary.status, SessionStatus::Finished);
}

TEST_F(Running, AMissingWorkerIsNamed) {
    restart(pathTo("opscope-cli"));
    click("Run");
    ASSERT_TRUE(waitUntil([this] { return !message().empty(); }));
    EXPECT_THAT(message(), HasSubstr(pathTo("opscope-cli").toStdString()));
    EXPECT_TRUE(find<QWidget>("Run").isEnabled());
}

TEST_F(Running, ANodeThatFailsInTheRunIsMarked) {
    runEagerly(R"({"format": 1, "name": "Past the end", "outputs": ["y"], "nodes": [
        {"id": "x", "op": "uniform", "shape": [4]},
        {"id": "y", "op": "expr", "text": "x[argmax(x) + 9]"}]})");
    EXPECT_THAT(look("y").problem.toStdString(), HasSubstr("index"));
    EXPECT_THAT(message(), HasSubstr("node 'y'"));

    restart();
    clickTab("Sessions");
    clickEntry("Sessions", "Past the end");
    EXPECT_THAT(look("y").problem.toStdString(), HasSubstr("index"));
}

TEST_F(Running, TheUserChoosesTheSliceOfATwoWaySweep) {
    runEagerly(kSmall);
    const Session session = stored();
    const auto plottedElements = [&] {
        std::vector<std::int64_t> elements;
        for (const Point& point : session.points) {
            if (plots().positionOf(point.id)) {
                elements.push_back(point.inputElements);
            }
        }
        return elements;
    };
    EXPECT_THAT(plottedElements(), testing::UnorderedElementsAre(4, 256));
    find<QComboBox>("fixed w").setFocus();
    press(Qt::Key_Down);
    EXPECT_THAT(plottedElements(), testing::UnorderedElementsAre(8, 512));
    find<QComboBox>("axis").setFocus();
    press(Qt::Key_Down);
    EXPECT_THAT(plottedElements(), testing::UnorderedElementsAre(4, 8));
}

TEST_F(Running, TheKeyExportsTheViewInFocus) {
    runEagerly(kSmall);
    const auto exported = [this](const char* name) {
        chooseFileInNextDialog(pathTo(name));
        press(Qt::Key_E, Qt::ControlModifier);
        activate(window());
        return readFile(pathTo(name).toStdString());
    };
    EXPECT_THAT(exported("canvas.csv"), HasSubstr("uniform(["));
    clickTab("Placement");
    const std::string table = exported("placement.csv");
    EXPECT_THAT(table, HasSubstr("total_ns"));
    click("name");
    EXPECT_EQ(exported("in-front.csv"), table) << "the inspector has nothing to export";
}

TEST_F(Running, PlotsAreExportedFromTheWindowAndWithoutADisplay) {
    runEagerly(kSmall);
    chooseFileInNextDialog(pathTo("button"));
    click("export");
    EXPECT_GT(QImage(pathTo("button.png")).width(), 1000);

    const QStringList session{"--db", pathTo("sessions.db"), "--session", "Small"};
    for (const char* name : {"out.png", "out.svg", "out.pdf"}) {
        const auto [status, printed] =
            runWindowProgram(session + QStringList{"--view", "scaling", "--export", pathTo(name)});
        ASSERT_EQ(status, 0) << printed;
    }
    EXPECT_EQ(QImage(pathTo("out.png")), QImage(pathTo("button.png")));
    EXPECT_THAT(readFile(pathTo("out.pdf").toStdString()), StartsWith("%PDF"));
    EXPECT_THAT(readFile(pathTo("out.svg").toStdString()),
                AllOf(HasSubstr(">Time per call<"), HasSubstr(">eager<"), HasSubstr("data resident")));

    ASSERT_EQ(runWindowProgram(session + QStringList{"--view", "canvas", "--export", pathTo("canvas.svg")}).first, 0);
    EXPECT_THAT(readFile(pathTo("canvas.svg").toStdString()), AllOf(HasSubstr(">tanh(x)<"), HasSubstr(">cpu<")));

    const std::vector<std::pair<QStringList, const char*>> mistakes{
        {session + QStringList{"--export", pathTo("bad.gif")}, ".png, .svg or .pdf"},
        {session + QStringList{"--export", pathTo("nowhere/bad.png")}, "nowhere"},
        {session + QStringList{"--view", "scale", "--export", pathTo("bad.png")}, "--view scaling"},
        {{"--db", pathTo("sessions.db"), "--session", "77", "--export", pathTo("bad.png")}, "77"},
        {{"--db", pathTo("absent.db"), "--session", "1", "--export", pathTo("bad.png")}, "absent.db"},
        {{"--export", pathTo("bad.png")}, "--session"},
        {{"--sesion", "1"}, "did you mean '--session'"},
        {{pathTo("absent.json")}, "absent.json"}};
    for (const auto& [arguments, hint] : mistakes) {
        EXPECT_THAT(runWindowProgram(arguments), testing::Pair(2, HasSubstr(hint)));
    }
    EXPECT_FALSE(QFile::exists(pathTo("bad.png")));
    EXPECT_FALSE(QFile::exists(pathTo("absent.db")));
}

} // namespace
} // namespace opscope
