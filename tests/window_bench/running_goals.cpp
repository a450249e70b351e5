#include "app/window/main_window.h"
#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/workload/workload_file.h"
#include "tests/window_bench/window_goals.h"
#include "views/results/view_table.h"

#include <QApplication>
#include <QDockWidget>
#include <QElapsedTimer>
#include <QEventLoop>
#include <QProcess>
#include <QTest>
#include <QTimer>

#include <algorithm>
#include <functional>

namespace opscope {
namespace {

constexpr double kLongestStallNs = 100e6;
constexpr double kLongestStopNs = 200e6;
constexpr int kPatienceMs = 120'000;
constexpr int kWatchMsPerView = 4'000;

/// 200 points, so that the views have much to draw.
constexpr const char* kWideSweep = R"json({"format": 1, "params": {"n": 1024, "width": 16}, "outputs": ["y"],
    "sweep": {"n": [1, 2, 4, 8, 16, 64, 256, 1024, 2048, 4096], "width": [4, 16, 64, 256]},
    "nodes": [{"id": "x", "op": "uniform", "shape": ["n", "width"]},
              {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["z"],
               "nodes": [{"id": "z", "op": "expr", "text": "(row - mean(row)) / (std(row) + 1e-6)"}]}}]})json";

/// After its first points, the worker is deep in a call that never looks up.
constexpr const char* kLongCalls = R"({"format": 1, "params": {"us": 10}, "outputs": ["y"],
    "sweep": {"us": [10, 900001, 900002, 900003]},
    "nodes": [{"id": "x", "op": "uniform", "shape": [4]}, {"id": "y", "op": "spin", "inputs": ["x"], "us": "us"}]})";

/// Handles events until the condition holds. Gives the longest time in which a 2 ms timer could not fire.
double longestStallUntil(const std::function<bool()>& condition) {
    QEventLoop loop;
    QElapsedTimer sinceTick;
    qint64 longestNs = 0;
    QTimer ticker;
    ticker.setTimerType(Qt::PreciseTimer);
    QObject::connect(&ticker, &QTimer::timeout, &loop, [&] {
        longestNs = std::max(longestNs, sinceTick.nsecsElapsed());
        sinceTick.start();
        if (condition()) {
            loop.quit();
        }
    });
    QTimer::singleShot(kPatienceMs, &loop, [&] { loop.exit(1); });
    sinceTick.start();
    ticker.start(2);
    if (loop.exec() != 0) {
        throw RunError("the window never came to the state that the benchmark waits for");
    }
    return static_cast<double>(longestNs);
}

double longestStallFor(int milliseconds) {
    const QDeadlineTimer end(milliseconds);
    return longestStallUntil([&] { return end.hasExpired(); });
}

/// A window at full HD, on a database of its own.
class Rig {
public:
    explicit Rig(const char* workload)
        : m_window(m_folder.path() / "sessions.db", QCoreApplication::applicationDirPath() + "/opscope-cli") {
        m_window.workspace().adopt(parseWorkload(workload), {});
        m_window.resize(1920, 1080);
        m_window.show();
        longestStallUntil([this] { return m_window.isActiveWindow() && m_window.place().devices().isComplete(); });
    }

    MainWindow& window() { return m_window; }
    bool isRunning() const { return m_window.runs().isRunning(); }
    void press(Qt::Key key) { QTest::keyClick(m_window.windowHandle(), key, Qt::ControlModifier); }
    std::size_t pointsOnShow() {
        const Session* session = m_window.results().session();
        return session == nullptr ? 0 : session->points.size();
    }

    /// Gives the longest stall.
    double runToFirstPoint() {
        m_window.results().clear();
        QTimer::singleShot(0, &m_window, [this] { press(Qt::Key_R); });
        return longestStallUntil([this] { return pointsOnShow() > 0; });
    }

    /// The time from the key until the worker has ended and the window is drawn.
    double stop() {
        QElapsedTimer clock;
        clock.start();
        press(Qt::Key_Period);
        longestStallUntil([this] { return !isRunning(); });
        QCoreApplication::processEvents();
        return static_cast<double>(clock.nsecsElapsed());
    }

private:
    TemporaryFolder m_folder;
    MainWindow m_window;
};

std::vector<Goal> measureStalls() {
    Rig rig(kWideSweep);
    std::vector<Goal> goals{under("longest stall as a run starts", rig.runToFirstPoint(), kLongestStallNs)};
    const auto keepRunning = [&rig] {
        if (!rig.isRunning()) {
            rig.runToFirstPoint();
        }
        longestStallUntil([&] { return rig.pointsOnShow() >= 100; });
    };
    for (const views::ViewEntry& view : views::resultViews()) {
        keepRunning();
        QTimer::singleShot(0, rig.window().findChild<QDockWidget*>(QString(view.name) + " dock"), &QWidget::raise);
        goals.push_back(under(std::string("longest stall during a run, showing ") + view.title,
                              longestStallFor(kWatchMsPerView), kLongestStallNs));
    }
    keepRunning();
    goals.push_back(under("Stop in a sweep of 200 points", rig.stop(), kLongestStopNs));
    return goals;
}

Goal measureStopInCalls() {
    Rig rig(kLongCalls);
    double slowestNs = 0;
    for (int attempt = 0; attempt < 5; ++attempt) {
        rig.runToFirstPoint();
        longestStallFor(attempt * 130);
        slowestNs = std::max(slowestNs, rig.stop());
    }
    return under("Stop in the middle of a call, slowest of 5", slowestNs, kLongestStopNs);
}

Goal measureKill() {
    Rig rig(kLongCalls);
    rig.runToFirstPoint();
    const std::size_t finished = rig.pointsOnShow();
    const SessionId killed = rig.window().results().session()->summary.id;
    rig.window().runs().findChild<QProcess*>()->kill();
    longestStallUntil([&] { return !rig.isRunning(); });
    const std::size_t stored = SessionReader(rig.window().results().database()).load(killed).points.size();
    rig.runToFirstPoint();
    return {"killing the worker",
            std::to_string(stored) + " points stored, " + std::to_string(finished) +
                " on show before; the next run gave points",
            "none lost, and the window runs again", stored >= finished};
}

} // namespace

std::vector<Goal> measureRunning() {
    std::vector<Goal> goals = measureStalls();
    goals.push_back(measureStopInCalls());
    goals.push_back(measureKill());
    return goals;
}

} // namespace opscope
