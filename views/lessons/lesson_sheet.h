#pragma once

#include "engine/lessons/lesson_page.h"

#include <QWidget>

class QCheckBox;
class QVBoxLayout;

namespace opscope::views {

class Prose;

/// How far the learner has come in a lesson.
struct LessonState {
    Lesson lesson;
    /// Its place among its fellows, from 1, and how many they are.
    int number = 0;
    int count = 0;
    QString nextTitle;

    std::optional<std::size_t> prediction;
    bool addsFrameworks = false;
    /// The title of the installed framework that the lesson could measure, if there is one.
    QString framework;
    /// Empty unless it is being measured.
    QString activity;
    /// Nothing while the question is open.
    std::optional<LessonPage> page;
};

/// One state of a lesson, from top to bottom. A new state gets a new sheet.
class LessonSheet : public QWidget {
    Q_OBJECT

public:
    LessonSheet(const LessonState& state, int pixels);

    /// An empty title withdraws the offer.
    void offerFramework(const QString& title);
    /// Of the explanation and the thing to try.
    QStringList links() const;
    /// Marks that one of them, and gives its place.
    QPoint markLink(int index);
    /// Where the thing to try ends; 0 if there is none.
    int endOfTry() const;

signals:
    /// -1 for no prediction.
    void predicted(int choice);
    void frameworksChosen(bool addsThem);
    void linkChosen(const QString& address);
    void againWanted();
    void nextWanted();

private:
    void addQuestion(const LessonState& state);
    void addVerdict(const LessonState& state, const LessonPage& page);
    void addExplanation(const LessonState& state, const LessonPage& page);
    Prose* addProse(const std::string& markdown);
    void addHeading(const QString& text);
    QWidget* add(QWidget* widget, const QString& name = {});

    int m_pixels;
    QVBoxLayout* m_column;
    std::vector<Prose*> m_linked;
    /// Null unless a prediction is awaited.
    QCheckBox* m_live = nullptr;
};

} // namespace opscope::views
