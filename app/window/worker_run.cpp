#include "app/window/worker_run.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"
#include "views/state/worker_message.h"
#include "views/theme/text.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTimer>

#include <utility>

namespace opscope {
namespace {

using views::toQt;

/// How long a worker may take to obey Stop. Killing it loses nothing that was stored.
constexpr int kGraceMs = 100;

} // namespace

WorkerRun::WorkerRun(QString program, QObject* parent)
    : QObject(parent), m_program(std::move(program)), m_process(new QProcess(this)), m_killTimer(new QTimer(this)) {
    m_killTimer->setSingleShot(true);
    m_killTimer->setInterval(kGraceMs);
    connect(m_killTimer, &QTimer::timeout, m_process, &QProcess::kill);
    connect(m_process, &QProcess::readyReadStandardOutput, this, &WorkerRun::readEvents);
    connect(m_process, &QProcess::finished, this, [this](int status, QProcess::ExitStatus how) {
        readEvents();
        finish(troubleAtExit(status, how == QProcess::CrashExit));
    });
    connect(m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            finish(tr("Cannot start %1, which does the measuring. Build or install it beside the window's program.")
                       .arg(m_program));
        }
    });
}

WorkerRun::~WorkerRun() {
    m_process->disconnect(this);
    if (isRunning()) {
        m_process->terminate();
        if (!m_process->waitForFinished(kGraceMs)) {
            m_process->kill();
            m_process->waitForFinished();
        }
    }
}

bool WorkerRun::isRunning() const {
    return m_process->state() != QProcess::NotRunning;
}

void WorkerRun::start(const Workload& workload, const std::filesystem::path& database, const QStringList& flags) {
    m_folder = std::make_unique<TemporaryFolder>();
    const std::filesystem::path file = m_folder->path() / "workload.json";
    // The paths stay as they are, and --folder says where they count from.
    Workload copy = workload;
    copy.folder.clear();
    saveWorkload(copy, file);
    start(QStringList{"run", toQt(file.string()), "--folder", toQt(baseFolder(workload).string())} + flags, database);
}

void WorkerRun::start(const QStringList& command, const std::filesystem::path& database) {
    m_isStopping = m_hasErred = false;
    m_process->start(m_program, command + QStringList{"--db", toQt(database.string()), "--events"});
}

void WorkerRun::stop() {
    if (isRunning() && !std::exchange(m_isStopping, true)) {
        m_process->terminate();
        m_killTimer->start();
    }
}

void WorkerRun::readEvents() {
    while (m_process->canReadLine()) {
        // A library in the worker may print lines of its own, which read as empty.
        const QJsonObject line = QJsonDocument::fromJson(m_process->readLine()).object();
        if (const QString kind = line["event"].toString(); kind == "session") {
            emit sessionStarted(line["session"].toInteger());
        } else if (kind == "progress") {
            emit progressed(
                {line["done"].toInt(), line["total"].toInt(), line["text"].toString(), line["left_ns"].toDouble()});
        } else if (kind == "remark") {
            emit remarked(line["text"].toString());
        } else if (kind == "error") {
            m_hasErred = true;
            emit erred({line["node"].toString().toStdString(), line["message"].toString().toStdString()});
        }
    }
}

QString WorkerRun::troubleAtExit(int status, bool hasCrashed) {
    const QString lastWords = views::takeErrorText(*m_process).section('\n', -3);
    if (m_isStopping || (!hasCrashed && (status == 0 || m_hasErred))) {
        return {};
    }
    if (!hasCrashed && lastWords.startsWith(views::kMessageLead)) {
        return lastWords.mid(views::kMessageLead.size());
    }
    const QString how = hasCrashed ? tr("The measuring process crashed.")
                                   : tr("The measuring process ended with status %1.").arg(status);
    return (how + "\n" + lastWords).trimmed();
}

void WorkerRun::finish(const QString& trouble) {
    m_killTimer->stop();
    m_folder.reset();
    emit finished(trouble);
}

} // namespace opscope
