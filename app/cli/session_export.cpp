#include "app/cli/session_export.h"

#include "app/cli/session_json.h"
#include "engine/analysis/csv_table.h"
#include "engine/analysis/trace_overview.h"
#include "engine/store/session_writer.h"
#include "engine/workload/workload_file.h"

#include <algorithm>
#include <array>

namespace opscope::cli {
namespace {

constexpr std::array<std::string_view, 4> kLeadingColumns{"session", "session_name", "point_id", "strategy"};
constexpr std::array kCounts{"kernels", "launches", "transfers", "transfer_bytes", "syncs"};

JsonList& pointsIn(JsonObject& session) {
    return std::get<JsonList>(std::ranges::find(session, "points", &JsonObject::value_type::first)->second);
}

JsonValue valueUnder(const JsonObject* object, std::string_view key) {
    const JsonValue* value = object != nullptr ? findKey(*object, key) : nullptr;
    return value != nullptr ? *value : JsonValue();
}

/// A parameter that has the name of another column is `params.NAME`.
void addParams(JsonObject& cells, const Params& params) {
    JsonObject named;
    for (const auto& [name, value] : params) {
        const bool isTaken = findKey(cells, name) != nullptr || name.starts_with("overhead_");
        named.emplace_back(isTaken ? "params." + name : name, value);
    }
    cells.insert(std::ranges::find(cells, "input_elements", &JsonObject::value_type::first), named.begin(),
                 named.end());
}

JsonObject cellsOf(const Session& session, const Point& point, const JsonObject& fields) {
    JsonObject cells{{"session", static_cast<std::int64_t>(session.summary.id)},
                     {"session_name", session.summary.name}};
    for (const auto& [key, value] : fields) {
        if (key == "counts") {
            for (const char* count : kCounts) {
                cells.emplace_back(count, valueUnder(value.as<JsonObject>(), count));
            }
        } else if (key != "overhead_parts_ns" && value.as<JsonList>() == nullptr && value.as<JsonObject>() == nullptr) {
            cells.emplace_back(key, value);
        }
    }
    addParams(cells, point.params);
    for (const OverheadPart& part : point.overheadParts) {
        cells.emplace_back("overhead_" + part.kind + "_ns", cellOf(part.totalNs));
    }
    return cells;
}

JsonList samplesAsJson(const std::vector<SampleSeries>& samples) {
    JsonList list;
    for (const SampleSeries& series : samples) {
        list.emplace_back(JsonObject{{"round", std::int64_t{series.round}},
                                     {"process", series.process},
                                     {"kind", series.kind},
                                     {"calls", series.calls},
                                     {"ns", JsonList(series.timesNs.begin(), series.timesNs.end())}});
    }
    return list;
}

} // namespace

std::string exportedCsv(const Session& session, const SessionReader& reader, std::span<const Point> points) {
    JsonObject shown = sessionAsJson(session, reader, false, points);
    std::vector<std::string> columns(kLeadingColumns.begin(), kLeadingColumns.end());
    std::vector<JsonObject> rows;
    rows.reserve(points.size());
    for (const JsonValue& fields : pointsIn(shown)) {
        rows.push_back(cellsOf(session, points[rows.size()], *fields.as<JsonObject>()));
        for (const auto& cell : rows.back()) {
            if (std::ranges::find(columns, cell.first) == columns.end()) {
                columns.push_back(cell.first);
            }
        }
    }
    CsvTable table(columns);
    for (const JsonObject& row : rows) {
        JsonList cells;
        for (const std::string& column : columns) {
            cells.push_back(valueUnder(&row, column));
        }
        table.addRow(cells);
    }
    return table.text();
}

std::string exportedJson(const Session& session, const SessionReader& reader, std::span<const Point> points) {
    JsonObject fields = sessionAsJson(session, reader, true, points);
    for (auto point = points.begin(); JsonValue & entry : pointsIn(fields)) {
        std::get<JsonObject>(entry).emplace_back("raw_samples", samplesAsJson(reader.samples((point++)->id)));
    }
    fields.emplace_back("workload_file", isTrace(session) ? JsonValue() : parseJson(formatWorkload(session.workload)));
    return toJson(fields) + "\n";
}

} // namespace opscope::cli
