#include "app/window/session_transfers.h"

#include "engine/store/session_file.h"
#include "views/state/worker_message.h"
#include "views/theme/text.h"

#include <QFileInfo>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>

namespace opscope {
namespace {

/// A trace describes its devices and its process groups before its events.
constexpr qint64 kHeadBytes = 1 << 20;

} // namespace

bool isImportable(const QString& path) {
    QFile file(path);
    // What is read from a pipe would be lost to the reader of workloads.
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly)) {
        return false;
    }
    static const QRegularExpression s_trace(R"(^\x1f\x8b|^\s*\[\s*\{|"traceEvents"\s*:\s*\[)");
    return isSqliteFile(path.toStdString()) || s_trace.match(QString::fromLatin1(file.read(kHeadBytes))).hasMatch();
}

SessionTransfers::SessionTransfers(QString program, std::filesystem::path database, QObject* parent)
    : QObject(parent), m_program(std::move(program)), m_database(std::move(database)), m_process(new QProcess(this)) {
    connect(m_process, &QProcess::finished, this, [this](int status, QProcess::ExitStatus how) {
        finish(how == QProcess::NormalExit && status == 0,
               how == QProcess::NormalExit ? views::takeLastMessage(*m_process) : tr("opscope-cli crashed"));
    });
    connect(m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            finish(false, tr("%1 does not start").arg(m_program));
        }
    });
}

SessionTransfers::~SessionTransfers() {
    constexpr int kGraceMs = 2'000;
    m_process->disconnect(this);
    // A small file that was asked for just before closing should still be written.
    if (m_process->state() != QProcess::NotRunning && !m_process->waitForFinished(kGraceMs)) {
        m_process->kill();
        m_process->waitForFinished();
    }
}

void SessionTransfers::importFile(const QString& path) {
    const QFileInfo file(path);
    enqueue({{"import", file.absoluteFilePath(), "--json"},
             tr("Importing %1…").arg(file.fileName()),
             tr("Cannot import %1").arg(file.fileName()),
             [this, name = file.fileName()](const QByteArray& output) {
                 const qint64 id = QJsonDocument::fromJson(output).object().value("session").toInteger();
                 emit progressed(tr("%1 is session %2.").arg(name, QString::number(id)));
                 emit imported(id);
             }});
}

void SessionTransfers::exportSession(SessionId id, const QString& format, const QString& path) {
    const QFileInfo file(path);
    enqueue({{"export", QString::number(static_cast<qint64>(id)), "--format", format, "-o", file.absoluteFilePath()},
             tr("Writing %1…").arg(file.fileName()),
             tr("Cannot export"),
             [this, name = file.fileName()](const QByteArray&) { emit progressed(tr("Exported to %1.").arg(name)); }});
}

void SessionTransfers::enqueue(Job job) {
    m_jobs.push_back(std::move(job));
    if (m_jobs.size() == 1) {
        startNext();
    }
}

void SessionTransfers::startNext() {
    emit progressed(m_jobs.front().doing);
    m_process->start(m_program, m_jobs.front().command + QStringList{"--db", views::toQt(m_database.string())});
}

void SessionTransfers::finish(bool isDone, const QString& reason) {
    const Job job = std::move(m_jobs.front());
    if (isDone) {
        job.finish(m_process->readAllStandardOutput());
    } else {
        emit progressed({});
        emit failed(job.failure + ": " + reason);
    }
    m_jobs.pop_front();
    if (!m_jobs.empty()) {
        startNext();
    }
}

} // namespace opscope
