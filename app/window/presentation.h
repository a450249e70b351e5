#pragma once

#include "app/window/canvas_replay.h"

#include <QObject>
#include <QPointer>

#include <vector>

class QMenu;

namespace opscope {

namespace views {
class Stage;
} // namespace views

class Dock;
class MainWindow;

/// The presentation is a window of its own, which borrows the contents of the docks.
/// So the main window's layout is never changed, and there is none to restore or to keep from being stored.
class Presentation : public QObject {
public:
    explicit Presentation(MainWindow& window);
    ~Presentation() override;

    void addActionsTo(QMenu& menu);
    /// Null unless it is presenting.
    views::Stage* stage() const { return m_stage; }
    views::Replay& replay() const { return m_canvasReplay.replay(); }
    void enter();
    void leave();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* borrow(Dock& dock);
    void borrowViews();
    void shareKeys();
    void followRuns();
    void giveBack();

    MainWindow& m_window;
    CanvasReplay m_canvasReplay;
    views::Stage* m_stage = nullptr;
    /// Those that wait to be deleted, which must not outlive the window.
    QList<QPointer<QObject>> m_retired;
    std::vector<Dock*> m_lenders;
};

} // namespace opscope
