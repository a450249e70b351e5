#include "app/cli/arguments.h"

#include "app/cli/catalog_commands.h"
#include "app/cli/command_builder.h"
#include "app/cli/commands.h"
#include "app/cli/compare_commands.h"
#include "app/cli/finding_commands.h"
#include "app/cli/framework_commands.h"
#include "app/cli/lesson_commands.h"
#include "app/cli/sharing_commands.h"
#include "app/version/version.h"
#include "engine/errors.h"
#include "engine/measure/settings.h"
#include "engine/measure/worker_process.h"
#include "engine/remote/relay_protocol.h"
#include "engine/workload/suggest.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

namespace opscope::cli {
namespace {

std::string strategyHelp() {
    std::string text = "Strategies:";
    for (const StrategyInfo& info : strategies()) {
        text += fmt::format("\n  {:<12}{}", info.name, info.summary);
    }
    return text;
}

void declareRun(const CommandBuilder& program) {
    const RunSettings defaults;
    program.command("run", "Measure every combination of sizes and strategies, and store a session", runSession)
        .workload()
        .sweep()
        .values("--strategy", "A,B", &Arguments::strategies, "Strategies to measure (default: all that apply)")
        .values("--device", "A,B", &Arguments::devices, "Devices to measure on (default: cpu)")
        .values("--threads", "A,B", &Arguments::threads, "Thread counts to measure with (default: one for each core)")
        .values("--data", "A,B", &Arguments::dataModes,
                "resident (default), or host to count copies to and from the device")
        .values("--framework", "A,B/WAY", &Arguments::frameworks,
                "Also measure it in tensorflow, jax, torch, numpy or pipefunc")
        .functions()
        .python()
        .host()
        .labels("the workload's")
        .value("--budget", "SECONDS", &Arguments::budget,
               fmt::format("Time for each point, over all its rounds (default: {:g})", defaults.budgetNs / 1e9))
        .value("--rounds", "N", &Arguments::rounds,
               fmt::format("Rounds for each point, each in a fresh process (default: {})", defaults.rounds))
        .value("--max-rounds", "N", &Arguments::maxRounds,
               "Most rounds for a point whose interval is not tight (default: half as many again)")
        .value("--precision", "PERCENT", &Arguments::precision,
               fmt::format("Half the width of a tight interval (default: {:g})", 100 * defaults.precision))
        .value("--timeline-events", "N", &Arguments::timelineEvents,
               fmt::format("Most events to keep for each point's timeline; 0 for none (default: {})",
                           defaults.timelineEvents))
        .memoryCap()
        .placement()
        .flag("--no-check", &Arguments::skipsCheck, "Do not compare outputs between strategies")
        .database()
        .json()
        .ops()
        .events()
        .footer(strategyHelp() + "\n\nExample:\n  opscope-cli run rows.json --sweep n=1,16,256 --strategy graph,fused");
}

void declareRepeats(const CommandBuilder& program) {
    program
        .command("rerun", "Measure a session again with its own settings, or two sessions interleaved", rerunSessions)
        .operands("SESSION", 1, &Arguments::sessions, "One session, or the old and the new one")
        .labels("the earlier session's")
        .value("--budget", "SECONDS", &Arguments::budget, "Time for each point (default: the session's)")
        .value("--rounds", "N", &Arguments::rounds, "Rounds for each point (default: the session's; 30 for two)")
        .flag("--inconclusive", &Arguments::choosesInconclusive, "Of two sessions, only the inconclusive points")
        .pairing()
        .functions()
        .python()
        .hostOrHere()
        .database()
        .json()
        .ops()
        .events();
    program.command("resume", "Measure what an interrupted session lacks", resumeSession)
        .session()
        .functions()
        .python()
        .hostOrHere()
        .database()
        .json()
        .ops()
        .events();
}

void declareCommands(CommandBuilder program) {
    program.database().footer(
        "`opscope-cli COMMAND --help` lists a command's flags.\n"
        "Exit status: 0 done, 1 a run failed or a comparison found a regression, 2 bad input or usage.");
    program.command("devices", "List the devices that workloads can run on", printDevices).host().json();
    program.command("check", "Check a workload at every point of its sweep", checkWorkload).workload().sweep();
    program.command("eval", "Run a workload once and print its outputs as JSON", evaluateWorkload)
        .workload()
        .values("--strategy", "NAME", &Arguments::strategies, "How to run it (default: graph)")
        .values("--device", "NAME", &Arguments::devices, "Where to run it (default: cpu)")
        .values("--threads", "N", &Arguments::threads, "Threads to use (default: one for each core)")
        .values("--data", "MODE", &Arguments::dataModes,
                "resident (default), or host to copy to and from the device inside the call")
        .values("--framework", "NAME[/WAY]", &Arguments::frameworks, "Run its script for this framework instead")
        .python()
        .value("--head", "N", &Arguments::head, "Print only the first N values of each output")
        .memoryCap()
        .placement()
        .flag("--json", &Arguments::printsJson, "Has no effect: the outputs are always JSON")
        .footer(strategyHelp());
    declareFrameworkCommands(program);
    declareRun(program);
    declareRepeats(program);
    declareCatalogCommands(program);
    program.command("show", "Print the results of a stored session", showSession).session().database().json().ops();
    declareFindingCommands(program);
    declareCompareCommands(program);
    declareSharingCommands(program);
    declareLessonCommands(program);
    program.command("selftest", "Check every op and example on a device against the host's results", runSelfTest)
        .values("--device", "NAME", &Arguments::devices, "The device (default: the first accelerator, or else cpu)")
        .values("--only", "A,B", &Arguments::subjects, "Check only these ops or examples");
    program.command(kWorkerCommand, "Measure rounds for `run`", serveAsWorker).hide();
    program.command(kSurveyCommand, "Look at devices for `run`", serveAsSurveyor).hide();
    program.command(relay::kCommand, "Start workers for `run --host`", serveAsRelay).hide();
    program.command("link-bundle", "Link the program and its libraries into a folder", linkBundle)
        .operand("FOLDER", &Arguments::file, "Where bin, libexec and lib are to be")
        .hide();
}

/// CLI11 names the words that it does not know, but suggests nothing.
std::string describeUnknownWord(const CLI::App& app, const CLI::App& command, const std::string& typed) {
    std::vector<std::string> known;
    std::string word = typed;
    std::string_view kind = "argument";
    if (word.starts_with('-')) {
        kind = "flag";
        word = word.substr(0, word.find('='));
        for (const CLI::Option* option : command.get_options()) {
            known.push_back(option->get_name());
        }
    } else if (&command == &app) {
        kind = "command";
        for (const CLI::App* other : app.get_subcommands(nullptr)) {
            if (!other->get_group().empty()) {
                known.push_back(other->get_name());
            }
        }
    }
    return fmt::format("unknown {} '{}'{}", kind, word, didYouMean(word, {known.begin(), known.end()}));
}

[[noreturn]] void failUsage(const CLI::App& app, const std::string& complaint) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    const CLI::App& command = chosen.empty() ? app : *chosen.front();
    const std::vector<std::string> unknown = app.remaining(true);
    throw InputError(fmt::format("{}\nSee `opscope-cli {}--help`.",
                                 unknown.empty() ? complaint : describeUnknownWord(app, command, unknown.front()),
                                 chosen.empty() ? "" : command.get_name() + " "));
}

} // namespace

std::optional<Arguments> parseArguments(int argc, const char* const* argv) {
    Arguments arguments;
    CLI::App app("Measures how much of a map's or a loop's time is work, and how much is overhead.", "opscope-cli");
    app.set_version_flag("--version", versionText("opscope-cli"));
    // Falling through lets --db stand anywhere.
    app.require_subcommand(0, 1)->fallthrough();
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    declareCommands({app, arguments});
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        failUsage(app, error.what());
    }
    if (arguments.command == nullptr) {
        failUsage(app, "name a command, such as check, run, sessions or compare");
    }
    return arguments;
}

} // namespace opscope::cli
