#include "app/cli/compare_commands.h"

#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/comparison_json.h"
#include "app/cli/comparison_text.h"
#include "app/cli/output.h"
#include "app/cli/table.h"
#include "engine/analysis/point_text.h"
#include "engine/analysis/session_points.h"
#include "engine/compare/evidence.h"
#include "engine/compare/history.h"
#include "engine/compare/regressions.h"
#include "engine/errors.h"
#include "engine/measure/units.h"
#include "engine/store/session_reader.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope::cli {
namespace {

std::optional<double> failOverFrom(const Arguments& arguments) {
    return arguments.failOver ? std::optional(shareFrom("--fail-over", *arguments.failOver, true)) : std::nullopt;
}

double minimumEffectFrom(const Arguments& arguments) {
    if (arguments.minimumEffect) {
        return shareFrom("--min-effect", *arguments.minimumEffect, false);
    }
    // A gate could never trip on a change that is too small to count.
    const double limit = failOverFrom(arguments).value_or(0);
    return limit > 0 ? std::min(limit, kDefaultMinimumEffect) : kDefaultMinimumEffect;
}

/// A gate must not pass what it could not have failed.
void requireJudgeable(const Comparison& comparison) {
    for (const SessionSummary* session : {&comparison.before.summary, &comparison.after.summary}) {
        if (session->status != SessionStatus::Finished) {
            throw InputError(fmt::format("--fail-over cannot pass session {}, which is {}",
                                         static_cast<std::int64_t>(session->id), statusName(session->status)));
        }
    }
    if (std::ranges::none_of(comparison.points, [](const ComparedPoint& point) {
            return std::min(point.before.rounds, point.after.rounds) >= kLeastRounds;
        })) {
        throw InputError("--fail-over has nothing to judge: no point has a partner with a time, in two rounds or more");
    }
}

int gate(const std::vector<Comparison>& comparisons, double limit) {
    int status = kExitDone;
    for (const Comparison& comparison : comparisons) {
        const std::vector<std::string> regressions = regressionsIn(comparison, limit);
        if (regressions.empty()) {
            requireJudgeable(comparison);
        }
        for (const std::string& regression : regressions) {
            printMessage("regression: " + onOneLine(regression));
            status = kExitFailed;
        }
    }
    return status;
}

int compare(const Arguments& arguments) {
    if (arguments.printsJson && arguments.printsMarkdown) {
        throw InputError("choose one of --json and --markdown");
    }
    const std::optional<double> limit = failOverFrom(arguments);
    const SessionReader reader(databaseFrom(arguments));
    const SessionId before = reader.find(arguments.session);
    std::vector<Comparison> comparisons;
    comparisons.reserve(arguments.sessions.size());
    for (const std::string& after : arguments.sessions) {
        comparisons.push_back(comparisonFrom(arguments, reader, before, reader.find(after)));
    }
    printComparisons(arguments, reader, comparisons);
    return limit ? gate(comparisons, *limit) : kExitDone;
}

std::string historyAsTable(const std::vector<HistoryEntry>& history) {
    Table table({{"session", kRight}, {"name"}, {"started"}, {"median", kRight}, {"95% interval"}, {"changed"}});
    for (const HistoryEntry& entry : history) {
        table.addRow({std::to_string(static_cast<std::int64_t>(entry.session.id)), entry.session.name,
                      entry.session.started, formatDuration(entry.timeNs.value),
                      formatDuration(entry.timeNs.low) + " to " + formatDuration(entry.timeNs.high),
                      fmt::format("{}", fmt::join(entry.changes, ", "))});
    }
    return table.text();
}

int printHistory(const Arguments& arguments) {
    const SessionReader reader(databaseFrom(arguments));
    const Session session = reader.load(reader.find(arguments.session));
    const Point& point = pointFrom(arguments, session);
    const std::vector<HistoryEntry> history = historyOf(reader, session, point);
    if (arguments.printsJson) {
        printJsonLine(historyAsJson(point, history));
    } else {
        printText(onOneLine(pointCaption(session, point)) + "\n\n" +
                  (history.empty() ? "No session has a time for it.\n" : historyAsTable(history)));
    }
    return kExitDone;
}

} // namespace

void declareCompareCommands(const CommandBuilder& program) {
    program.command("compare", "Say which points got faster or slower from one session to another", compare)
        .operand("OLD", &Arguments::session, "The baseline: its id or its name")
        .operands("NEW", 1, &Arguments::sessions,
                  "One or more sessions to set against it; OLD again to pair its series")
        .pairing()
        .value("--fail-over", "PERCENT", &Arguments::failOver,
               "End with status 1 if a point is slower by more than this, or no longer has a time")
        .flag("--ops", &Arguments::printsOps, "Print every point's difference op by op")
        .flag("--markdown", &Arguments::printsMarkdown, "Print Markdown, as for a pull request")
        .database()
        .json()
        .footer("Examples:\n  opscope-cli compare main patch --fail-over 10 --markdown\n"
                "  opscope-cli compare 3 3 --old-series graph --new-series fused");
    program.command("history", "Follow one point across all sessions of a workload", printHistory)
        .session()
        .value("--point", "POINT", &Arguments::point, "Its id, or words such as graph,n=16 (default: a typical one)")
        .database()
        .json();
}

const Point& pointFrom(const Arguments& arguments, const Session& session) {
    if (!arguments.point) {
        const Point* typical = defaultPoint(session);
        if (typical == nullptr) {
            throw InputError("the session has no point to follow");
        }
        return *typical;
    }
    return pointNamed(session, *arguments.point);
}

Comparison comparisonFrom(const Arguments& arguments, const SessionReader& reader, SessionId before, SessionId after) {
    CompareOptions options{minimumEffectFrom(arguments)};
    // One series alone means that series of both.
    if (const auto& series = arguments.oldSeries ? arguments.oldSeries : arguments.newSeries) {
        options.before = parseSeriesFilter(*series, reader.load(before));
        options.after = parseSeriesFilter(arguments.newSeries.value_or(*series), reader.load(after));
    }
    return compareSessions(reader, before, after, options);
}

void printComparisons(const Arguments& arguments, const SessionReader& reader,
                      const std::vector<Comparison>& comparisons) {
    if (arguments.printsJson) {
        printJsonLine(comparisonsAsJson(comparisons, reader, arguments.printsOps));
        return;
    }
    for (const Comparison& comparison : comparisons) {
        printText((&comparison == comparisons.data() ? "" : "\n") +
                  comparisonAsText(comparison, reader, arguments.printsOps,
                                   arguments.printsMarkdown ? TextForm::Markdown : TextForm::Plain));
    }
}

} // namespace opscope::cli
