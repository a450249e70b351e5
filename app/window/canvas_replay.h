#pragma once

#include <QObject>

namespace opscope {

namespace views {
class Replay;
}

class MainWindow;

/// Puts the replay of a call on the window's canvas, with its bar below.
class CanvasReplay : public QObject {
public:
    explicit CanvasReplay(MainWindow& window);

    views::Replay& replay() const { return *m_replay; }
    /// Starting it brings the canvas into sight.
    void toggle();

private:
    MainWindow& m_window;
    views::Replay* m_replay;
    QWidget* m_bar;
    bool m_hasMaximized = false;
};

} // namespace opscope
