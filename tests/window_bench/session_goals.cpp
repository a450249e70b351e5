#include "app/window/main_window.h"
#include "engine/errors.h"
#include "engine/platform/files.h"
#include "tests/window_bench/window_goals.h"
#include "views/sessions/session_list.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QTest>

#include <algorithm>
#include <functional>

namespace opscope {
namespace {

constexpr int kSessions = 1'000;
constexpr double kLongestNs = 1e9;
constexpr double kLongestKeyNs = 100e6;
constexpr int kPatienceMs = 600'000;

/// Copies session 1, with its points, ops and samples, until the database has kSessions.
void multiplySession(const std::filesystem::path& path) {
    Database database(path);
    database.execute(R"(
        BEGIN;
        CREATE TEMP TABLE first_point AS SELECT * FROM point;
        CREATE TEMP TABLE first_op AS SELECT * FROM op;
        CREATE TEMP TABLE first_sample AS SELECT * FROM sample;)");
    for (int copy = 1; copy < kSessions; ++copy) {
        database.execute(R"(
            INSERT INTO session (name, workload_name, status, writer, settings, machine, workload, notes)
            SELECT 'night ' || (SELECT count(*) FROM session), workload_name, status, writer, settings, machine,
                   workload, 'A line of notes for the search to read.'
            FROM session WHERE id = 1;
            INSERT INTO session_tag SELECT max(id), 'batch' || (max(id) % 7) FROM session;
            UPDATE first_point SET session_id = session_id + 1, id = id + (SELECT count(*) FROM first_point);
            UPDATE first_op SET point_id = point_id + (SELECT count(*) FROM first_point);
            UPDATE first_sample SET point_id = point_id + (SELECT count(*) FROM first_point);
            INSERT INTO point SELECT * FROM first_point;
            INSERT INTO op SELECT * FROM first_op;
            INSERT INTO sample SELECT * FROM first_sample WHERE position < 4;)");
    }
    database.execute("COMMIT");
}

/// Until the window has been painted afterwards.
double timeOf(MainWindow& window, const std::function<void()>& act) {
    QElapsedTimer clock;
    clock.start();
    act();
    QCoreApplication::processEvents();
    window.repaint();
    return static_cast<double>(clock.nsecsElapsed());
}

} // namespace

std::vector<Goal> measureSessions() {
    const TemporaryFolder folder;
    MainWindow window(folder.path() / "sessions.db", QCoreApplication::applicationDirPath() + "/opscope-cli");
    window.resize(1920, 1080);
    window.show();
    if (!QTest::qWaitForWindowActive(&window)) {
        throw RunError("the window did not open");
    }
    window.run();
    if (!QTest::qWaitFor([&] { return !window.runs().isRunning(); }, kPatienceMs) ||
        window.results().session() == nullptr) {
        throw RunError("the first example gave no session");
    }
    const std::string points = std::to_string(window.results().session()->points.size());
    window.workspace().openBlank();
    multiplySession(window.results().database());

    const double listNs = timeOf(
        window, [&] { QTest::keyClick(window.windowHandle(), Qt::Key_F, Qt::ControlModifier | Qt::ShiftModifier); });
    if (window.findChild<views::SessionList*>()->model()->rowCount() != kSessions) {
        throw RunError("the list does not have all the sessions");
    }
    double keyNs = 0;
    for (const char letter : std::string_view("night tag:batch3")) {
        keyNs = std::max(keyNs, timeOf(window, [&] { QTest::keyClick(QApplication::focusWidget(), letter); }));
    }
    keyNs = std::max(keyNs, timeOf(window, [] { QTest::keyClick(QApplication::focusWidget(), Qt::Key_Escape); }));
    double openNs = 0;
    for (const int id : {1, kSessions / 2, kSessions}) {
        openNs = std::max(openNs, timeOf(window, [&] { window.workspace().openSession(SessionId{id}); }));
        if (window.results().session() == nullptr || window.results().session()->summary.id != SessionId{id}) {
            throw RunError("a session did not open");
        }
    }
    return {under("listing 1,000 sessions of " + points + " points", listNs, kLongestNs),
            under("opening one of them, slowest of 3", openNs, kLongestNs),
            under("a key in their search, slowest", keyNs, kLongestKeyNs)};
}

} // namespace opscope
