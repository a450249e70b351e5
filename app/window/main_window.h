#pragma once

#include "app/window/run_controller.h"
#include "app/window/workspace.h"
#include "views/state/device_catalog.h"
#include "views/state/document.h"
#include "views/state/results.h"

#include <QMainWindow>

#include <filesystem>

namespace opscope {

namespace views {
class Banner;
class CanvasView;
class Inspector;
class LibraryPanel;
class RunBar;
class StatusBar;
} // namespace views

/// Lays the views out and connects them. It opens on the first example.
class MainWindow : public QMainWindow {
public:
    /// `worker` is the path of opscope-cli. Throws an Error if the database cannot be used.
    MainWindow(const std::filesystem::path& database, const QString& worker);
    ~MainWindow() override;

    views::Document& document() { return m_document; }
    views::Results& results() { return m_results; }
    const views::DeviceCatalog& devices() const { return m_devices; }
    Workspace& workspace() { return m_workspace; }
    const RunController& runs() const { return m_runs; }

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void arrangeViews();
    void addMenus();
    void connectEditing();
    void connectRuns();
    void connectMessages();
    void run();
    void updateTitle();

    views::Document m_document;
    views::Results m_results;
    views::DeviceCatalog m_devices;
    Workspace m_workspace;
    RunController m_runs;

    views::RunBar* m_runBar;
    views::Banner* m_banner;
    views::LibraryPanel* m_library;
    views::CanvasView* m_canvas;
    views::Inspector* m_inspector;
    views::StatusBar* m_status;
};

} // namespace opscope
