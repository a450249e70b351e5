#pragma once

#include "engine/check/inspect.h"
#include "engine/workload/workload.h"

#include <QObject>
#include <QStringList>

#include <filesystem>
#include <memory>

class QProcess;
class QTimer;

namespace opscope {

class TemporaryFolder;

struct RunProgress {
    int done = 0;
    int total = 0;
    QString text;
    double leftNs = 0;
};

/// One measuring command of opscope-cli at a time, with its events as signals.
class WorkerRun : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of opscope-cli.
    WorkerRun(QString program, QObject* parent);
    /// Stops a run that is still going.
    ~WorkerRun() override;

    bool isRunning() const;
    /// Throws an Error if the workload cannot be written out.
    void start(const Workload& workload, const std::filesystem::path& database, const QStringList& flags);
    /// `command` is one that takes --events, with its operands and flags.
    void start(const QStringList& command, const std::filesystem::path& database);
    void stop();

signals:
    void sessionStarted(qint64 id);
    /// A round of a point has been stored.
    void progressed(const RunProgress& progress);
    /// From the way to a host, such as a wait in its queue.
    void remarked(const QString& text);
    void erred(const Problem& problem);
    /// `trouble` is empty after a stop, and where `erred` has said it.
    void finished(const QString& trouble);

private:
    void readEvents();
    void finish(const QString& trouble);
    QString troubleAtExit(int status, bool hasCrashed);

    QString m_program;
    QProcess* m_process;
    QTimer* m_killTimer;
    std::unique_ptr<TemporaryFolder> m_folder;
    bool m_isStopping = false;
    bool m_hasErred = false;
};

} // namespace opscope
