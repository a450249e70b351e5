#pragma once

#include <QDockWidget>

class QLabel;
class QMainWindow;

namespace opscope {

/// A panel that can be moved, tabbed, floated and closed. Its title bar is a handle beside the panel's own controls.
class Dock : public QDockWidget {
public:
    /// `name` keys its place in the stored layout. `controls` may be null.
    Dock(QMainWindow& window, const QString& name, const QString& title, QWidget* content, QWidget* controls = nullptr);

    QWidget* content() const { return m_content; }
    /// Opens it, brings its tab to the front, and gives it the focus.
    void reveal();
    /// The content may go to another window until it is taken back. The dock stays in its place, empty.
    QWidget* lend();
    void takeBack();

protected:
    bool focusNextPrevChild(bool isForward) override;

private:
    void follow(bool isInSight);

    QMainWindow& m_window;
    QWidget* m_content;
    QWidget* m_bar;
    QLabel* m_title;
    bool m_isLent = false;
};

} // namespace opscope
