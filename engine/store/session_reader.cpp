#include "engine/store/session_reader.h"

#include "engine/platform/files.h"
#include "engine/store/pipeline_tables.h"
#include "engine/store/recording_tables.h"
#include "engine/store/schema.h"
#include "engine/store/session_rows.h"
#include "engine/workload/workload_file.h"

#include <algorithm>
#include <map>

namespace opscope {
namespace {

std::optional<Estimate> readEstimate(const Statement& row, std::string_view valueColumn, std::string_view lowColumn,
                                     std::string_view highColumn) {
    const std::optional<double> value = row.real(valueColumn);
    const std::optional<double> low = row.real(lowColumn);
    const std::optional<double> high = row.real(highColumn);
    if (!value || !low || !high) {
        return std::nullopt;
    }
    return Estimate{*value, *low, *high};
}

Point readPoint(const Statement& row) {
    return {
        .id = PointId{row.integer("id")},
        .strategy = row.text("strategy"),
        .device = row.text("device"),
        .threads = static_cast<int>(row.integer("threads")),
        .data = row.text("data"),
        .params = readObject(row, "params"),
        .inputElements = row.integer("input_elements"),
        .status = row.isNull("status") ? PointStatus::Ok : parsePointStatus(row.text("status")),
        .reason = row.text("reason"),
        .failedNode = row.text("failed_node"),
        .isProvisional = row.integer("provisional") != 0,
        .stopReason = row.text("stop_reason"),
        .checkedAgainst = row.text("checked_against"),
        .checkNote = row.text("check_note"),
        .timeNs = readEstimate(row, "median_ns", "low_ns", "high_ns"),
        .samples = row.integer("samples"),
        .rounds = static_cast<int>(row.integer("rounds")),
        .overheadNs = readEstimate(row, "overhead_ns", "overhead_low_ns", "overhead_high_ns"),
        .overheadShare = readEstimate(row, "overhead_share", "overhead_share_low", "overhead_share_high"),
        .overheadMethod = row.text("overhead_method"),
        .overheadReason = row.text("overhead_reason"),
        .probeNs = row.real("probe_ns"),
        .setupNs = row.real("setup_ns"),
        .compiledKernels = static_cast<int>(row.integer("compiled_kernels")),
        .cachedKernels = static_cast<int>(row.integer("cached_kernels")),
        .peakBytes = row.isNull("peak_bytes") ? std::nullopt : std::optional(row.integer("peak_bytes")),
        .pageFaults = row.real("page_faults"),
        .utilisation = row.real("utilisation"),
        .counts = {row.integer("kernels"), row.integer("launches"), row.integer("transfers"),
                   row.integer("transfer_bytes"), row.integer("syncs")},
    };
}

std::vector<Point> readPoints(const Database& database, SessionId session, std::string_view strategy) {
    Statement rows(database, "SELECT * FROM point WHERE session_id = :session AND status IS NOT NULL "
                             "AND :strategy IN ('', strategy) ORDER BY id");
    Statement parts(database, "SELECT kind, sum(exposed_ns) AS total_ns FROM op "
                              "WHERE point_id = :point AND kind <> 'kernel' GROUP BY kind ORDER BY kind");
    rows.bind("session", session).bind("strategy", strategy);
    std::vector<Point> points;
    while (rows.next()) {
        Point& point = points.emplace_back(readPoint(rows));
        parts.bind("point", point.id);
        while (point.overheadNs && parts.next()) {
            point.overheadParts.push_back({parts.text("kind"), parts.real("total_ns")});
        }
    }
    return points;
}

/// Whether a node takes its executor or its storage from the parameter.
bool choosesHowToRun(const std::string& param, const DrawnGraph& graph) {
    return std::ranges::any_of(graph.nodes, [&](const DrawnNode& node) {
        const auto namesIt = [&](const auto& attribute) {
            return (attribute.first == "executor" || attribute.first == "storage") &&
                   attribute.second == JsonValue(param);
        };
        return std::ranges::any_of(node.attributes, namesIt) ||
               std::ranges::any_of(node.bodies, [&](const DrawnGraph& body) { return choosesHowToRun(param, body); });
    });
}

/// Points that differ only in executor or storage do the same work, so they compete.
void addExcess(Session& session) {
    const auto workOf = [&](const Point& point) {
        Params params = point.params;
        std::erase_if(params, [&](const auto& param) { return choosesHowToRun(param.first, session.workload.graph); });
        return toJson(params);
    };
    std::map<std::string, std::vector<std::pair<double, Point*>>> rivals;
    for (Point& point : session.points) {
        if (point.status == PointStatus::Ok && point.timeNs) {
            rivals[workOf(point)].emplace_back(point.timeNs->value, &point);
        }
    }
    for (const auto& [work, timed] : rivals) {
        const double fastestNs = std::ranges::min(timed).first;
        for (const auto& [ns, point] : timed) {
            point->excessNs = ns - fastestNs;
        }
    }
}

} // namespace

std::filesystem::path defaultDatabasePath() {
    return userDataFolder() / "sessions.db";
}

SessionReader::SessionReader(const std::filesystem::path& path)
    : m_database(std::make_unique<Database>(openSessionDatabase(path))) {}

SessionReader::~SessionReader() = default;

std::vector<SessionSummary> SessionReader::sessions() const {
    return readSummaries(*m_database, Shelf::Kept);
}

SessionId SessionReader::find(std::string_view idOrName) const {
    return findSession(*m_database, idOrName, Shelf::Kept);
}

Session SessionReader::loadSeries(SessionId id, std::string_view strategy) const {
    // The status comes first, so that a session that reads as finished has all its points.
    Session session{.summary = readSummary(*m_database, id)};
    refuseUnlessOn(Shelf::Kept, session.summary);

    const Transaction snapshot(*m_database, Transaction::Access::Read);
    const Statement row = selectSession(
        *m_database, id,
        "workload, folder, settings, machine, (SELECT count(*) FROM point WHERE session_id = :id) AS planned");
    session.workload = parseWorkload(row.text("workload"));
    session.workload.folder = row.text("folder");
    session.settings = readObject(row, "settings");
    session.machine = readObject(row, "machine");
    session.plannedPoints = static_cast<int>(row.integer("planned"));
    session.disturbances = readDisturbances(*m_database, id);
    session.points = readPoints(*m_database, id, strategy);
    addExcess(session);
    return session;
}

std::vector<Point> SessionReader::plannedPoints(SessionId id) const {
    Statement rows(*m_database, "SELECT * FROM point WHERE session_id = :session ORDER BY id");
    rows.bind("session", id);
    std::vector<Point> points;
    while (rows.next()) {
        const Point stored = readPoint(rows);
        points.push_back({stored.id, stored.strategy, stored.device, stored.threads, stored.data, stored.params,
                          stored.inputElements});
    }
    return points;
}

std::vector<OpRecord> SessionReader::ops(PointId point) const {
    Statement rows(*m_database, "SELECT * FROM op WHERE point_id = :point ORDER BY position");
    rows.bind("point", point);
    std::vector<OpRecord> records;
    while (rows.next()) {
        records.push_back({rows.text("node"), rows.text("op"), rows.text("kind"), rows.text("requested_device"),
                           rows.text("device"), rows.text("reason"), rows.integer("calls"), rows.real("total_ns"),
                           rows.real("exposed_ns"), rows.integer("bytes"), rows.text("source")});
    }
    return records;
}

PipelineRecord SessionReader::pipeline(PointId point, bool withEvents) const {
    const Transaction snapshot(*m_database, Transaction::Access::Read);
    return readPipeline(*m_database, point, withEvents);
}

PackedTimeline SessionReader::timeline(PointId point) const {
    return readTimeline(*m_database, point);
}

std::vector<CodeListing> SessionReader::code(PointId point) const {
    return readCode(*m_database, point);
}

} // namespace opscope
