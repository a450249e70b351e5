#include "app/window/dock.h"
#include "app/window/editor_tabs.h"
#include "app/window/main_window.h"
#include "app/window/presentation.h"
#include "app/window/welcome.h"
#include "engine/errors.h"
#include "engine/store/recorded_sessions.h"
#include "engine/workload/examples.h"
#include "engine/workload/workload_file.h"
#include "tests/gui/private_desktop.h"
#include "views/bars/host_dialog.h"
#include "views/canvas/canvas_view.h"
#include "views/presenting/stage.h"
#include "views/replay/replay.h"
#include "views/results/result_view.h"
#include "views/results/view_table.h"
#include "views/theme/theme.h"

#include <QApplication>
#include <QDir>
#include <QLabel>
#include <QPushButton>
#include <QTest>

#include <algorithm>
#include <functional>
#include <iostream>

namespace opscope {
namespace {

constexpr QSize kWindowSize(1500, 940);
/// Of the window round a maximized panel.
constexpr QSize kPanelWindowSize(1100, 560);
constexpr int kPatienceMs = 20 * 60'000;
constexpr int kSettleMs = 400;

/// Works a window as a user would, and saves what it shows.
class Studio {
public:
    explicit Studio(const QString& folder)
        : m_folder(folder), m_window(m_scratch.path() / "sessions.db", qApp->applicationDirPath() + "/opscope-cli") {
        m_window.show();
        waitUntil([this] { return m_window.place().devices().isComplete(); });
    }

    MainWindow& window() { return m_window; }

    /// `chips` are those of the run bar to switch over first.
    void run(std::string_view example, const QStringList& chips = {}) {
        std::cerr << "measuring " << example << '\n';
        const auto found = std::ranges::find(builtInExamples(), example, &Example::key);
        m_window.workspace().openExample(static_cast<int>(found - builtInExamples().begin()));
        toggle(chips);
        runAgain();
    }

    void toggle(const QStringList& chips) {
        for (const QString& chip : chips) {
            find<QPushButton>(chip).click();
        }
    }

    void openText(const std::string& text) { m_window.workspace().adopt(parseWorkload(text), {}); }

    void runAgain() {
        m_window.run();
        waitUntil([this] { return !m_window.runs().isRunning(); });
        if (const auto& message = find<QLabel>("message"); message.isVisible()) {
            throw RunError(message.text().toStdString());
        }
    }

    void selectPoint(std::string_view strategy, const std::string& param, std::int64_t value) {
        // The last such point is on the accelerator, if one took part.
        const Point* point = nullptr;
        for (const Point& each : m_window.results().session()->points) {
            if (each.strategy == strategy && *findKey(each.params, param) == JsonValue(value)) {
                point = &each;
            }
        }
        if (point == nullptr) {
            throw RunError("the example no longer has the point that a picture shows");
        }
        m_window.results().selectPoint(point->id);
    }

    void choose(const QString& view, const QString& list, const QString& entry) {
        find<QDockWidget>(view + " dock").findChild<views::ResultView*>()->choose(list, entry);
    }

    void measureLive(const QString& param) {
        QTest::keyClick(&find<QWidget>("slider " + param), Qt::Key_PageUp);
        waitUntil([this] {
            const QString time = find<QLabel>("live time").text();
            return !time.startsWith("measuring") && !time.endsWith("so far");
        });
    }

    /// `front` names the dock to show on the right.
    void shootWindow(const QString& name, const QString& front) {
        m_window.resize(kWindowSize);
        m_window.panels().reset();
        find<QDockWidget>(front + " dock").raise();
        m_window.panels().reveal(nullptr);
        QTest::qWait(kSettleMs);
        m_window.canvas().fit();
        save(m_window, name);
    }

    /// Labels the session on show.
    void label(const QString& name, const QString& tags, const QString& notes = {}) {
        const SessionId id = m_window.results().session()->summary.id;
        m_window.sessions().rename(id, name);
        m_window.sessions().retag({id}, {}, tags);
        m_window.sessions().setNotes(id, notes);
    }

    void shootSessions(SessionId shown) {
        auto* library = static_cast<QTabWidget*>(static_cast<Dock&>(find<QDockWidget>("library dock")).content());
        library->setCurrentIndex(library->count() - 1);
        m_window.workspace().openSession(shown);
        shootWindow("sessions", "inspector");
        library->setCurrentIndex(0);
    }

    /// The middle of the window is named "canvas".
    void shootPanel(const QString& name, QSize windowSize = kPanelWindowSize, const QString& file = {}) {
        auto* dock = name == "canvas" ? nullptr : static_cast<Dock*>(&find<QDockWidget>(name + " dock"));
        m_window.panels().reveal(dock);
        m_window.panels().setMaximized(true);
        m_window.resize(windowSize);
        QTest::qWait(kSettleMs);
        m_window.canvas().fit();
        save(dock != nullptr ? *dock : *m_window.centralWidget(), file.isEmpty() ? name : file);
        m_window.resize(kWindowSize);
        m_window.panels().setMaximized(false);
    }

    void shootWelcome() {
        m_window.resize(1366, 768);
        m_window.welcome().show();
        save(m_window, "welcome");
    }

    void shootHostDialog() {
        views::HostDialog dialog({"cluster", "srun --gres=gpu:1 --time=30"}, &m_window);
        dialog.show();
        save(dialog, "host");
    }

    void shootRecorded(std::string_view key, const QString& name) {
        m_window.workspace().openSession(importRecordedSession(key, m_window.results().database()));
        shootPanel("scaling", {1100, 600}, name);
    }

    /// With the first remedy tried, which is then taken back.
    void shootFindings() {
        m_window.resize(kWindowSize);
        m_window.panels().reset();
        QTest::qWait(kSettleMs);
        find<QPushButton>("apply 1").click();
        waitUntil([this] { return !m_window.runs().isRunning(); });
        shootPanel("findings", {760, 560});
        find<QPushButton>("undo trial").click();
        find<QPushButton>("close trial").click();
    }

    /// At the replay's first upload.
    void shootPresentation() {
        Presentation& presentation = m_window.presentation();
        presentation.enter();
        presentation.stage()->showNormal();
        presentation.stage()->resize(1366, 768);
        views::Replay& replay = presentation.replay();
        replay.setOn(true);
        const ReplayScript& script = replay.script();
        const auto upload = std::ranges::find(script.steps, "upload",
                                              [&](const ReplayStep& step) { return script.ops[step.op].op.op; });
        replay.goTo(static_cast<std::size_t>(upload - script.steps.begin()));
        QTest::qWait(kSettleMs);
        save(*presentation.stage(), "presenting");
        replay.setOn(false);
        presentation.leave();
    }

    /// So that a new view cannot be left out.
    void shootOtherViews() {
        for (const views::ViewEntry& view : views::resultViews()) {
            if (!m_saved.contains(view.name)) {
                shootPanel(view.name);
            }
        }
    }

private:
    template <class Widget>
    Widget& find(const QString& name) const {
        auto* widget = m_window.findChild<Widget*>(name);
        if (widget == nullptr) {
            throw RunError("the window has no '" + name.toStdString() + "'");
        }
        return *widget;
    }

    /// It sleeps between looks, to leave the processor to the run.
    static void waitUntil(const std::function<bool()>& condition) {
        for (const QDeadlineTimer end(kPatienceMs); !condition(); QTest::qWait(100)) {
            if (end.hasExpired()) {
                throw RunError("the window never came to the state that a picture shows");
            }
        }
    }

    void save(QWidget& widget, const QString& name) {
        QTest::qWait(kSettleMs);
        const QString path = m_folder.filePath(name + ".png");
        if (!widget.grab().save(path)) {
            throw RunError("cannot write '" + path.toStdString() + "'");
        }
        m_saved += name;
        std::cout << path.toStdString() << '\n';
    }

    QDir m_folder;
    TemporaryFolder m_scratch;
    MainWindow m_window;
    QStringList m_saved;
};

std::string comparedWorkload(bool isEdited) {
    return std::string(R"json({"format": 1, "name": "Activation", "params": {"n": 4096}, "outputs": ["total"],
        "sweep": {"n": [16, 256, 4096, 65536]}, "nodes": [{"id": "x", "op": "uniform", "shape": ["n"]},
        {"id": "scaled", "op": "expr", "text": "x * 2.0 - 1.0"}, {"id": "total", "op": "sum", "inputs": ["active"]},
        {"id": "active", "op": "expr", "text": ")json") +
           (isEdited ? "scaled / (1.0 + exp(-scaled))" : "abs(scaled) * scaled") + R"("}]})";
}

/// What the guide has its reader draw.
constexpr const char* kDrawnWorkload =
    R"json({"format": 1, "name": "Untitled", "params": {"n": 256}, "outputs": ["map1"],
    "sweep": {"n": [1, 4, 16, 64, 256, 1024, 4096]}, "nodes": [{"id": "x", "op": "uniform", "shape": ["n", 16]},
    {"id": "map1", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["expr1"],
        "nodes": [{"id": "expr1", "op": "expr", "text": "row * 2 + 1"}]}}]})json";

/// Some runs of a workload, and some more after an edit that gives it more to do.
void shootComparison(Studio& studio) {
    constexpr int kRunsOfEach = 3;
    studio.openText(comparedWorkload(false));
    studio.toggle({"retrace", "vectorized"});
    for (int run = 0; run < 2 * kRunsOfEach; ++run) {
        if (run == kRunsOfEach) {
            studio.openText(comparedWorkload(true));
        }
        studio.runAgain();
    }
    studio.selectPoint("graph", "n", 4096);
    studio.shootPanel("history", {1100, 400});
    const std::vector<SessionSummary> sessions = studio.window().results().reader().sessions();
    studio.window().results().compared().compare({sessions.at(kRunsOfEach).id, sessions.front().id});
    studio.shootPanel("compare", {1400, 760});
}

void shootAll(Studio& studio) {
    MainWindow& window = studio.window();
    studio.shootWelcome();
    studio.shootHostDialog();
    studio.openText(kDrawnWorkload);
    studio.shootPanel("canvas", {1100, 400}, "drawing");
    studio.run("normalize-width");
    studio.shootWindow("window", "inspector");
    studio.shootPanel("scaling");
    studio.shootPanel("breakdown");
    studio.selectPoint("fused", "width", 256);
    studio.choose("code", "listing", "kernel0");
    studio.shootPanel("code");
    const SessionId first = window.results().session()->summary.id;
    studio.label("All strategies", "baseline, cpu", "The example as it comes, to compare later changes with.");

    studio.run("flat-map-or-interleave", {"eager", "retrace", "vectorized", "fused"});
    studio.shootPanel("pipeline");
    studio.label("Reading in parallel", "pipelines");

    studio.run("host-work-in-a-map", {"opencl:0", "vectorized"});
    studio.selectPoint("graph", "n", 4);
    studio.shootPanel("canvas", {1400, 460});
    studio.shootPanel("timeline", {1100, 370});
    studio.shootPanel("placement", {1100, 620});
    studio.shootPresentation();
    studio.shootFindings();

    views::applyScheme(views::Scheme::Dark);
    window.editors().reveal(1);
    studio.measureLive("n");
    studio.shootWindow("window-dark", "parameters");

    views::applyScheme(views::Scheme::Light);
    window.editors().reveal(0);
    studio.shootSessions(first);
    shootComparison(studio);
    studio.shootOtherViews();
    studio.shootRecorded("tensorflow-normalize", "tensorflow");
}

} // namespace
} // namespace opscope

/// Runs examples in a window without a display, and writes the pictures of the README and the guide.
int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "Usage: opscope-screenshots FOLDER\n";
        return 2;
    }
    try {
        const opscope::PrivateDesktop desktop;
        qputenv("QT_SCALE_FACTOR", "1");
        const QString folder = QString::fromLocal8Bit(argv[1]);
        const QApplication application(argc, argv);
        opscope::views::applyTheme();
        opscope::Studio studio(folder);
        opscope::shootAll(studio);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "opscope-screenshots: " << error.what() << '\n';
        return 1;
    }
}
