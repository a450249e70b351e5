#include "app/window/run_controller.h"

#include "engine/errors.h"
#include "engine/measure/settings.h"
#include "engine/measure/time_left.h"
#include "views/bars/run_bar.h"
#include "views/state/document.h"
#include "views/state/framework_catalog.h"
#include "views/state/results.h"
#include "views/state/run_place.h"
#include "views/theme/text.h"

#include <QTimer>

#include <algorithm>
#include <utility>

namespace opscope {
namespace {

using views::toQt;

/// The window shares the processor with what is being timed, so it redraws seldom.
constexpr int kRedrawIntervalMs = 400;

QString problemText(const Problem& problem) {
    return toQt(Error(problem.node, problem.message).what());
}

bool hasMeasured(const SessionReader& reader, SessionId session, const QString& functionFile) {
    try {
        const std::vector<Point> points = reader.plannedPoints(session);
        return std::ranges::count(points, ownFunctionIn(functionFile.toStdString()).series, &Point::strategy) > 0;
    } catch (const Error&) {
        // The run itself tells of a session or a file that has gone.
        return false;
    }
}

} // namespace

RunController::RunController(views::Document& document, views::Results& results,
                             const views::FrameworkCatalog& frameworks, const QString& program)
    : m_document(document), m_results(results), m_frameworks(frameworks), m_worker(new WorkerRun(program, this)),
      m_redrawTimer(new QTimer(this)) {
    m_redrawTimer->setSingleShot(true);
    m_redrawTimer->setInterval(kRedrawIntervalMs);
    connect(m_redrawTimer, &QTimer::timeout, this, &RunController::showProgress);
    connect(&results, &views::Results::sessionChanged, this, &RunController::markFailedNodes);
    connect(m_worker, &WorkerRun::sessionStarted, this, [this](qint64 id) {
        m_sessions.push_back(SessionId{id});
        if (!m_isTrial) {
            m_results.show(SessionId{id});
        }
        emit sessionStarted();
    });
    connect(m_worker, &WorkerRun::progressed, this, [this](const RunProgress& progress) {
        m_progress = progress;
        if (!m_redrawTimer->isActive()) {
            m_redrawTimer->start();
        }
    });
    connect(m_worker, &WorkerRun::remarked, this, [this](const QString& text) {
        if (m_sessions.empty()) {
            emit progressed(0, 1, text);
        }
    });
    connect(m_worker, &WorkerRun::erred, this, &RunController::tellOf);
    connect(m_worker, &WorkerRun::finished, this, &RunController::finish);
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

void RunController::start(const QString& title, const views::RunChoices& choices, const views::RunPlace& place) {
    if (isRunning() || refuseIfFaulty()) {
        return;
    }
    QStringList flags{"--device", choices.devices.join(','), "--data", choices.dataModes.join(',')};
    if (!choices.strategies.isEmpty()) {
        flags += {"--strategy", choices.strategies.join(',')};
    }
    if (!choices.frameworks.isEmpty()) {
        flags += {"--framework", choices.frameworks.join(',')};
    }
    flags += place.flags() + pythonFlags(!place.host());
    if (m_document.workload().name.empty()) {
        flags += "--name=" + title;
    }
    begin(true);
    try {
        m_worker->start(m_document.workload(), m_results.database(), flags);
    } catch (const Error& error) {
        finish(tr("Cannot run: %1").arg(toQt(error.what())));
    }
}

void RunController::rerun(const std::vector<SessionId>& sessions, const QStringList& extraFlags) {
    if (isRunning()) {
        return;
    }
    QStringList command{"rerun"};
    for (const SessionId id : sessions) {
        command += QString::number(static_cast<qint64>(id));
    }
    begin(false);
    m_worker->start(command + extraFlags + pythonFlags(runsAgainHere(sessions.back()), sessions), m_results.database());
}

void RunController::resume(SessionId session) {
    if (!isRunning()) {
        begin(false);
        m_worker->start(QStringList{"resume", QString::number(static_cast<qint64>(session))} +
                            pythonFlags(runsAgainHere(session), {session}),
                        m_results.database());
    }
}

bool RunController::runsAgainHere(SessionId stored) const {
    try {
        return !knownHostNamed(hostNameOf(m_results.reader().load(stored).machine));
    } catch (const Error&) {
        return true; // The run itself tells of it.
    }
}

QStringList RunController::pythonFlags(bool isHere, const std::vector<SessionId>& stored) const {
    QStringList flags;
    if (isHere && !m_frameworks.python().isEmpty()) {
        flags += "--python=" + m_frameworks.python();
    }
    const QString& file = m_frameworks.ownFunction();
    const auto wantsIt = [&](SessionId session) { return hasMeasured(m_results.reader(), session, file); };
    if (!file.isEmpty() && (stored.empty() || std::ranges::any_of(stored, wantsIt))) {
        flags += "--function=" + file;
    }
    return flags;
}

void RunController::tryRemedy(SessionId session, const QStringList& flags) {
    if (!isRunning()) {
        m_isTrial = true;
        startCommand(QStringList{"apply", QString::number(static_cast<qint64>(session))} + flags);
    }
}

void RunController::begin(bool isOfDocument) {
    m_document.clearFailures();
    m_sessions.clear();
    m_isOfDocument = isOfDocument;
    emit runningChanged(true);
    emit progressed(0, 1, tr("Starting"));
}

void RunController::startCommand(const QStringList& command) {
    if (!isRunning()) {
        begin(false);
        m_worker->start(command, m_results.database());
    }
}

void RunController::stop() {
    emit stopWanted();
    m_redrawTimer->stop();
    m_worker->stop();
}

void RunController::tellOf(const Problem& problem) {
    if (m_isOfDocument && m_sessions.empty()) {
        m_document.markFailure(problem);
    }
    emit failed(tr("The run met an error: %1").arg(problemText(problem)));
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
    if (!m_isTrial) {
        m_results.reload();
    }
    QStringList parts{m_progress.text};
    if (m_progress.leftNs > 0) {
        parts.prepend(toQt(timeLeftText(m_progress.leftNs)));
    }
    emit progressed(m_progress.done, m_progress.total, parts.join(" · "));
}

void RunController::finish(const QString& trouble) {
    m_redrawTimer->stop();
    m_results.reload();
    emit runningChanged(false);
    if (std::exchange(m_isTrial, false)) {
        emit trialEnded(std::exchange(m_sessions, {}), trouble);
        return;
    }
    if (!trouble.isEmpty()) {
        emit failed(m_sessions.empty() ? trouble : trouble + tr("\nThe points so far are stored."));
    }
    if (!m_sessions.empty()) {
        emit sessionsMeasured(std::exchange(m_sessions, {}));
    }
}

} // namespace opscope
