#include "views/inspector/measured_fields.h"

#include "engine/analysis/point_text.h"
#include "engine/measure/point_names.h"
#include "engine/measure/units.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"

namespace opscope::views {
namespace {

using Kind = Field::Kind;

QString tr(const char* text) {
    return QObject::tr(text);
}

QString durationOrBlank(std::optional<double> ns) {
    return ns ? durationText(*ns) : QString();
}

void addCounts(Fields& fields, const CallCounts& counts) {
    const auto add = [&](const QString& label, std::int64_t count, const QString& meaning, const QString& more = {}) {
        addFact(fields, label, count > 0 ? toQt(groupedDigits(count)) + more : QString(),
                meaning + tr(", in one call of the workload."));
    };
    add(tr("Kernels"), counts.kernels, tr("Runs of a routine that does the arithmetic"));
    add(tr("Launches"), counts.launches, tr("Pieces of work handed to an accelerator"));
    add(tr("Copies"), counts.transfers, tr("Transfers between host and device"),
        " · " + toQt(formatBytes(counts.transferBytes)));
    add(tr("Syncs"), counts.syncs, tr("Waits of the host for a device"));
}

void addPythonFacts(Fields& fields, const Point& point, const Session& session) {
    addFact(fields, tr("Overhead"), tr("not measured"), toQt(point.overheadReason));
    if (const Point* fastest = fastestRival(point, session); fastest != nullptr && fastest->id != point.id) {
        addFact(fields, tr("Excess"),
                tr("%1 over %2").arg(durationOrBlank(point.excessNs), toQt(wayOfRunning(session, *fastest))),
                tr("Its time, less that of the fastest series at the same parameters."));
    }
    addFact(fields, tr("Version"), toQt(frameworkVersion(point, session)),
            tr("Of its framework, or of Python for your own function."));
}

void addPointFacts(Fields& fields, const Point& point, const Session& session) {
    if (point.status != PointStatus::Ok) {
        addText(fields, Kind::Problem, "status", toQt(statusText(point)));
        return;
    }
    if (const auto& time = point.timeNs) {
        addFact(fields, tr("Time per call"), durationText(time->value) + (point.isProvisional ? tr(" so far") : ""),
                tr("The median time of one call of the workload."));
        addFact(fields, tr("95% interval"), tr("%1 to %2").arg(durationText(time->low), durationText(time->high)),
                tr("Where the true median lies, going by the differences between rounds."));
    }
    if (runsInPython(point)) {
        addPythonFacts(fields, point, session);
    } else if (point.timeNs) {
        addFact(fields, tr("Overhead"),
                point.overheadShare ? percentText(point.overheadShare->value) : toQt(point.overheadReason),
                tr("The share of a call in which no kernel was running."));
    }
    addCounts(fields, point.counts);
    addFact(fields, tr("Set-up"), durationOrBlank(point.setupNs), tr("Planning and compiling, paid once."));
    addFact(fields, tr("Peak memory"), point.peakBytes ? toQt(formatBytes(*point.peakBytes)) : QString(),
            tr("The most tensor memory that was live at once."));
    addFact(fields, tr("Agrees with"), toQt(point.checkedAgainst),
            tr("The strategy that its results were checked against."));
}

void addNodeFacts(Fields& fields, const NodeCost& cost) {
    addFact(fields, tr("Asked for"), toQt(cost.requestedDevice), tr("The device that the node or the run named."));
    addFact(fields, tr("Ran on"), toQt(cost.device), tr("The devices that its ops were placed on."));
    addFact(fields, tr("Why"), toQt(cost.reason), tr("Why it ran elsewhere, or in a simpler way than the strategy's."));
    addCounts(fields, cost.counts);
    addFact(fields, tr("Time"), durationOrBlank(cost.totalNs), tr("In one traced call of the workload."));
    addFact(fields, tr("Share"), cost.share ? percentText(*cost.share) : QString(), tr("Of the time of one call."));
}

} // namespace

Fields measuredFields(const Document& document, const Results& results, const std::string& path) {
    const Point* point = results.point();
    const NodeCost* cost = results.costOf(path);
    Fields fields;
    if (point == nullptr || !results.describes(document.workload()) || (cost == nullptr && !path.empty())) {
        return fields;
    }
    addText(fields, Kind::Heading, "measured", tr("MEASURED"));
    addText(fields, Kind::Note, "point", toQt(pointCaption(*results.session(), *point)));
    if (cost == nullptr) {
        addPointFacts(fields, *point, *results.session());
    } else {
        addNodeFacts(fields, *cost);
    }
    return fields;
}

} // namespace opscope::views
