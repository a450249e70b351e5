#include "app/cli/finding_commands.h"

#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/compare_commands.h"
#include "app/cli/machine_choice.h"
#include "app/cli/measuring.h"
#include "app/cli/output.h"
#include "engine/analysis/scaling.h"
#include "engine/analysis/session_points.h"
#include "engine/errors.h"
#include "engine/findings/explain.h"
#include "engine/findings/trial.h"
#include "engine/findings/warnings.h"
#include "engine/measure/point_names.h"
#include "engine/measure/repeating.h"
#include "engine/store/session_file.h"
#include "engine/store/session_reader.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::cli {
namespace {

constexpr int kTrialRounds = 10;

std::vector<Finding> findingsFrom(const Arguments& arguments, const SessionReader& reader, const Session& session) {
    ExplainOptions options;
    if (arguments.calls) {
        options.calls = countFrom("--calls", *arguments.calls);
    }
    return arguments.point ? explainPoint(reader, session, pointFrom(arguments, session), options)
                           : explainSession(reader, session, options);
}

JsonValue remedyAsJson(const Finding& finding, const Point& point) {
    if (!finding.remedy) {
        return {};
    }
    JsonList edits;
    for (const NodeEdit& edit : finding.remedy->edits) {
        edits.emplace_back(JsonObject{{"node", edit.node}, {"key", edit.key}, {"value", edit.value}});
    }
    const Point after = pointAfter(*finding.remedy, point);
    return JsonObject{{"text", finding.remedy->text},
                      {"edits", std::move(edits)},
                      {"strategy", after.strategy},
                      {"device", after.device},
                      {"threads", std::int64_t{after.threads}},
                      {"data", after.data}};
}

JsonObject findingsAsJson(const Session& session, const std::vector<Finding>& findings,
                          const std::vector<Warning>& warnings) {
    JsonList found;
    for (const Finding& finding : findings) {
        const Point& point = *findPoint(session, finding.point);
        found.emplace_back(JsonObject{{"cause", std::string(causeName(finding.cause))},
                                      {"node", finding.node},
                                      {"strategy", point.strategy},
                                      {"device", point.device},
                                      {"share", finding.share},
                                      {"text", finding.text},
                                      {"threads", std::int64_t{point.threads}},
                                      {"data", point.data},
                                      {"params", point.params},
                                      {"point_id", static_cast<std::int64_t>(point.id)},
                                      {"remedy", remedyAsJson(finding, point)}});
    }
    JsonList warned;
    for (const Warning& warning : warnings) {
        warned.emplace_back(JsonObject{{"node", warning.node}, {"text", warning.text}});
    }
    return {{"findings", std::move(found)}, {"warnings", std::move(warned)}};
}

std::string findingsAsText(const Session& session, const std::vector<Finding>& findings,
                           const std::vector<const Point*>& points) {
    std::string text;
    for (int number = 1; const Finding& finding : findings) {
        const std::string share = finding.share > 0 ? fmt::format("{:.0f}% of ", 100 * finding.share) : "";
        text +=
            onOneLine(fmt::format("{}. {} ({}): {}{}", number++, causeTitle(finding.cause), causeName(finding.cause),
                                  share, describePoint(*findPoint(session, finding.point), session.workload.sweep)));
        text += "\n   " + onOneLine(finding.text) + "\n";
        text += (finding.remedy ? "   Try: " + onOneLine(finding.remedy->text) + ".\n" : "") + "\n";
    }
    for (const Point* point : points) {
        if (std::ranges::none_of(findings,
                                 [&](const Finding& each) { return each.point == point->id && each.share > 0; })) {
            text += onOneLine(describePoint(*point, session.workload.sweep) + ": " + whyNoFindings(*point)) + "\n";
        }
    }
    return text.empty() ? "The session has no point with a time.\n" : text;
}

int explain(const Arguments& arguments) {
    const SessionReader reader(databaseFrom(arguments));
    const Session session = reader.load(reader.find(arguments.session));
    const std::vector<Finding> findings = findingsFrom(arguments, reader, session);
    const std::vector<Warning> warnings = warningsAbout(session.workload);
    if (arguments.printsJson) {
        printJsonLine(findingsAsJson(session, findings, warnings));
        return kExitDone;
    }
    for (const Warning& warning : warnings) {
        printText("Warning: " + onOneLine(warning.text) + "\n\n");
    }
    printText(findingsAsText(session, findings,
                             arguments.point ? std::vector{&pointFrom(arguments, session)} : pointsToExplain(session)));
    if (std::ranges::any_of(findings, [](const Finding& finding) { return finding.remedy.has_value(); })) {
        printText("\n`opscope-cli apply`, with the same arguments and --finding N, measures whether a remedy helps.\n");
    }
    return kExitDone;
}

const Finding& chosenFinding(const Arguments& arguments, const std::vector<Finding>& findings) {
    const auto hasRemedy = [](const Finding& finding) { return finding.remedy.has_value(); };
    if (!arguments.finding) {
        const auto first = std::ranges::find_if(findings, hasRemedy);
        if (first == findings.end()) {
            throw InputError("no finding has a remedy; `explain` lists them");
        }
        return *first;
    }
    const auto number = static_cast<std::size_t>(countFrom("--finding", *arguments.finding));
    if (number > findings.size() || !hasRemedy(findings[number - 1])) {
        throw InputError(fmt::format("there is no finding {} with a remedy; `explain` lists them", number));
    }
    return findings[number - 1];
}

Run runOfOnePoint(const Arguments& arguments, const std::shared_ptr<Machine>& machine, const Session& stored,
                  Workload workload, const Point& point, std::string name) {
    RunSettings settings = settingsOf(stored);
    settings.strategies = {parseStrategy(point.strategy)};
    settings.devices = {point.device};
    settings.threads = {point.threads};
    settings.dataModes = {point.data};
    settings.frameworks.clear();
    settings.functions.clear();
    settings.rounds = settings.maxRounds = kTrialRounds;
    settings = settingsFrom(arguments, settings);
    settings.maxRounds = settings.rounds;
    workload.params = point.params;
    workload.sweep.clear();
    return planRun(machine, std::move(name), workload, settings);
}

int apply(const Arguments& arguments) {
    if (arguments.printsEvents && arguments.printsJson) {
        throw InputError("--events prints no results, so it does not go with --json");
    }
    const SessionReader reader(databaseFrom(arguments));
    const Session session = reader.load(reader.find(arguments.session));
    const std::vector<Finding> findings = findingsFrom(arguments, reader, session);
    const Finding& finding = chosenFinding(arguments, findings);
    const Remedy& remedy = *finding.remedy;
    const Point& point = *findPoint(session, finding.point);
    Workload changed = session.workload;
    applyEdits(remedy, changed);
    if (arguments.output) {
        refuseToOverwrite(databaseFrom(arguments), *arguments.output);
        saveWorkload(changed, *arguments.output);
    }
    const std::shared_ptr<Machine> machine = machineToMeasureOn(arguments, &session);
    const auto [before, after] = measureInterleaved(
        arguments, runOfOnePoint(arguments, machine, session, session.workload, point, "Before: " + remedy.text),
        runOfOnePoint(arguments, machine, session, changed, pointAfter(remedy, point), "After: " + remedy.text));
    const Comparison trial = compareTrial(reader, before, after);
    if (arguments.printsJson) {
        printComparisons(arguments, reader, {trial});
    } else if (!arguments.printsEvents) {
        printText(onOneLine(remedy.text) + ".\n" + onOneLine(trialOutcome(trial)) +
                  fmt::format("\nThe two are stored as sessions {} and {}.\n", static_cast<std::int64_t>(before),
                              static_cast<std::int64_t>(after)));
    }
    return trial.after.points.empty() || !trial.after.points.front().timeNs ? kExitFailed : kExitDone;
}

CommandBuilder& chooseFindings(CommandBuilder&& command) {
    return command.session()
        .value("--point", "POINT", &Arguments::point,
               "A point's id, or words such as graph,n=16 (default: the largest of each series)")
        .value("--calls", "N", &Arguments::calls, "How often you would call the workload, to weigh compiling against")
        .database()
        .json();
}

} // namespace

void declareFindingCommands(const CommandBuilder& program) {
    chooseFindings(program.command("explain", "Rank the causes of a session's time, with what to try", explain));
    chooseFindings(program.command("apply", "Measure a point before and after a finding's remedy", apply))
        .value("--finding", "N", &Arguments::finding, "Its number in `explain` (default: the first that has a remedy)")
        .value("-o,--output", "FILE", &Arguments::output, "Also save the workload with the remedy's edits")
        .value("--rounds", "N", &Arguments::rounds,
               fmt::format("Rounds for each of the two (default: {})", kTrialRounds))
        .hostOrHere()
        .events();
}

} // namespace opscope::cli
