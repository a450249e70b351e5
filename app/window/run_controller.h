#pragma once

#include "engine/workload/json_value.h"

#include <QObject>
#include <QStringList>

#include <memory>

class QProcess;
class QTimer;

namespace opscope {

class TemporaryFolder;

namespace views {
class Document;
class Results;
struct RunChoices;
} // namespace views

/// Measures the document's workload in a worker process, and keeps the results on show up to date.
class RunController : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of opscope-cli.
    RunController(views::Document& document, views::Results& results, QString program, QObject* parent = nullptr);
    /// Stops a run that is still going.
    ~RunController() override;

    bool isRunning() const;
    /// Takes in what is still being typed. A faulty workload does not start. The session is named after the
    /// workload, or by `title` if that has no name.
    void start(const QString& title, const views::RunChoices& choices);
    void stop();

signals:
    void runningChanged(bool isRunning);
    /// A session has been added to the database.
    void sessionStarted();
    void progressed(int done, int total, const QString& text);
    void failed(const QString& message);

private:
    bool refuseIfFaulty();
    void readEvents();
    void handleEvent(const JsonObject& event);
    void markFailedNodes();
    void showProgress();
    void finish(const QString& trouble);
    QString troubleAtExit(int status, bool hasCrashed);

    views::Document& m_document;
    views::Results& m_results;
    QString m_program;
    QProcess* m_process;
    QTimer* m_redrawTimer;
    QTimer* m_killTimer;
    std::unique_ptr<TemporaryFolder> m_folder;
    JsonObject m_progress;
    bool m_isStopping = false;
    bool m_hasSession = false;
    bool m_hasToldError = false;
};

} // namespace opscope
