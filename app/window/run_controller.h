#pragma once

#include "app/window/worker_run.h"

namespace opscope {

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
    RunController(views::Document& document, views::Results& results, const QString& program);

    bool isRunning() const { return m_worker->isRunning(); }
    /// A faulty workload does not start. The session is named after the workload, or by `title` if that has no name.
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
    void tellOf(const Problem& problem);
    void markFailedNodes();
    void showProgress();
    void finish(const QString& trouble);

    views::Document& m_document;
    views::Results& m_results;
    WorkerRun* m_worker;
    QTimer* m_redrawTimer;
    RunProgress m_progress;
    bool m_hasSession = false;
};

} // namespace opscope
