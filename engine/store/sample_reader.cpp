#include "engine/store/session_reader.h"

#include "engine/store/session_writer.h"

namespace opscope {

std::vector<SampleSeries> SessionReader::samples(PointId point) const {
    Statement rows(*m_database, "SELECT * FROM sample WHERE point_id = :point ORDER BY round, kind, position");
    rows.bind("point", point);
    std::vector<SampleSeries> all;
    while (rows.next()) {
        const auto round = static_cast<int>(rows.integer("round"));
        const std::string kind = rows.text("kind");
        if (all.empty() || all.back().round != round || all.back().kind != kind) {
            all.push_back({round, rows.integer("process"), kind, rows.integer("calls"), {}});
        }
        all.back().timesNs.push_back(rows.real("ns").value_or(0));
    }
    return all;
}

} // namespace opscope
