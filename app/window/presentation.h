#pragma once

#include <QObject>
#include <QPointer>

#include <vector>

class QMenu;

namespace opscope {

namespace views {
class Replay;
class Stage;
} // namespace views

class Dock;
class MainWindow;

/// Presentation mode and the replay. The presentation is a window of its own, which borrows the contents of the docks.
/// So the main window's layout is never changed, and there is none to restore or to keep from being stored.
class Presentation : public QObject {
public:
    /// It adds the replay to the window's canvas.
    explicit Presentation(MainWindow& window);
    ~Presentation() override;

    void addActionsTo(QMenu& menu);
    /// Null unless it is presenting.
    views::Stage* stage() const { return m_stage; }
    views::Replay& replay() const { return *m_replay; }
    void enter();
    void leave();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void toggleReplay();
    QWidget* borrow(Dock& dock);
    void borrowViews();
    void shareKeys();
    void followRuns();
    void giveBack();

    MainWindow& m_window;
    views::Replay* m_replay;
    QWidget* m_replayBar;
    views::Stage* m_stage = nullptr;
    /// Those that wait to be deleted, which must not outlive the window.
    QList<QPointer<QObject>> m_retired;
    std::vector<Dock*> m_lenders;
    bool m_hasMaximized = false;
};

} // namespace opscope
