#include "app/cli/sharing_commands.h"

#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/session_export.h"
#include "engine/compare/series_filter.h"
#include "engine/errors.h"
#include "engine/platform/child_process.h"
#include "engine/platform/files.h"
#include "engine/platform/run_program.h"
#include "engine/store/id_text.h"
#include "engine/store/recorded_sessions.h"
#include "engine/store/session_catalog.h"
#include "engine/store/session_labels.h"
#include "engine/traces/chrome_trace.h"
#include "engine/traces/trace_import.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace opscope::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStandardOutput = "-";

/// Drawing needs Qt, which only the window's program has.
std::string drawnReport(const fs::path& database, SessionId session) {
    const fs::path window = thisProgram().parent_path() / "opscope";
    if (!findProgram(window.string())) {
        throw RunError(
            fmt::format("the report is drawn by the window's program, and there is no '{}'", window.string()));
    }
    const TemporaryFolder folder;
    const fs::path report = folder.path() / "report.html";
    const fs::path log = folder.path() / "log";
    if (!runProgram({window, "--db=" + database.string(), "--session", idText(session), "--export", report}, log)) {
        const std::string complaint = readFile(log);
        throw RunError("the report could not be drawn: " + complaint.substr(0, complaint.find_last_not_of('\n') + 1));
    }
    return readFile(report);
}

std::string exportedTrace(const Session& session, const SessionReader& reader, std::span<const Point> points) {
    Session part = session;
    part.points.assign(points.begin(), points.end());
    return chromeTraceOf(part, reader);
}

struct Format {
    std::string_view name;
    /// The ends of the file names that choose it. The first format that has a name's end wins.
    std::array<std::string_view, 3> endings;
    /// Null for the session file and the report, which hold the whole session.
    std::string (*textOf)(const Session&, const SessionReader&, std::span<const Point>);
};

constexpr std::array<Format, 5> kFormats{{{"session", {".opscope", ".db", ".sqlite"}, nullptr},
                                          {"csv", {".csv"}, exportedCsv},
                                          {"trace", {".trace.json", ".trace"}, exportedTrace},
                                          {"json", {".json"}, exportedJson},
                                          {"html", {".html", ".htm"}, nullptr}}};

const Format& formatFrom(const Arguments& arguments) {
    std::string output = *arguments.output;
    std::ranges::transform(output, output.begin(), lowerCase);
    const auto endsOutput = [&](std::string_view ending) { return !ending.empty() && output.ends_with(ending); };
    std::vector<std::string_view> names;
    for (const Format& format : kFormats) {
        if (arguments.format ? format.name == *arguments.format : std::ranges::any_of(format.endings, endsOutput)) {
            return format;
        }
        names.push_back(format.name);
    }
    throw InputError(fmt::format("{}; --format is one of {}{}",
                                 arguments.format
                                     ? "there is no format " + quoteForMessage(*arguments.format)
                                     : "the format does not follow from the name " + quoteForMessage(*arguments.output),
                                 fmt::join(names, ", "), arguments.format ? didYouMean(*arguments.format, names) : ""));
}

int exportSession(const Arguments& arguments) {
    if (arguments.output.value_or("").empty()) {
        throw InputError("export needs -o OUT, with the file to write, or `-o -` for standard output");
    }
    const Format& format = formatFrom(arguments);
    const std::string& output = *arguments.output;
    if (arguments.point && format.textOf == nullptr) {
        throw InputError(fmt::format("--format {} holds the whole session, so it takes no --point", format.name));
    }
    if (format.name == "session" && output == kStandardOutput) {
        throw InputError("a session file cannot go to standard output; name a file with -o");
    }
    const fs::path database = databaseFrom(arguments);
    if (output != kStandardOutput) {
        refuseToOverwrite(database, output);
    }
    const SessionReader reader(database);
    const SessionId id = reader.find(arguments.session);
    if (format.name == "session") {
        exportSessionFile(database, id, output);
        return kExitDone;
    }
    const Session session = reader.load(id);
    std::span<const Point> points = session.points;
    if (arguments.point) {
        points = {&pointNamed(session, *arguments.point), 1};
    }
    const std::string text =
        format.textOf != nullptr ? format.textOf(session, reader, points) : drawnReport(database, id);
    if (output == kStandardOutput) {
        printText(text);
    } else {
        writeFileAtomically(output, text);
    }
    return kExitDone;
}

std::string_view outcomeOf(const ImportedSession& imported) {
    if (imported.wasRestored) {
        return "had been deleted, and is restored";
    }
    if (imported.hasDiverged) {
        return "was there already with other rounds than the file's, and keeps its own";
    }
    if (imported.wasUpdated) {
        return "was there already, and now has the file's further results";
    }
    return imported.wasPresent ? "was there already" : "is imported";
}

std::vector<ImportedSession> importFrom(const std::string& source, const fs::path& database, const std::string& name) {
    constexpr std::string_view kRecorded = "recorded:";
    if (source.starts_with(kRecorded) && !fs::exists(source)) {
        return {importRecorded(source.substr(kRecorded.size()), database)};
    }
    return isSqliteFile(source) ? importSessionFile(database, source)
                                : std::vector{importTrace(database, source, name)};
}

int importFile(const Arguments& arguments) {
    const std::optional<std::string> name = arguments.name ? std::optional(checkedName(*arguments.name)) : std::nullopt;
    const fs::path database = databaseFrom(arguments);
    const std::vector<ImportedSession> sessions = importFrom(arguments.file, database, name.value_or(""));
    const ImportedSession& last = sessions.back();
    SessionCatalog catalog(database);
    // A session that was there keeps the name that it has been given.
    if (name && !last.wasPresent) {
        catalog.rename(last.id, *name);
    }
    JsonList ids;
    std::string lines;
    for (const ImportedSession& imported : sessions) {
        ids.emplace_back(static_cast<std::int64_t>(imported.id));
        lines += fmt::format("Session {} ({}) {}.\n", idText(imported.id), onOneLine(catalog.summary(imported.id).name),
                             outcomeOf(imported));
    }
    if (arguments.printsJson) {
        printJsonLine(JsonObject{{"session", ids.back()}, {"sessions", ids}, {"already_present", last.wasPresent}});
    } else {
        printText(lines);
    }
    return kExitDone;
}

} // namespace

void declareSharingCommands(const CommandBuilder& program) {
    program.command("export", "Write a session as a file to share, or for other tools", exportSession)
        .session()
        .value("--format", "FORMAT", &Arguments::format, "One of those below (default: by the end of OUT's name)")
        .value("-o,--output", "OUT", &Arguments::output, "The file to write, or - for standard output")
        .value("--point", "POINT", &Arguments::point,
               "Only this point, by id or as in graph,n=16; for csv, json and trace")
        .database()
        .footer("Formats:\n"
                "  session  .opscope     all of the session, for `opscope-cli import`\n"
                "  csv      .csv         one row for each point\n"
                "  json     .json        the points with their ops and raw samples, and the workload\n"
                "  trace    .trace.json  the timelines, for Perfetto\n"
                "  html     .html        a report in one file");
    program.command("import", "Store a session file or a PyTorch profiler trace as a session", importFile)
        .operand("FILE", &Arguments::file, "A session file, a trace as .json or .json.gz, or a built-in recorded:KEY")
        .value("--name", "NAME", &Arguments::name,
               "The new session's name (default: its own, or that of the trace's file)")
        .database()
        .json();
}

} // namespace opscope::cli
