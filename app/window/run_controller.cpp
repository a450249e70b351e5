#include "app/window/run_controller.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"
#include "views/bars/run_bar.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QProcess>
#include <QTimer>

namespace opscope {
namespace {

using views::toQt;

/// The window shares the processor with what is being timed, so it redraws seldom.
constexpr int kRedrawIntervalMs = 400;
/// How long a worker may take to obey Stop.
constexpr int kGraceMs = 2000;
/// How the worker starts a message that is meant for people.
constexpr QLatin1StringView kMessageLead("opscope-cli: ");

template <class T>
T fieldOf(const JsonObject& event, std::string_view key) {
    const JsonValue* value = findKey(event, key);
    const T* typed = value == nullptr ? nullptr : value->as<T>();
    return typed == nullptr ? T() : *typed;
}

JsonObject parseEvent(const QByteArray& line) {
    try {
        const JsonValue value = parseJson(line.toStdString());
        return value.as<JsonObject>() == nullptr ? JsonObject() : *value.as<JsonObject>();
    } catch (const InputError&) {
        return {}; // A library in the worker may print lines of its own.
    }
}

QString problemText(const Problem& problem) {
    return toQt(Error(problem.node, problem.message).what());
}

} // namespace

RunController::RunController(views::Document& document, views::Results& results, QString program, QObject* parent)
    : QObject(parent), m_document(document), m_results(results), m_program(std::move(program)),
      m_process(new QProcess(this)), m_redrawTimer(new QTimer(this)), m_killTimer(new QTimer(this)) {
    m_redrawTimer->setSingleShot(true);
    m_redrawTimer->setInterval(kRedrawIntervalMs);
    m_killTimer->setSingleShot(true);
    m_killTimer->setInterval(kGraceMs);
    connect(m_redrawTimer, &QTimer::timeout, this, &RunController::showProgress);
    connect(&results, &views::Results::sessionChanged, this, &RunController::markFailedNodes);
    connect(m_killTimer, &QTimer::timeout, m_process, &QProcess::kill);
    connect(m_process, &QProcess::readyReadStandardOutput, this, &RunController::readEvents);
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

RunController::~RunController() {
    m_process->disconnect(this);
    if (isRunning()) {
        m_process->terminate();
        m_process->waitForFinished(kGraceMs);
    }
}

bool RunController::isRunning() const {
    return m_process->state() != QProcess::NotRunning;
}

bool RunController::refuseIfFaulty() {
    if (m_document.workload().graph.nodes.empty()) {
        emit failed(tr("There is nothing to run yet. Double-click the canvas to add a node."));
        return true;
    }
    if (m_document.inspection().problems.empty()) {
        return false;
    }
    const Problem first = m_document.inspection().problems.front();
    m_document.select({first.node});
    emit failed(tr("Cannot run: %1").arg(problemText(first)));
    return true;
}

void RunController::start(const QString& title, const views::RunChoices& choices) {
    if (isRunning() || !m_document.finishTyping() || refuseIfFaulty()) {
        return;
    }
    std::filesystem::path file;
    try {
        m_folder = std::make_unique<TemporaryFolder>();
        file = m_folder->path() / "workload.json";
        // The paths stay as they are, and --folder says where they count from.
        Workload copy = m_document.workload();
        copy.folder.clear();
        saveWorkload(copy, file);
    } catch (const Error& error) {
        emit failed(tr("Cannot run: %1").arg(toQt(error.what())));
        return;
    }
    m_document.clearFailures();
    m_isStopping = m_hasSession = m_hasToldError = false;
    emit runningChanged(true);
    emit progressed(0, 1, tr("Starting"));
    QStringList arguments{"run", toQt(file.string()), "--db", toQt(m_results.database().string()), "--events"};
    arguments += {"--device", choices.devices.join(','), "--data", choices.dataModes.join(',')};
    arguments += {"--folder", toQt(baseFolder(m_document.workload()).string())};
    if (!choices.strategies.isEmpty()) {
        arguments += {"--strategy", choices.strategies.join(',')};
    }
    if (m_document.workload().name.empty()) {
        arguments += "--name=" + title;
    }
    m_process->start(m_program, arguments);
}

void RunController::stop() {
    if (isRunning() && !std::exchange(m_isStopping, true)) {
        m_process->terminate();
        m_killTimer->start();
    }
}

void RunController::readEvents() {
    while (m_process->canReadLine()) {
        handleEvent(parseEvent(m_process->readLine()));
    }
}

void RunController::handleEvent(const JsonObject& event) {
    const auto kind = fieldOf<std::string>(event, "event");
    if (kind == "session") {
        m_hasSession = true;
        m_results.show(SessionId{fieldOf<std::int64_t>(event, "session")});
        emit sessionStarted();
    } else if (kind == "progress") {
        m_progress = event;
        if (!m_redrawTimer->isActive()) {
            m_redrawTimer->start();
        }
    } else if (kind == "error") {
        const Problem problem{fieldOf<std::string>(event, "node"), fieldOf<std::string>(event, "message")};
        if (!m_hasSession) {
            m_document.markFailure(problem);
        }
        if (!std::exchange(m_hasToldError, true)) {
            emit failed(tr("The run met an error: %1").arg(problemText(problem)));
        }
    }
}

void RunController::markFailedNodes() {
    if (!m_results.describes(m_document.workload())) {
        return;
    }
    for (const Point& point : m_results.session()->points) {
        // A stored reason starts by naming the node, which the mark does already.
        const std::string lead = Error(point.failedNode, "").what();
        m_document.markFailure(
            {point.failedNode, point.reason.substr(point.reason.starts_with(lead) ? lead.size() : 0)});
    }
}

void RunController::showProgress() {
    m_results.reload();
    emit progressed(static_cast<int>(fieldOf<std::int64_t>(m_progress, "done")),
                    static_cast<int>(fieldOf<std::int64_t>(m_progress, "total")),
                    toQt(fieldOf<std::string>(m_progress, "text")));
}

QString RunController::troubleAtExit(int status, bool hasCrashed) {
    if (m_isStopping || (!hasCrashed && (status == 0 || m_hasToldError))) {
        return {};
    }
    const QString lastWords = QString::fromUtf8(m_process->readAllStandardError()).trimmed().section('\n', -3);
    if (!hasCrashed && lastWords.startsWith(kMessageLead)) {
        return lastWords.mid(kMessageLead.size());
    }
    QStringList sentences{hasCrashed ? tr("The measuring process crashed.")
                                     : tr("The measuring process ended with status %1.").arg(status)};
    if (m_hasSession) {
        sentences += tr("The points so far are stored.");
    }
    return (sentences.join(' ') + "\n" + lastWords).trimmed();
}

void RunController::finish(const QString& trouble) {
    m_redrawTimer->stop();
    m_killTimer->stop();
    m_folder.reset();
    m_results.reload();
    emit runningChanged(false);
    if (!trouble.isEmpty()) {
        emit failed(trouble);
    }
}

} // namespace opscope
