#pragma once

#include <QTabWidget>

class QLineEdit;
class QListWidget;

namespace opscope::views {

class Results;

/// The left panel: the built-in examples, the ops, and the stored sessions.
class LibraryPanel : public QTabWidget {
    Q_OBJECT

public:
    explicit LibraryPanel(const Results& results, QWidget* parent = nullptr);

    /// Highlights an entry of builtInExamples(), or none for -1.
    void markExample(int index);
    /// Reads the list of sessions again, if it is in sight.
    void refreshSessions();

signals:
    void exampleChosen(int index);
    void opChosen(const QString& op);
    void sessionChosen(qint64 id);

protected:
    void changeEvent(QEvent* event) override;

private:
    const Results& m_results;
    QListWidget* m_examples;
    QListWidget* m_sessions;
    QLineEdit* m_exampleSearch;
    QLineEdit* m_sessionSearch;
    int m_markedExample = -1;
};

} // namespace opscope::views
