#include "app/window/live_meter.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/store/session_reader.h"
#include "views/state/run_place.h"
#include "views/theme/text.h"

#include <QTimer>

#include <utility>

namespace opscope {
namespace {

using views::toQt;

constexpr int kPauseMs = 80;
/// Each point is a connection, and a server may shut out a client that drops many.
constexpr int kHostPauseMs = 600;
constexpr const char* kDatabaseName = "live.db";

} // namespace

LiveMeter::LiveMeter(const QString& program, const views::RunPlace& place)
    : m_place(place), m_worker(program, this), m_pause(new QTimer(this)) {
    m_pause->setSingleShot(true);
    connect(m_pause, &QTimer::timeout, this, &LiveMeter::startWaiting);
    connect(&m_worker, &WorkerRun::sessionStarted, this, [this](qint64 id) { m_session = SessionId{id}; });
    connect(&m_worker, &WorkerRun::progressed, this, &LiveMeter::readPoint);
    connect(&m_worker, &WorkerRun::erred, this,
            [this](const Problem& problem) { fail(toQt(Error(problem.node, problem.message).what())); });
    connect(&m_worker, &WorkerRun::finished, this, [this](const QString& trouble) {
        if (!trouble.isEmpty()) {
            fail(trouble);
        }
        m_folder.reset();
        if (m_waiting && !m_pause->isActive()) {
            m_pause->start();
        }
    });
}

LiveMeter::~LiveMeter() = default;

void LiveMeter::measure(const Workload& workload, const QString& strategy, const QString& device) {
    cancel();
    // One point has nothing to be checked against but a slower strategy, which would hold up the first figure.
    m_waiting = {workload,
                 QStringList{"--strategy", strategy, "--device", device, "--no-check", "--timeline-events", "0"} +
                     m_place.flags()};
    m_pause->start(m_place.host() ? kHostPauseMs : kPauseMs);
}

void LiveMeter::cancel() {
    m_isWanted = false;
    m_waiting.reset();
    m_worker.stop();
}

void LiveMeter::startWaiting() {
    if (!m_waiting || m_worker.isRunning()) {
        return;
    }
    const Request request = *std::exchange(m_waiting, std::nullopt);
    m_isWanted = true;
    try {
        m_folder = std::make_unique<TemporaryFolder>();
        m_worker.start(request.workload, m_folder->path() / kDatabaseName, request.flags);
    } catch (const Error& error) {
        fail(toQt(error.what()));
    }
}

void LiveMeter::readPoint() {
    if (!m_isWanted) {
        return;
    }
    try {
        for (const Point& point : SessionReader(m_folder->path() / kDatabaseName).load(m_session).points) {
            m_isWanted = point.isProvisional;
            emit measured(point);
        }
    } catch (const Error& error) {
        fail(toQt(error.what()));
    }
}

void LiveMeter::fail(const QString& reason) {
    if (std::exchange(m_isWanted, false)) {
        emit failed(reason);
    }
}

} // namespace opscope
