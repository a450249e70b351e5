#include "engine/measure/coordinator.h"

#include "engine/check/lower.h"
#include "engine/devices/host_device.h"
#include "engine/measure/device_survey.h"
#include "engine/measure/forecast.h"
#include "engine/measure/point_names.h"
#include "engine/measure/statistics.h"
#include "engine/measure/summary.h"
#include "engine/measure/time_left.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace opscope {
namespace {

/// The part of a point's budget that a call may take whose only use is to check that point.
constexpr double kReferenceBudgetShare = 0.2;

class Coordinator {
public:
    explicit Coordinator(const SessionJob& job)
        : m_plan(job.plan), m_settings(job.settings), m_startWorker(job.startWorker), m_writer(job.writer),
          m_order(visitingOrder(m_plan.points)), m_points(m_plan.points), m_histories(m_points.size()),
          m_paces(m_points.size()), m_progress{.total = std::ssize(m_points) * m_settings.maxRounds} {
        for (const auto& [index, soFar] : job.soFar) {
            const Point& point = m_points.at(index) = soFar.point;
            m_histories[index] = {soFar.rounds, soFar.spentNs};
            m_paces[index] = {!point.isProvisional, point.rounds, soFar.spentNs / std::max(point.rounds, 1),
                              soFar.spentNs};
            m_progress.done += point.isProvisional ? point.rounds : m_settings.maxRounds;
        }
    }

    std::size_t turns() const { return m_order.size(); }
    bool isFinished() const { return std::ranges::all_of(m_paces, &PointPace::isFinished); }
    const Progress& progress() const { return m_progress; }

    /// Gives the point whose turn it is a round, if it needs one.
    bool takeTurn(std::size_t turn) {
        if (turn >= m_order.size() || m_paces[m_order[turn]].isFinished) {
            return false;
        }
        visit(m_order[turn]);
        return true;
    }

    void endRound() {
        if (m_worker) {
            m_worker->finish();
        }
        m_worker.reset();
        m_referenceParams.reset();
    }

    void endSession() {
        const bool isCutShort = std::ranges::any_of(m_points, &Point::isProvisional);
        m_writer.finish(isCutShort ? SessionStatus::Interrupted : SessionStatus::Finished);
    }

    /// Beside those of the session's earlier runs.
    void note(std::vector<Disturbance> disturbances) {
        for (const Disturbance& earlier : m_plan.disturbances) {
            if (std::ranges::count(disturbances, earlier.kind, &Disturbance::kind) == 0) {
                disturbances.push_back(earlier);
            }
        }
        m_writer.setDisturbances(disturbances);
    }

private:
    struct History {
        std::vector<RoundResult> rounds;
        double spentNs = 0;
    };

    void visit(std::size_t index) {
        const Point& planned = m_plan.points[index];
        const History& history = m_histories[index];
        RoundRequest request{.params = planned.params,
                             .strategy = runsInPython(planned) ? Strategy::Graph : parseStrategy(planned.strategy),
                             .device = planned.device,
                             .threads = planned.threads,
                             .startsOnHost = planned.data == "host",
                             .isPlacementStrict = m_settings.isPlacementStrict,
                             .logsPlacement = m_settings.logsPlacement && history.rounds.empty(),
                             .memoryCapBytes = m_settings.memoryCapBytes,
                             .budgetNs = m_settings.budgetNs - history.spentNs,
                             .timelineEvents =
                                 history.rounds.empty() ? static_cast<std::size_t>(m_settings.timelineEvents) : 0,
                             .script = scriptOf(planned)};
        if (!history.rounds.empty()) {
            request.overheadMethod = history.rounds.front().timings.overheadMethod;
        } else if (std::string reason = reasonToSkip(planned); !reason.empty()) {
            record(index, {PointStatus::Skipped, std::move(reason)});
            return;
        } else if (m_settings.checksOutputs && request.script.file.empty()) {
            request.checksOutputs = true;
            provideReference(request);
        }
        // A later round is meant to fit what is left, but only one that takes a whole budget shows a hang.
        RoundResult result = ask(request, m_settings.budgetNs);
        record(index, std::move(result), m_wasWorkerKilled);
    }

    ScriptRequest scriptOf(const Point& planned) const {
        if (!runsInPython(planned)) {
            return {};
        }
        const auto function = std::ranges::find(m_settings.functions, planned.strategy, &OwnFunction::series);
        return {planned.strategy, m_settings.python.program,
                function == m_settings.functions.end() ? "" : function->file};
    }

    std::string reasonToSkip(const Point& planned) const {
        return planned.status == PointStatus::Skipped ? planned.reason
                                                      : forecastOverrun(planned, m_points, m_settings.budgetNs);
    }

    RoundResult ask(const RoundRequest& request, double limitNs) {
        if (!m_worker) {
            m_worker = m_startWorker();
        }
        RoundResult result = m_worker->measure(request, limitNs);
        m_referenceParams = result.holdsReference ? std::optional(request.params) : std::nullopt;
        m_wasWorkerKilled = m_worker->wasKilled();
        if (!m_worker->isUsable()) {
            m_worker.reset();
        }
        return result;
    }

    /// The outputs of the first point at some parameters serve those that follow. If there was no such point, or its
    /// worker is lost, a simpler strategy is called once. Retrace is slower than graph and no simpler than eager.
    /// Only the host makes a reference, so for an accelerator or a script any of the three will do.
    void provideReference(const RoundRequest& point) {
        const bool isHostOnly = point.script.series.empty() && point.device == kHostDeviceName &&
                                !pinsToAccelerator(*lower(m_plan.workload, point.params));
        for (const Strategy strategy : {Strategy::Eager, Strategy::Graph, Strategy::Vectorized}) {
            if (m_referenceParams == point.params || (isHostOnly && strategy >= point.strategy)) {
                return;
            }
            if (!m_slowReferences.contains(strategy) && !hasFallenThrough(strategy, point.params)) {
                const RoundRequest request{.params = point.params,
                                           .strategy = strategy,
                                           .threads = point.threads,
                                           .memoryCapBytes = point.memoryCapBytes,
                                           .budgetNs = kReferenceBudgetShare * m_settings.budgetNs,
                                           .checksOutputs = true,
                                           .takesSamples = false};
                if (ask(request, request.budgetNs).status == PointStatus::Timeout) {
                    m_slowReferences.insert(strategy);
                }
            }
        }
    }

    bool hasFallenThrough(Strategy strategy, const Params& params) const {
        return std::ranges::any_of(m_points, [&](const Point& point) {
            return point.status != PointStatus::Ok && point.strategy == strategyName(strategy) &&
                   point.device == kHostDeviceName && point.params == params;
        });
    }

    /// Nothing if the point is to have another round.
    std::string reasonToStop(const Point& point, const History& history) const {
        if (point.rounds >= m_settings.rounds && point.timeNs &&
            relativeHalfWidth(*point.timeNs) <= m_settings.precision) {
            return "tight";
        }
        if (point.rounds >= m_settings.maxRounds) {
            return "rounds";
        }
        const RoundResult& last = history.rounds.back();
        const double nextRoundNs = last.elapsedNs - last.setupNs;
        return history.spentNs + nextRoundNs > m_settings.budgetNs ? "budget" : "";
    }

    /// Placement seldom changes along a sweep, so a series' log is passed on only where it does.
    std::vector<std::string> unlessLogged(const Point& point, std::vector<std::string> log) {
        if (log.empty() || !m_logs.emplace(point.strategy, point.device, point.data, log).second) {
            return {};
        }
        log.insert(log.begin(),
                   fmt::format("Placement of {}, data {}:", describePoint(point, m_plan.workload.sweep), point.data));
        return log;
    }

    /// A point whose worker was killed is not at fault. It stays provisional, with the rounds that it has, and waits
    /// for the session to be resumed.
    void record(std::size_t index, RoundResult result, bool wasKilled = false) {
        History& history = m_histories[index];
        Point& point = m_points[index];
        const int round = static_cast<int>(history.rounds.size());
        std::vector<std::string> log = unlessLogged(point, std::move(result.placementLog));
        const double roundNs = result.elapsedNs - result.setupNs;
        if (result.status == PointStatus::Ok) {
            history.spentNs += roundNs;
            const Recording recording = std::exchange(result.recording, {});
            history.rounds.push_back(std::move(result));
            point = summarisePoint(m_plan.points[index], history.rounds);
            point.stopReason = reasonToStop(point, history);
            point.isProvisional = point.stopReason.empty();
            m_writer.commit(index, point, summariseOps(point, history.rounds), rawSamples(history.rounds.back(), round),
                            summarisePipeline(history.rounds), recording);
        } else if (result.status == PointStatus::Timeout && round > 0) {
            point.stopReason = "budget";
            point.isProvisional = false;
            m_writer.commit(index, point, summariseOps(point, history.rounds), {}, summarisePipeline(history.rounds));
        } else if (!wasKilled || round == 0) {
            point = m_plan.points[index];
            point.isProvisional = wasKilled;
            point.status = result.status;
            point.reason = std::move(result.reason);
            point.failedNode = std::move(result.failedNode);
            point.checkedAgainst = std::move(result.checkedAgainst);
            m_writer.commit(index, point);
        }
        const bool goesOn = point.isProvisional && !wasKilled;
        m_progress.done += goesOn ? 1 : m_settings.maxRounds - round;
        m_paces[index] = {!goesOn, point.rounds, point.rounds > 0 ? roundNs : 0, history.spentNs};
        m_progress.text = fmt::format("round {}: {}", round + 1, describePoint(point, m_plan.workload.sweep));
        m_progress.placementLog = std::move(log);
        m_progress.leftNs = forecastTimeLeftNs(m_paces, m_settings);
    }

    const Session& m_plan;
    const RunSettings& m_settings;
    const WorkerFactory& m_startWorker;
    SessionWriter& m_writer;
    std::vector<std::size_t> m_order;

    /// All in the order of the plan's points.
    std::vector<Point> m_points;
    std::vector<History> m_histories;
    std::vector<PointPace> m_paces;
    Progress m_progress;
    std::set<std::tuple<std::string, std::string, std::string, std::vector<std::string>>> m_logs;

    std::unique_ptr<Worker> m_worker;
    /// During the latest request.
    bool m_wasWorkerKilled = false;
    /// The parameters for which the worker holds reference outputs.
    std::optional<Params> m_referenceParams;
    /// Points come in order of size, so a strategy that was too slow as a reference is not tried again.
    std::set<Strategy> m_slowReferences;
};

Progress progressOfAll(const std::vector<Coordinator>& sessions, const Coordinator& latest) {
    Progress all{.text = latest.progress().text, .placementLog = latest.progress().placementLog};
    for (const Coordinator& session : sessions) {
        all.done += session.progress().done;
        all.total += session.progress().total;
        all.leftNs += session.progress().leftNs;
    }
    return all;
}

} // namespace

void measureSessions(std::span<const SessionJob> jobs, const ProgressListener& listener,
                     const DisturbanceWatch& watch) {
    std::vector<Coordinator> sessions(jobs.begin(), jobs.end());
    const std::size_t turns = std::ranges::max_element(sessions, {}, &Coordinator::turns)->turns();
    const auto disturbancesSoFar = [&] { return watch ? watch() : std::vector<Disturbance>(); };
    disturbancesSoFar();
    for (std::size_t round = 0; !std::ranges::all_of(sessions, &Coordinator::isFinished); ++round) {
        for (std::size_t turn = 0; turn < turns; ++turn) {
            // They go first in turn, since the second finds the machine warm.
            for (std::size_t place = 0; place < sessions.size(); ++place) {
                if (Coordinator& session = sessions[(place + round) % sessions.size()]; session.takeTurn(turn)) {
                    listener(progressOfAll(sessions, session));
                }
            }
        }
        // A worker's processor time counts as this process's own only once it has ended.
        std::ranges::for_each(sessions, &Coordinator::endRound);
        const std::vector<Disturbance> disturbances = disturbancesSoFar();
        for (Coordinator& session : sessions) {
            session.note(disturbances);
        }
    }
    std::ranges::for_each(sessions, &Coordinator::endSession);
}

} // namespace opscope
