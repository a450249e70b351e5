#pragma once

#include "engine/store/session.h"

#include <QStringList>

#include <filesystem>
#include <optional>

namespace opscope {

/// What `opscope --export` is asked for.
struct ExportRequest {
    std::filesystem::path database;
    SessionId session{};
    std::string view;
    std::optional<std::string> point;
    /// Each is "list=entry", and is applied in its turn.
    QStringList choices;
    std::filesystem::path file;
    /// What to compare the session with, the baseline first.
    std::vector<SessionId> against;
};

/// "canvas, scaling, …".
std::string viewNames();
/// Opens no window. Throws an Error.
void exportView(const ExportRequest& request);

bool isReportName(const std::filesystem::path& file);
/// The same for the report of the whole session, which takes no view and no choices.
void exportReport(const ExportRequest& request);

} // namespace opscope
