#pragma once

#include "app/window/worker_run.h"
#include "engine/store/session.h"

#include <optional>

namespace opscope {

namespace views {
class RunPlace;
}

/// Measures the one point that was asked for last. Each goes to a scratch database, so the user's gets no session.
class LiveMeter : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of opscope-cli.
    LiveMeter(const QString& program, const views::RunPlace& place);
    ~LiveMeter() override;

    /// Starts once the requests pause. Nothing more is heard of an earlier one.
    void measure(const Workload& workload, const QString& strategy, const QString& device);
    void cancel();

signals:
    /// After each round.
    void measured(const Point& point);
    void failed(const QString& reason);

private:
    struct Request {
        Workload workload;
        QStringList flags;
    };

    void startWaiting();
    void readPoint();
    void fail(const QString& reason);

    const views::RunPlace& m_place;
    /// It outlives the worker, which writes there.
    std::unique_ptr<TemporaryFolder> m_folder;
    WorkerRun m_worker;
    QTimer* m_pause;
    std::optional<Request> m_waiting;
    SessionId m_session{};
    /// Whether anyone still wants to hear from the worker.
    bool m_isWanted = false;
};

} // namespace opscope
