#pragma once

#include "views/presenting/magnifier.h"

#include <functional>

class QBoxLayout;
class QLabel;
class QPushButton;
class QTabBar;

namespace opscope::views {

class Banner;
class Document;
class Replay;
class Results;

/// The window of presentation mode: one view at a time, magnified, and worked with the arrow keys. It has a canvas of
/// its own. The other views and the lesson are lent to it, and have to be taken out again before it is deleted.
class Stage : public Magnifier {
    Q_OBJECT

public:
    Stage(Document& document, Results& results, Replay& replay);

    /// `besideCanvas` is for a narrow panel, which shares the stage with the canvas.
    void addView(const QString& title, QWidget* view, bool besideCanvas);
    /// It stands beside every view, and the arrow keys go to `step`.
    void setLesson(QWidget* lesson, std::function<void(int)> step);
    /// Null stands for the canvas. One that is not on the stage is ignored.
    void showView(const QWidget* view);
    QString currentTitle() const;
    /// `progress` is empty while nothing is being measured.
    void showRun(const QString& progress);
    Banner& banner() const { return *m_banner; }

signals:
    void runWanted();
    void stopWanted();
    void leaveWanted();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    struct Slide {
        /// Null for the canvas.
        QWidget* view = nullptr;
        QWidget* holder = nullptr;
        bool isBesideCanvas = false;
    };

    QWidget* addHolder(QWidget* content, int index);
    void showSlide();
    bool pressKey(int key);
    /// Passes over the views that have nothing to show.
    void stepView(int delta);
    void stepPoint(int delta);
    void showFooter();

    Results& m_results;
    Replay& m_replay;
    QTabBar* m_tabs;
    QPushButton* m_run;
    Banner* m_banner;
    QBoxLayout* m_row;
    QLabel* m_caption;
    QLabel* m_keys;
    std::vector<Slide> m_slides;
    QWidget* m_lessonHolder = nullptr;
    std::function<void(int)> m_stepLesson;
    QString m_progress;
    bool m_isReplaying = false;
};

} // namespace opscope::views
