#pragma once

#include "engine/analysis/csv_table.h"
#include "engine/analysis/point_text.h"
#include "engine/findings/explain.h"
#include "engine/findings/warnings.h"

#include <QString>

#include <filesystem>

namespace opscope::views {

/// What the panel, its exports and the report say of some points.
struct FindingsSheet {
    struct Entry {
        Finding finding;
        /// Among those of its point, from 1, as `opscope-cli apply` counts.
        int number = 0;
        QString pointCaption;
        std::string strategy;
    };

    /// Of a point without a cause that has a share.
    struct Remark {
        PointId point{};
        QString pointCaption;
        QString text;
    };

    std::vector<Warning> warnings;
    /// The largest first.
    std::vector<Entry> entries;
    std::vector<Remark> remarks;
};

/// Without warnings. Throws an Error.
FindingsSheet sheetOf(const SessionReader& reader, const Session& session, const std::vector<const Point*>& points,
                      const ExplainOptions& options = {});

/// "71% · A call on the host".
QString headlineOf(const Finding& finding);
CsvTable findingsTable(const FindingsSheet& sheet);
/// Throws an Error.
void writeFindingsPicture(const FindingsSheet& sheet, const QString& heading, const QString& note,
                          const std::filesystem::path& path);

} // namespace opscope::views
