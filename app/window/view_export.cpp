#include "app/window/view_export.h"

#include "engine/analysis/trace_overview.h"
#include "engine/compare/series_filter.h"
#include "engine/errors.h"
#include "engine/store/session_file.h"
#include "views/canvas/canvas_view.h"
#include "views/compare/compare_view.h"
#include "views/report/report.h"
#include "views/results/result_view.h"
#include "views/results/view_table.h"
#include "views/state/document.h"
#include "views/state/results.h"

namespace opscope {
namespace {

const views::ViewEntry& entryNamed(const std::string& name) {
    std::string flags = "--view canvas";
    for (const views::ViewEntry& entry : views::resultViews()) {
        if (entry.name == name) {
            return entry;
        }
        flags += std::string(", --view ") + entry.name;
    }
    throw InputError("there is no view '" + name + "' to export; use one of " + flags);
}

void applyChoices(views::ResultView& view, const QStringList& choices) {
    for (const QString& choice : choices) {
        if (!choice.contains('=')) {
            throw InputError("--choose takes a list and one of its entries, as in --choose left=throughput");
        }
        view.choose(choice.section('=', 0, 0), choice.section('=', 1));
    }
}

} // namespace

std::string viewNames() {
    std::string names = "canvas";
    for (const views::ViewEntry& entry : views::resultViews()) {
        names += std::string(", ") + entry.name;
    }
    return names;
}

bool isReportName(const std::filesystem::path& file) {
    const QString extension = QString::fromStdString(file.extension().string()).toLower();
    return extension == ".html" || extension == ".htm";
}

void exportReport(const ExportRequest& request) {
    std::optional<PointId> point;
    if (request.point) {
        point = pointNamed(SessionReader(request.database).load(request.session), *request.point).id;
    }
    views::writeReport(request.database, request.session, request.file, point);
}

void exportView(const ExportRequest& request) {
    refuseToOverwrite(request.database, request.file);
    views::Document document;
    views::Results results(request.database);
    document.reset(results.reader().load(request.session).workload);
    if (!results.show(request.session)) {
        throw RunError("the session could not be read");
    }
    if (request.point) {
        results.selectPoint(pointNamed(*results.session(), *request.point).id);
    }
    if (!request.against.empty()) {
        std::vector<SessionId> sessions = request.against;
        sessions.push_back(request.session);
        results.compared().choose(std::move(sessions));
    }
    if (request.view == "canvas") {
        if (isTrace(*results.session())) {
            throw InputError("an imported trace has no workload to draw; use --view timeline, breakdown or placement");
        }
        if (!request.against.empty()) {
            views::CompareView comparison(document, results);
            applyChoices(comparison, request.choices);
            comparison.showOnCanvas();
        } else if (!request.choices.isEmpty()) {
            throw InputError("the canvas has no lists to --choose from");
        }
        // With no pointer there are no previews, and so no worker.
        views::CanvasView(document, results, {}).exportTo(request.file);
        return;
    }
    const std::unique_ptr<views::ResultView> view = entryNamed(request.view).make(document, results);
    applyChoices(*view, request.choices);
    view->exportTo(request.file);
}

} // namespace opscope
