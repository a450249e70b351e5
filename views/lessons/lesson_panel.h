#pragma once

#include "views/lessons/lesson_sheet.h"

#include <QPointer>

class QLabel;
class QProgressBar;
class QPushButton;
class QScrollArea;

namespace opscope::views {

/// Shows a lesson, and tells what the learner asks for. Its type follows the application's font, unless it is
/// given one.
class LessonPanel : public QWidget {
    Q_OBJECT

public:
    /// Where to be scrolled to after a change.
    enum class Place : std::uint8_t { Top, Same, Try };

    explicit LessonPanel(QWidget* parent = nullptr);

    /// For the title bar of its dock: the lesson's number, and the way to its neighbours.
    QWidget* controls() const { return m_controls; }
    void showState(const LessonState& state, Place place);
    void showProgress(int done, int total);
    /// Python answers in its own time, so this leaves alone what the learner is reading or pressing.
    void offerFramework(const QString& title);

    QStringList links() const;
    /// Marks that one of them, and scrolls to it. -1 goes to the top.
    void markLink(int index);

signals:
    /// -1 for no prediction.
    void predicted(int choice);
    void frameworksChosen(bool addsThem);
    void linkChosen(const QString& address);
    void againWanted();
    void neighbourWanted(int delta);
    void stopWanted();

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void restyle();
    void makeSheet(Place place);

    std::optional<LessonState> m_state;
    QWidget* m_controls;
    QLabel* m_number;
    QPushButton* m_previous;
    QPushButton* m_next;
    QScrollArea* m_scroll;
    QPointer<LessonSheet> m_sheet;
    QWidget* m_running;
    QLabel* m_activity;
    QProgressBar* m_progress;
};

} // namespace opscope::views
