#pragma once

#include "engine/store/session.h"

#include <QObject>

class QWidget;

namespace opscope {

struct Draft;

namespace views {
class Document;
class Results;
class WorkloadText;
} // namespace views

/// Decides what is open: a file, an example, a session or a blank canvas. It asks before edits are lost.
class Workspace : public QObject {
    Q_OBJECT

public:
    /// Dialogs are shown over `window`.
    Workspace(views::Document& document, views::WorkloadText& text, views::Results& results, QWidget& window);

    /// The file's name, or else the workload's.
    QString title() const;
    bool hasEdits() const;
    /// All that would be lost in a crash.
    Draft draft() const;

    void openBlank();
    void openExample(int index);
    void openSession(SessionId id);
    /// A session file or a trace goes to `importWanted`.
    void openFile(const QString& path);
    void askAndOpenFile();
    /// For a workload that was read already.
    void adopt(const Workload& workload, const QString& path, int example = -1);
    /// It counts as unsaved.
    void restore(const Draft& draft);

    /// Each is false if the user cancelled or the file could not be written.
    bool save();
    bool saveAs();
    bool mayLoseEdits();

signals:
    /// `example` indexes builtInExamples(), or is -1.
    void opened(int example);
    /// Its results are on show.
    void sessionOpened();
    void saved();
    void importWanted(const QString& path);
    void failed(const QString& message);

private:
    bool mayOverwrite() const;
    bool saveTo(const QString& path);

    views::Document& m_document;
    views::WorkloadText& m_text;
    views::Results& m_results;
    QWidget& m_window;
    QString m_path;
    /// Of the file as it was last read or written here.
    QByteArray m_digest;
};

} // namespace opscope
