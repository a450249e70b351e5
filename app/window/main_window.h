#pragma once

#include "app/window/live_meter.h"
#include "app/window/panels.h"
#include "app/window/recovery.h"
#include "app/window/run_controller.h"
#include "app/window/workspace.h"
#include "views/state/document.h"
#include "views/state/framework_catalog.h"
#include "views/state/results.h"
#include "views/state/run_place.h"
#include "views/state/stored_sessions.h"
#include "views/text/workload_text.h"

#include <QMainWindow>

#include <filesystem>

namespace opscope {

namespace views {
class Banner;
class CanvasView;
class Exportable;
class RunBar;
} // namespace views

class EditorTabs;
class Lessons;
class Presentation;
class SessionMenu;
class Welcome;

/// Makes the views and connects them. It opens on the first example.
class MainWindow : public QMainWindow {
public:
    /// `worker` is the path of opscope-cli. Throws an Error if the database cannot be used.
    MainWindow(const std::filesystem::path& database, const QString& worker);
    ~MainWindow() override;
    /// Shows a new window, which deletes itself when it is closed.
    static MainWindow& open(const std::filesystem::path& database, const QString& worker);

    views::Document& document() { return m_document; }
    views::Results& results() { return m_results; }
    views::StoredSessions& sessions() { return m_sessions; }
    SessionMenu& sessionMenu() { return *m_sessionMenu; }
    const views::RunPlace& place() const { return m_place; }
    const views::FrameworkCatalog& frameworks() const { return m_frameworks; }
    Workspace& workspace() { return m_workspace; }
    RunController& runs() { return m_runs; }
    const RunController& runs() const { return m_runs; }
    Lessons& lessons() { return *m_lessons; }
    Recovery& recovery() { return m_recovery; }
    Panels& panels() { return *m_panels; }
    views::CanvasView& canvas() { return *m_canvas; }
    EditorTabs& editors() { return *m_editors; }
    Presentation& presentation() { return *m_presentation; }
    Welcome& welcome() { return *m_welcome; }

    void run();
    void exportViewInFocus();
    /// A blank window on the same database. Null, after a message, if that can no longer be used.
    MainWindow* openAnother();

protected:
    void closeEvent(QCloseEvent* event) override;
    bool focusNextPrevChild(bool isForward) override;

private:
    void addMiddle();
    void addLibrary();
    void addInspector();
    void addParameters();
    void addResultViews();
    void connectRuns();
    void connectMessages();
    void exportView(views::Exportable& view);
    void openDropped(const QStringList& paths);
    void followEdits();

    QString m_worker;
    views::Document m_document;
    views::WorkloadText m_text;
    views::Results m_results;
    views::StoredSessions m_sessions;
    views::RunPlace m_place;
    views::FrameworkCatalog m_frameworks;
    Workspace m_workspace;
    RunController m_runs;
    LiveMeter m_live;
    Recovery m_recovery;

    views::RunBar* m_runBar;
    views::Banner* m_banner;
    views::CanvasView* m_canvas;
    EditorTabs* m_editors;
    Panels* m_panels;
    Lessons* m_lessons = nullptr;
    Presentation* m_presentation = nullptr;
    Welcome* m_welcome = nullptr;
    SessionMenu* m_sessionMenu = nullptr;
};

} // namespace opscope
