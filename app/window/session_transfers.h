#pragma once

#include "engine/store/session.h"

#include <QObject>
#include <QStringList>

#include <deque>
#include <filesystem>
#include <functional>

class QProcess;

namespace opscope {

/// Whether a file looks like a session file or a profiler's trace, not like a workload. It reads only the start.
bool isImportable(const QString& path);

/// Imports and exports sessions through opscope-cli, one after another, so that a large file never holds the window.
class SessionTransfers : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of opscope-cli.
    SessionTransfers(QString program, std::filesystem::path database, QObject* parent);
    /// Waits a moment for the transfer under way, and then stops it.
    ~SessionTransfers() override;

    void importFile(const QString& path);
    /// `format` is one of `opscope-cli export`.
    void exportSession(SessionId id, const QString& format, const QString& path);

signals:
    /// What is being done, or has been. Empty after a failure.
    void progressed(const QString& text);
    void imported(qint64 id);
    void failed(const QString& message);

private:
    struct Job {
        QStringList command;
        QString doing;
        QString failure;
        /// Gets what the program printed.
        std::function<void(const QByteArray&)> finish;
    };

    void enqueue(Job job);
    void startNext();
    void finish(bool isDone, const QString& reason);

    QString m_program;
    std::filesystem::path m_database;
    QProcess* m_process;
    /// The first is under way.
    std::deque<Job> m_jobs;
};

} // namespace opscope
