#include "app/window/main_window.h"
#include "engine/measure/units.h"
#include "engine/platform/files.h"
#include "engine/workload/workload_file.h"
#include "tests/window_bench/window_goals.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_view.h"

#include <QApplication>
#include <QDockWidget>
#include <QElapsedTimer>
#include <QTest>

#include <algorithm>

namespace opscope {
namespace {

constexpr int kChains = 25;
constexpr int kChainLength = 20;
constexpr int kFrames = 60;
constexpr double kLongestFrameNs = 33e6;

std::string idOf(int chain, int step) {
    return "c" + std::to_string(chain) + "_" + std::to_string(step);
}

/// 500 formulas, most of which read their own chain and the one above.
Workload crowdedWorkload() {
    Workload workload;
    for (int chain = 0; chain < kChains; ++chain) {
        workload.graph.nodes.push_back(
            {.id = idOf(chain, 0), .op = "uniform", .attributes = {{"shape", JsonList{std::int64_t{16}}}}});
        for (int step = 1; step < kChainLength; ++step) {
            const std::string text = idOf(chain, step - 1) + " + " + idOf(std::max(chain - 1, 0), step - 1);
            workload.graph.nodes.push_back({.id = idOf(chain, step), .op = "expr", .attributes = {{"text", text}}});
        }
        workload.graph.outputs.push_back(idOf(chain, kChainLength - 1));
    }
    return workload;
}

/// A frame lasts from the pointer's move until the canvas has been painted. The drag is cancelled.
Goal timeDrag(const std::string& subject, MainWindow& window, views::CanvasView& canvas, QPointF from) {
    const QPoint start = canvas.viewport()->mapTo(&window, canvas.mapFromScene(from));
    QTest::mousePress(window.windowHandle(), Qt::LeftButton, {}, start);
    QCoreApplication::processEvents();
    std::vector<double> frames;
    for (int frame = 0; frame < kFrames; ++frame) {
        QElapsedTimer clock;
        clock.start();
        QTest::mouseMove(window.windowHandle(), start + QPoint(5 + (2 * frame), frame));
        QCoreApplication::processEvents();
        frames.push_back(static_cast<double>(clock.nsecsElapsed()));
    }
    QTest::keyClick(&canvas, Qt::Key_Escape);
    QTest::mouseRelease(window.windowHandle(), Qt::LeftButton, {}, start);
    std::ranges::sort(frames);
    return {subject, "median " + formatDuration(frames[kFrames / 2]) + ", slowest " + formatDuration(frames.back()),
            "every frame under " + formatDuration(kLongestFrameNs), frames.back() < kLongestFrameNs};
}

} // namespace

std::vector<Goal> measureCanvas() {
    const TemporaryFolder folder;
    MainWindow window(folder.path() / "sessions.db", QCoreApplication::applicationDirPath() + "/opscope-cli");
    window.workspace().adopt(crowdedWorkload(), {});
    window.resize(1920, 1080);
    window.show();
    for (QDockWidget* dock : window.findChildren<QDockWidget*>()) {
        dock->hide();
    }
    static_cast<void>(
        QTest::qWaitFor([&] { return window.isActiveWindow() && window.place().devices().isComplete(); }));
    auto& canvas = *window.findChild<views::CanvasView*>();
    const QPointF middle = canvas.canvas().lookOf(idOf(kChains / 2, kChainLength / 2))->box.center();

    std::vector<Goal> goals;
    // The middle two are the smallest at which text, and then ports too, are drawn.
    for (const double zoom : {0.25, 0.36, 0.45, 1.0}) {
        for (const bool takesAll : {false, true}) {
            canvas.setTransform(QTransform::fromScale(zoom, zoom));
            canvas.centerOn(middle);
            canvas.zoom(0);
            window.document().select(takesAll ? canvas.canvas().nodesIn("") : std::vector<std::string>());
            goals.push_back(timeDrag(std::string("dragging ") + (takesAll ? "all" : "one") + " of 500 nodes at " +
                                         std::to_string(qRound(zoom * 100)) + "%",
                                     window, canvas, middle));
        }
    }
    return goals;
}

} // namespace opscope
