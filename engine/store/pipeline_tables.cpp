#include "engine/store/pipeline_tables.h"

#include "engine/errors.h"

#include <algorithm>
#include <array>

namespace opscope {
namespace {

constexpr std::array<std::string_view, 3> kStateNames{"working", "starved", "blocked"};

void clear(const Database& database, PointId point, const std::string& table) {
    Statement(database, "DELETE FROM " + table + " WHERE point_id = :point").bind("point", point).run();
}

Statement rowsOf(const Database& database, PointId point, const std::string& table) {
    Statement rows(database, "SELECT * FROM " + table + " WHERE point_id = :point ORDER BY position");
    rows.bind("point", point);
    return rows;
}

void insertStages(const Database& database, PointId point, const std::vector<StageProfile>& stages) {
    Statement insert(database, R"(
        INSERT INTO stage (point_id, position, node, op, consumer, in_body, workers, elements, own_ns, starved_ns,
                           blocked_ns, queue_capacity, queue_fill)
        VALUES (:point, :position, :node, :op, nullif(:consumer, -1), :in_body, :workers, :elements, :own_ns,
                :starved_ns, :blocked_ns, nullif(:capacity, 0), iif(:capacity > 0, :fill, NULL)))");
    Statement insertShare(database, "INSERT INTO stage_share (point_id, stage, position, lane, elements, own_ns) "
                                    "VALUES (:point, :stage, :position, :lane, :elements, :own_ns)");
    insert.bind("point", point);
    insertShare.bind("point", point);
    for (int position = 0; const StageProfile& stage : stages) {
        insertShare.bind("stage", position);
        insert.bind("position", position++)
            .bind("node", stage.node)
            .bind("op", stage.op)
            .bind("consumer", stage.consumer)
            .bind("in_body", stage.isInBody)
            .bind("workers", stage.workers)
            .bind("elements", stage.elements)
            .bind("own_ns", stage.ownNs)
            .bind("starved_ns", stage.starvedNs)
            .bind("blocked_ns", stage.blockedNs)
            .bind("capacity", stage.queueCapacity)
            .bind("fill", stage.queueFill)
            .run();
        for (int place = 0; const StageShare& share : stage.shares) {
            insertShare.bind("position", place++)
                .bind("lane", share.lane)
                .bind("elements", share.elements)
                .bind("own_ns", share.ownNs)
                .run();
        }
    }
}

void insertFunctions(const Database& database, PointId point, const std::vector<FunctionProfile>& functions) {
    Statement insert(database, R"(
        INSERT INTO function (point_id, position, node, executor, storage, workers, calls, tasks, wall_ns, overhead_ns,
                              cpu_ns, peak_bytes)
        VALUES (:point, :position, :node, nullif(:executor, ''), nullif(:storage, ''), :workers, :calls, :tasks,
                :wall_ns, :overhead_ns, :cpu_ns, :peak_bytes))");
    insert.bind("point", point);
    for (int position = 0; const FunctionProfile& function : functions) {
        insert.bind("position", position++)
            .bind("node", function.node)
            .bind("executor", function.executor)
            .bind("storage", function.storage)
            .bind("workers", function.workers)
            .bind("calls", function.calls)
            .bind("tasks", function.tasks)
            .bind("wall_ns", function.wallNs)
            .bind("overhead_ns", function.overheadNs)
            .bind("cpu_ns", function.cpuNs)
            .bind("peak_bytes", function.peakBytes)
            .run();
    }
}

void insertEvents(const Database& database, PointId point, const std::vector<StageEvent>& events) {
    Statement insert(database, "INSERT INTO lane_event (point_id, position, stage, lane, state, start_ns, duration_ns) "
                               "VALUES (:point, :position, :stage, :lane, :state, :start_ns, :duration_ns)");
    insert.bind("point", point);
    for (int position = 0; const StageEvent& event : events) {
        insert.bind("position", position++)
            .bind("stage", event.stage)
            .bind("lane", event.lane)
            .bind("state", stageStateName(event.state))
            .bind("start_ns", event.startNs)
            .bind("duration_ns", event.durationNs)
            .run();
    }
}

double numberIn(const Statement& row, std::string_view column) {
    return row.real(column).value_or(0);
}

std::int32_t smallIntegerIn(const Statement& row, std::string_view column) {
    return static_cast<std::int32_t>(row.integer(column));
}

std::int32_t stageIn(const Statement& row, const std::vector<StageProfile>& stages) {
    if (row.integer("stage") < 0 || row.integer("stage") >= std::ssize(stages)) {
        throw InputError("the database is damaged: a worker's record names a stage that is not there");
    }
    return smallIntegerIn(row, "stage");
}

std::vector<StageProfile> readStages(const Database& database, PointId point) {
    std::vector<StageProfile> stages;
    for (Statement row = rowsOf(database, point, "stage"); row.next();) {
        stages.push_back({.node = row.text("node"),
                          .op = row.text("op"),
                          .consumer = row.isNull("consumer") ? -1 : smallIntegerIn(row, "consumer"),
                          .isInBody = row.integer("in_body") != 0,
                          .workers = smallIntegerIn(row, "workers"),
                          .elements = row.integer("elements"),
                          .ownNs = numberIn(row, "own_ns"),
                          .starvedNs = numberIn(row, "starved_ns"),
                          .blockedNs = numberIn(row, "blocked_ns"),
                          .queueCapacity = row.integer("queue_capacity"),
                          .queueFill = numberIn(row, "queue_fill")});
    }
    for (Statement row = rowsOf(database, point, "stage_share"); row.next();) {
        stages[static_cast<std::size_t>(stageIn(row, stages))].shares.push_back(
            {smallIntegerIn(row, "lane"), row.integer("elements"), numberIn(row, "own_ns")});
    }
    return stages;
}

std::vector<FunctionProfile> readFunctions(const Database& database, PointId point) {
    std::vector<FunctionProfile> functions;
    for (Statement row = rowsOf(database, point, "function"); row.next();) {
        functions.push_back({.node = row.text("node"),
                             .executor = row.text("executor"),
                             .storage = row.text("storage"),
                             .workers = smallIntegerIn(row, "workers"),
                             .calls = row.integer("calls"),
                             .tasks = row.integer("tasks"),
                             .wallNs = numberIn(row, "wall_ns"),
                             .overheadNs = numberIn(row, "overhead_ns"),
                             .cpuNs = numberIn(row, "cpu_ns"),
                             .peakBytes = row.integer("peak_bytes")});
    }
    return functions;
}

StageState parseStageState(const std::string& name) {
    const auto* const found = std::ranges::find(kStateNames, name);
    if (found == kStateNames.end()) {
        throw InputError("the database is damaged: '" + name + "' is no state of a stage");
    }
    return static_cast<StageState>(found - kStateNames.begin());
}

} // namespace

std::string_view stageStateName(StageState state) {
    return kStateNames.at(static_cast<std::size_t>(state));
}

void writePipeline(const Database& database, PointId point, const PipelineRecord& record) {
    for (const char* table : {"profile", "stage", "stage_share", "function"}) {
        clear(database, point, table);
    }
    if (record.isEmpty()) {
        clear(database, point, "lane_event");
        return;
    }
    Statement(database, "INSERT INTO profile (point_id, wall_ns, lanes_wall_ns, dropped_events) "
                        "VALUES (:point, :wall_ns, :lanes_wall_ns, :dropped)")
        .bind("point", point)
        .bind("wall_ns", record.wallNs)
        .bind("lanes_wall_ns", record.lanesWallNs)
        .bind("dropped", record.profile.droppedEvents)
        .run();
    insertStages(database, point, record.profile.stages);
    insertFunctions(database, point, record.profile.functions);
    if (!rowsOf(database, point, "lane_event").next()) {
        insertEvents(database, point, record.profile.events);
    }
}

PipelineRecord readPipeline(const Database& database, PointId point, bool withEvents) {
    Statement head(database, "SELECT * FROM profile WHERE point_id = :point");
    if (!head.bind("point", point).next()) {
        return {};
    }
    PipelineRecord record{.profile = {.stages = readStages(database, point),
                                      .droppedEvents = head.integer("dropped_events"),
                                      .functions = readFunctions(database, point)},
                          .wallNs = numberIn(head, "wall_ns"),
                          .lanesWallNs = numberIn(head, "lanes_wall_ns")};
    for (Statement row = rowsOf(database, point, "lane_event"); withEvents && row.next();) {
        record.profile.events.push_back({stageIn(row, record.profile.stages), smallIntegerIn(row, "lane"),
                                         parseStageState(row.text("state")), numberIn(row, "start_ns"),
                                         numberIn(row, "duration_ns")});
    }
    return record;
}

} // namespace opscope
