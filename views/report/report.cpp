#include "views/report/report.h"

#include "engine/analysis/conditions.h"
#include "engine/analysis/point_text.h"
#include "engine/analysis/scaling.h"
#include "engine/analysis/session_facts.h"
#include "engine/errors.h"
#include "engine/measure/point_names.h"
#include "engine/platform/files.h"
#include "engine/store/session_file.h"
#include "views/canvas/canvas_view.h"
#include "views/findings/findings_sheet.h"
#include "views/report/report_tables.h"
#include "views/results/result_view.h"
#include "views/results/view_table.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace opscope::views {
namespace {

constexpr std::size_t kMostOps = 100;
/// A drawing with more shapes than fit in this goes in as pixels.
constexpr std::size_t kMostSvgBytes = 1 << 20;

/// A view as the report shows it, if the session has anything for it.
struct Plot {
    std::string_view title;
    std::string_view view;
    /// The entry of its list "show", or null.
    const char* show = nullptr;
    bool needsSweep = false;
    /// Qt's SVG does not clip, so a long error bar would run out of its plot.
    bool needsPixels = false;
};

constexpr std::array kPlots{
    Plot{.title = "Scaling", .view = "scaling", .needsPixels = true},
    Plot{"Costs", "scaling", "costs", true},
    Plot{"Winners", "scaling", "winners", true},
    Plot{"Breakdown", "breakdown"},
    Plot{"Timeline", "timeline"},
    Plot{"Pipeline", "pipeline"},
};

class Report {
public:
    Report(Document& document, Results& results)
        : m_document(document), m_results(results), m_session(*results.session()), m_page(m_session.summary.name) {}

    std::string write() {
        addOpening();
        addFindings();
        if (m_session.summary.origin == SessionOrigin::Measured) {
            CanvasView canvas(m_document, m_results, {});
            addPicture("Canvas", canvas);
        }
        for (const Plot& plot : kPlots) {
            addPlot(plot);
        }
        addPoints();
        addOps();
        addFacts("Settings", m_session.settings);
        addFacts("Machine", m_session.machine);
        return m_page.text();
    }

private:
    void addOpening() {
        m_page.addFacts(summaryFacts(m_session));
        m_page.addTags(m_session.summary.tags);
        m_page.addText(m_session.summary.notes);
        std::vector<std::string> warnings;
        std::ranges::transform(m_session.disturbances, std::back_inserter(warnings), &Disturbance::text);
        m_page.addWarnings("These conditions may have spoiled the timings", warnings);
    }

    /// Of the point that was asked for, and else of the largest of each series.
    void addFindings() {
        const FindingsSheet sheet =
            sheetOf(m_results.reader(), m_session,
                    m_results.isPointChosen() ? std::vector{m_results.point()} : pointsToExplain(m_session));
        HtmlTable table{.columns = {{"Share", true}, {"Cause"}, {"Node"}, {"Point"}, {"Evidence"}, {"To try"}}};
        for (const FindingsSheet::Entry& entry : sheet.entries) {
            const Finding& finding = entry.finding;
            table.rows.push_back({finding.share > 0 ? percentText(finding.share).toStdString() : "",
                                  std::string(causeTitle(finding.cause)), finding.node,
                                  entry.pointCaption.toStdString(), finding.text,
                                  finding.remedy ? finding.remedy->text : ""});
        }
        std::vector<std::string> warnings;
        std::ranges::transform(warningsAbout(m_session.workload), std::back_inserter(warnings), &Warning::text);
        if (table.rows.empty() && sheet.remarks.empty() && warnings.empty()) {
            return;
        }
        m_page.addSection("Findings");
        m_page.addWarnings("The workload may not do what was meant", warnings);
        m_page.addTable(table);
        for (const FindingsSheet::Remark& remark : sheet.remarks) {
            m_page.addRemark((remark.pointCaption + ": " + remark.text).toStdString());
        }
    }

    void addPlot(const Plot& plot) {
        const bool isTrace = m_session.summary.origin == SessionOrigin::Trace;
        if ((plot.needsSweep && m_session.workload.sweep.empty()) || (isTrace && plot.view == "scaling")) {
            return;
        }
        const auto entry =
            std::ranges::find_if(resultViews(), [&](const ViewEntry& one) { return one.name == plot.view; });
        const std::unique_ptr<ResultView> view = entry->make(m_document, m_results);
        if (plot.show != nullptr) {
            view->choose("show", plot.show);
        }
        addPicture(plot.title, *view, plot.needsPixels);
    }

    void addPicture(std::string_view title, Exportable& view, bool needsPixels = false) {
        std::string svg;
        try {
            svg = pictureOf(view, "picture.svg");
        } catch (const InputError&) {
            // The view has nothing to show of this session.
            return;
        }
        m_page.addSection(title);
        if (needsPixels || svg.size() > kMostSvgBytes) {
            m_page.addPicture(title, "image/png", pictureOf(view, "picture.png"));
        } else {
            m_page.addPicture(title, "image/svg+xml", svg);
        }
    }

    std::string pictureOf(Exportable& view, const char* name) const {
        view.exportTo(m_folder.path() / name);
        return readFile(m_folder.path() / name);
    }

    void addPoints() {
        m_page.addSection("Points");
        m_page.addRemark(m_session.points.empty() ? "This session has no finished point."
                                                  : "Figures are for one call · " + conditionsOf(m_session));
        m_page.addTable(pointsTable(m_session));
    }

    void addOps() {
        const std::vector<OpRecord>& ops = m_results.ops();
        if (ops.empty()) {
            return;
        }
        m_page.addSection("Ops");
        m_page.addRemark(fmt::format(
            "{} {}{}", runsInPython(*m_results.point()) ? "TensorFlow's own log of" : "One traced call of",
            pointCaption(m_session, *m_results.point()),
            ops.size() > kMostOps ? fmt::format(" · the {} longest of {} rows", kMostOps, ops.size()) : ""));
        m_page.addTable(opsTable(m_session, ops, kMostOps));
    }

    void addFacts(std::string_view title, const JsonObject& object) {
        if (!object.empty()) {
            m_page.addSection(title);
            m_page.addFacts(sessionFacts(object));
        }
    }

    Document& m_document;
    Results& m_results;
    const Session& m_session;
    HtmlPage m_page;
    TemporaryFolder m_folder;
};

} // namespace

void writeReport(const std::filesystem::path& database, SessionId session, const std::filesystem::path& path,
                 std::optional<PointId> point) {
    refuseToOverwrite(database, path);
    Document document;
    Results results(database);
    document.reset(results.reader().load(session).workload);
    if (!results.show(session)) {
        throw RunError("the session could not be read");
    }
    if (point) {
        results.selectPoint(*point);
    }
    writeFileAtomically(path, Report(document, results).write());
}

} // namespace opscope::views
