#pragma once

#include "views/lessons/lesson_sheet.h"

#include <deque>

class QMenu;

namespace opscope {

namespace views {
class LessonPanel;
} // namespace views

class Dock;
class MainWindow;

/// Leads through a lesson: opens its workload, measures its runs one after another, and fills in the Lesson panel.
class Lessons : public QObject {
    Q_OBJECT

public:
    /// Adds its dock, which stays closed until a lesson is opened, and a menu before the last one.
    explicit Lessons(MainWindow& window);

    bool isOpen() const { return m_state.has_value(); }
    Dock& dock() const { return *m_dock; }

    /// A built-in lesson, or else one of the folder that was opened last. It asks before edits are lost.
    void open(const QString& key);
    void openFolder();
    /// Opens the first lesson there, and tells of those that cannot be read.
    void openFolderAt(const QString& path);
    /// Moves on or back: from the question to its run, through each link of the explanation, and to the next lesson.
    /// False if no lesson is open.
    bool step(int delta);

signals:
    /// Another lesson is on show, or none.
    void changed();
    void failed(const QString& message);

private:
    const std::vector<Lesson>& shelf() const { return m_isFromFolder ? m_folder : m_builtIn; }
    void addToViewMenu();
    void fillMenu(QMenu& menu);
    void openAt(bool isFromFolder, int index);
    void openNeighbour(int delta);
    void close();
    void offerFramework();

    void predict(int choice);
    void measure(const std::vector<std::string>& runs);
    void measureNext();
    void takeEndOfRun();
    void explain();
    void askAgain();
    void follow(const QString& address);

    MainWindow& m_window;
    views::LessonPanel* m_panel;
    Dock* m_dock;
    std::vector<Lesson> m_builtIn;
    std::vector<Lesson> m_folder;
    bool m_isFromFolder = false;

    std::optional<views::LessonState> m_state;
    LessonSessions m_sessions;
    /// The first is being measured.
    std::deque<std::string> m_waiting;
    std::size_t m_runCount = 0;
    bool m_isCutShort = false;
    /// The link that `step` has come to; -1 at the top.
    int m_link = -1;
};

} // namespace opscope
