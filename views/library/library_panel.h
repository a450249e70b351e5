#pragma once

#include <QTabWidget>

class QLineEdit;
class QListWidget;

namespace opscope::views {

/// The left panel: the built-in examples, the ops, and the stored sessions.
class LibraryPanel : public QTabWidget {
    Q_OBJECT

public:
    /// `sessions` becomes the last tab.
    explicit LibraryPanel(QWidget* sessions, QWidget* parent = nullptr);

    /// Highlights an entry of builtInExamples(), or none for -1.
    void markExample(int index);

signals:
    void exampleChosen(int index);
    void opChosen(const QString& op);

protected:
    void changeEvent(QEvent* event) override;

private:
    QListWidget* m_examples;
    QLineEdit* m_exampleSearch;
    int m_markedExample = -1;
};

} // namespace opscope::views
