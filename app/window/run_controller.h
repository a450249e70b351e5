#pragma once

#include "app/window/worker_run.h"
#include "engine/store/session.h"

namespace opscope {

namespace views {
class Document;
class FrameworkCatalog;
class Results;
class RunPlace;
struct RunChoices;
} // namespace views

/// Measures the document's workload, or a stored session's, in a worker process, and keeps the results on show up to
/// date.
class RunController : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of opscope-cli.
    RunController(views::Document& document, views::Results& results, const views::FrameworkCatalog& frameworks,
                  const QString& program);

    bool isRunning() const { return m_worker->isRunning(); }
    /// A faulty workload does not start. The session is named after the workload, or by `title` if that has no name.
    void start(const QString& title, const views::RunChoices& choices, const views::RunPlace& place);
    /// Measures the sessions again with their own settings; several are interleaved. The last new one goes on show.
    void rerun(const std::vector<SessionId>& sessions, const QStringList& extraFlags = {});
    void resume(SessionId session);
    /// Any other command of opscope-cli that takes --events.
    void startCommand(const QStringList& command);
    /// Measures a finding's point with and without its remedy. What is on show stays, and `trialEnded` follows.
    void tryRemedy(SessionId session, const QStringList& flags);
    void stop();

signals:
    void runningChanged(bool isRunning);
    void stopWanted();
    /// A session has been added to the database.
    void sessionStarted();
    /// Follows `runningChanged` after any run that stored sessions, even a stopped one. They are in the order of
    /// those given to `rerun`.
    void sessionsMeasured(const std::vector<opscope::SessionId>& sessions);
    /// The sessions before and after, as far as they were stored, and what went wrong if anything did.
    void trialEnded(const std::vector<opscope::SessionId>& sessions, const QString& trouble);
    void progressed(int done, int total, const QString& text);
    void failed(const QString& message);

private:
    bool refuseIfFaulty();
    bool runsAgainHere(SessionId stored) const;
    /// A host has its own Python. The user's own function is left out if there are stored sessions and none of them
    /// measured it.
    QStringList pythonFlags(bool isHere, const std::vector<SessionId>& stored = {}) const;
    void begin(bool isOfDocument);
    void tellOf(const Problem& problem);
    void markFailedNodes();
    void showProgress();
    void finish(const QString& trouble);

    views::Document& m_document;
    views::Results& m_results;
    const views::FrameworkCatalog& m_frameworks;
    WorkerRun* m_worker;
    QTimer* m_redrawTimer;
    RunProgress m_progress;
    std::vector<SessionId> m_sessions;
    bool m_isOfDocument = false;
    bool m_isTrial = false;
};

} // namespace opscope
