#include "engine/store/session_writer.h"

#include "engine/errors.h"
#include "engine/platform/process_identity.h"
#include "engine/store/pipeline_tables.h"
#include "engine/store/recording_tables.h"
#include "engine/store/schema.h"
#include "engine/store/session_labels.h"
#include "engine/store/session_rows.h"
#include "engine/workload/workload_file.h"

namespace opscope {
namespace {

template <class Id>
Id insertRow(Statement& insert) {
    insert.next();
    const Id id{insert.integer("id")};
    insert.run();
    return id;
}

SessionId insertSession(const Database& database, const Session& plan) {
    Statement insert(
        database,
        "INSERT INTO session (name, workload_name, writer, settings, machine, workload, folder, origin, notes) "
        "VALUES (:name, :workload_name, :writer, :settings, :machine, :workload, :folder, :origin, :notes) "
        "RETURNING id");
    insert.bind("name", plan.summary.name)
        .bind("workload_name", plan.workload.name)
        .bind("writer", processIdentity())
        .bind("settings", toJson(plan.settings))
        .bind("machine", toJson(plan.machine))
        .bind("workload", formatWorkload(plan.workload))
        .bind("folder", plan.workload.folder)
        .bind("origin", originName(plan.summary.origin))
        .bind("notes", checkedNotes(plan.summary.notes));
    return insertRow<SessionId>(insert);
}

void takeOver(const Database& database, SessionId id) {
    Statement row(database, "SELECT status, writer FROM session WHERE id = :id");
    const SessionStatus status =
        row.bind("id", id).next() ? parseSessionStatus(row.text("status")) : SessionStatus::Finished;
    if (status == SessionStatus::Finished || (status == SessionStatus::Running && isProcessAlive(row.text("writer")))) {
        throw InputError("another program has resumed the session meanwhile");
    }
    Statement(database, "UPDATE session SET status = 'running', ended = NULL, writer = :writer WHERE id = :id")
        .bind("writer", processIdentity())
        .bind("id", id)
        .run();
}

std::vector<PointId> insertPlannedPoints(const Database& database, SessionId session, std::span<const Point> points) {
    Statement insert(database, "INSERT INTO point (session_id, strategy, device, threads, data, params, input_elements)"
                               " VALUES (:session, :strategy, :device, :threads, :data, :params, :input_elements)"
                               " RETURNING id");
    insert.bind("session", session);
    std::vector<PointId> ids;
    for (const Point& point : points) {
        insert.bind("strategy", point.strategy)
            .bind("device", point.device)
            .bind("threads", point.threads)
            .bind("data", point.data)
            .bind("params", toJson(point.params))
            .bind("input_elements", point.inputElements);
        ids.push_back(insertRow<PointId>(insert));
    }
    return ids;
}

void bindEstimate(Statement& statement, const std::string& name, const std::optional<Estimate>& estimate) {
    if (estimate) {
        statement.bind(name, estimate->value).bind(name + "_low", estimate->low).bind(name + "_high", estimate->high);
    }
}

void updatePoint(const Database& database, PointId id, const Point& point) {
    // A parameter that is not bound is null.
    Statement update(database, R"(
        UPDATE point SET
            status = :status, reason = nullif(:reason, ''), failed_node = nullif(:failed_node, ''),
            provisional = :provisional, stop_reason = nullif(:stop_reason, ''),
            checked_against = nullif(:checked_against, ''), check_note = nullif(:check_note, ''),
            rounds = :rounds, samples = :samples,
            median_ns = :time, low_ns = :time_low, high_ns = :time_high,
            overhead_ns = :overhead, overhead_low_ns = :overhead_low, overhead_high_ns = :overhead_high,
            overhead_share = :share, overhead_share_low = :share_low, overhead_share_high = :share_high,
            overhead_method = nullif(:overhead_method, ''), overhead_reason = nullif(:overhead_reason, ''),
            probe_ns = :probe_ns, setup_ns = :setup_ns, compiled_kernels = :compiled_kernels,
            cached_kernels = :cached_kernels, peak_bytes = :peak_bytes, page_faults = :page_faults,
            utilisation = :utilisation, kernels = :kernels, launches = :launches, transfers = :transfers,
            transfer_bytes = :transfer_bytes, syncs = :syncs
        WHERE id = :id)");
    bindEstimate(update, "time", point.timeNs);
    bindEstimate(update, "overhead", point.overheadNs);
    bindEstimate(update, "share", point.overheadShare);
    if (point.isTraced()) {
        update.bind("kernels", point.counts.kernels)
            .bind("launches", point.counts.launches)
            .bind("transfers", point.counts.transfers)
            .bind("transfer_bytes", point.counts.transferBytes)
            .bind("syncs", point.counts.syncs);
    }
    update.bind("id", id)
        .bind("status", statusName(point.status))
        .bind("reason", point.reason)
        .bind("failed_node", point.failedNode)
        .bind("provisional", point.isProvisional)
        .bind("stop_reason", point.stopReason)
        .bind("checked_against", point.checkedAgainst)
        .bind("check_note", point.checkNote)
        .bind("rounds", point.rounds)
        .bind("samples", point.samples)
        .bind("overhead_method", point.overheadMethod)
        .bind("overhead_reason", point.overheadReason)
        .bind("probe_ns", point.probeNs)
        .bind("setup_ns", point.setupNs)
        .bind("compiled_kernels", point.compiledKernels)
        .bind("cached_kernels", point.cachedKernels)
        .bind("peak_bytes", point.peakBytes)
        .bind("page_faults", point.pageFaults)
        .bind("utilisation", point.utilisation)
        .run();
}

void replaceOps(const Database& database, PointId id, std::span<const OpRecord> ops) {
    Statement(database, "DELETE FROM op WHERE point_id = :point").bind("point", id).run();
    Statement insert(database, R"(
        INSERT INTO op (point_id, position, node, op, kind, requested_device, device, reason, calls, total_ns,
                        exposed_ns, bytes, source)
        VALUES (:point, :position, :node, :op, :kind, :requested_device, :device, :reason, :calls, :total_ns,
                :exposed_ns, :bytes, :source))");
    insert.bind("point", id);
    int position = 0;
    for (const OpRecord& op : ops) {
        insert.bind("position", position++)
            .bind("node", op.node)
            .bind("op", op.op)
            .bind("kind", op.kind)
            .bind("requested_device", op.requestedDevice)
            .bind("device", op.device)
            .bind("reason", op.reason)
            .bind("calls", op.calls)
            .bind("total_ns", op.totalNs)
            .bind("exposed_ns", op.exposedNs)
            .bind("bytes", op.bytes)
            .bind("source", op.source)
            .run();
    }
}

void insertSamples(const Database& database, PointId id, std::span<const SampleSeries> samples) {
    Statement insert(database, "INSERT INTO sample (point_id, round, kind, position, process, calls, ns) "
                               "VALUES (:point, :round, :kind, :position, :process, :calls, :ns)");
    insert.bind("point", id);
    for (const SampleSeries& series : samples) {
        insert.bind("round", series.round)
            .bind("kind", series.kind)
            .bind("process", series.process)
            .bind("calls", series.calls);
        int position = 0;
        for (const double ns : series.timesNs) {
            insert.bind("position", position++).bind("ns", ns).run();
        }
    }
}

} // namespace

SessionWriter::SessionWriter(const std::filesystem::path& path, const Session& plan)
    : m_database(openSessionDatabase(path)) {
    Transaction transaction(m_database, Transaction::Access::Write);
    m_id = insertSession(m_database, plan);
    insertTags(m_database, m_id, plan.summary.tags);
    m_points = insertPlannedPoints(m_database, m_id, plan.points);
    transaction.commit();
}

SessionWriter::SessionWriter(const std::filesystem::path& path, SessionId interrupted)
    : m_database(openSessionDatabase(path)), m_id(interrupted) {
    Transaction transaction(m_database, Transaction::Access::Write);
    takeOver(m_database, m_id);
    Statement points(m_database, "SELECT id FROM point WHERE session_id = :id ORDER BY id");
    points.bind("id", m_id);
    while (points.next()) {
        m_points.push_back(PointId{points.integer("id")});
    }
    transaction.commit();
}

SessionWriter::~SessionWriter() {
    try {
        if (!m_isFinished) {
            end(SessionStatus::Interrupted);
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): it reads as interrupted once this process ends
    }
}

void SessionWriter::commit(std::size_t index, const Point& point, std::span<const OpRecord> ops,
                           std::span<const SampleSeries> samples, const PipelineRecord& pipeline,
                           const Recording& recording) {
    const PointId id = m_points.at(index);
    Transaction transaction(m_database, Transaction::Access::Write);
    updatePoint(m_database, id, point);
    replaceOps(m_database, id, ops);
    insertSamples(m_database, id, samples);
    writePipeline(m_database, id, pipeline);
    writeRecording(m_database, id, recording);
    transaction.commit();
}

void SessionWriter::setDisturbances(std::span<const Disturbance> disturbances) {
    JsonList list;
    for (const Disturbance& disturbance : disturbances) {
        list.emplace_back(JsonObject{{"kind", disturbance.kind}, {"text", disturbance.text}});
    }
    Statement(m_database, "UPDATE session SET disturbances = :list WHERE id = :id")
        .bind("list", toJson(list))
        .bind("id", m_id)
        .run();
}

void SessionWriter::finish(SessionStatus status) {
    end(status);
    m_isFinished = true;
}

void SessionWriter::end(SessionStatus status) {
    Statement(m_database,
              "UPDATE session SET status = :status, ended = strftime('%Y-%m-%dT%H:%M:%SZ', 'now') WHERE id = :id")
        .bind("status", statusName(status))
        .bind("id", m_id)
        .run();
}

} // namespace opscope
