#include "app/version/version.h"
#include "app/window/main_window.h"
#include "app/window/preferences.h"
#include "app/window/session_transfers.h"
#include "app/window/view_export.h"
#include "app/window/welcome.h"
#include "engine/analysis/trace_overview.h"
#include "engine/errors.h"
#include "engine/resources/built_in.h"
#include "engine/store/backup.h"
#include "engine/workload/suggest.h"
#include "engine/workload/workload_file.h"
#include "views/theme/theme.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QStatusBar>

#include <csignal>
#include <iostream>

namespace opscope {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitBadInput = 2;
constexpr int kNoticeMs = 30'000;

struct Options {
    std::optional<std::string> file;
    std::optional<std::string> database;
    std::optional<std::string> session;
    std::optional<std::string> view;
    std::optional<std::string> exportPath;
    std::optional<std::string> point;
    std::optional<std::string> theme;
    QStringList choices;
    QStringList against;
};

bool wantsReport(const Options& options) {
    return options.view ? options.view == "report" : options.exportPath && isReportName(*options.exportPath);
}

void checkAgainst(const Options& options) {
    if (options.against.isEmpty()) {
        return;
    }
    if (!options.session) {
        throw InputError("--against needs --session, with the session to compare");
    }
    if (wantsReport(options) || (options.view && options.view != "compare" && options.view != "canvas")) {
        throw InputError("--against goes with --view compare or --view canvas, as a picture or CSV");
    }
}

void check(const Options& options) {
    if (options.file && options.session) {
        throw InputError("give either a FILE or --session, not both");
    }
    if (options.exportPath && !options.session) {
        throw InputError("--export needs --session; `opscope-cli sessions` lists them");
    }
    if (options.view && !options.exportPath) {
        throw InputError("--view needs --export, with the file to write");
    }
    if ((options.point || !options.choices.isEmpty()) && !options.exportPath) {
        throw InputError("--point and --choose need --export, with the file to write");
    }
    if (wantsReport(options) && !options.choices.isEmpty()) {
        throw InputError("the report has no lists to --choose from");
    }
    if (!wantsReport(options) && options.exportPath && isReportName(*options.exportPath)) {
        throw InputError("an .html file gets the report, which holds all the views; leave out --view");
    }
    checkAgainst(options);
    if (options.theme && options.theme != "light" && options.theme != "dark") {
        throw InputError("--theme is light or dark");
    }
}

/// Exits after --help, and gives nothing after --version.
std::optional<Options> parseOptions(int argc, char** argv) {
    const QCoreApplication reader(argc, argv); // It needs no display.
    QCoreApplication::setApplicationVersion(views::toQt(buildInfo().version));
    QCommandLineParser parser;
    parser.setApplicationDescription("Draw a map or a loop, run it several ways, and plot overhead against size.");
    parser.addPositionalArgument(
        "FILE", "A workload to open, or a session file or a trace to import (default: the first example).", "[FILE]");
    parser.addOptions(
        {{{"h", "help"}, "Print this help."},
         {"version", "Print the version."},
         {"db", "The database of sessions (default: in the user's data folder).", "PATH"},
         {"session", "A stored session to open or export, by id or name.", "SESSION"},
         {"against", "A baseline to compare the session with. Repeat it for further sessions.", "SESSION"},
         {"view",
          views::toQt("The view to export (default: scaling, or compare with --against): " + viewNames() + ", report."),
          "VIEW"},
         {"point", "The id of the point to export (default: a typical one).", "ID"},
         {"choose", "Pick from one of the view's lists, as in left=throughput. Repeat it for others.", "LIST=ENTRY"},
         {"theme", "Open the window light or dark, for this once.", "THEME"},
         {"export", "Write the view as .png, .svg or .pdf, its data as .csv, or a report as .html; open no window.",
          "OUT"}});
    if (!parser.parse(QCoreApplication::arguments())) {
        const std::string unknown = "--" + parser.unknownOptionNames().value(0).toStdString();
        const std::string hint = didYouMean(unknown, {"--help", "--version", "--db", "--session", "--against", "--view",
                                                      "--point", "--choose", "--theme", "--export"});
        throw InputError(parser.errorText().chopped(1).toStdString() + (hint.empty() ? "; see --help" : hint));
    }
    if (parser.isSet("help")) {
        parser.showHelp();
    }
    if (parser.isSet("version")) {
        std::cout << versionText("opscope") << '\n';
        return std::nullopt;
    }
    const QStringList files = parser.positionalArguments();
    if (files.size() > 1) {
        throw InputError("give one FILE at most");
    }
    const auto valueOf = [&parser](const char* name) -> std::optional<std::string> {
        if (parser.isSet(name) && parser.value(name).isEmpty()) {
            throw InputError(std::string("--") + name + " needs a value");
        }
        return parser.isSet(name) ? std::optional(parser.value(name).toStdString()) : std::nullopt;
    };
    return Options{files.isEmpty() ? std::nullopt : std::optional(files.front().toStdString()),
                   valueOf("db"),
                   valueOf("session"),
                   valueOf("view"),
                   valueOf("export"),
                   valueOf("point"),
                   valueOf("theme"),
                   parser.values("choose"),
                   parser.values("against")};
}

/// Without this, Qt aborts with a long message about plug-ins.
void requireDisplay() {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw RunError("there is no display for the window; opscope-cli and --export work without one");
    }
}

const char* usualViewOf(const Session& session, bool isCompared) {
    if (isCompared) {
        return "compare";
    }
    return isTrace(session) ? "timeline" : "scaling";
}

int run(const Options& options, char** argv) {
    check(options);
    // A write beyond `ulimit -f` is then an error like a full disk, and does not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    const auto backupNotice = std::make_shared<std::string>();
    setBackupListener([backupNotice](const std::string& message) {
        std::cerr << "opscope: " << message << '\n';
        *backupNotice = "Opscope " + message;
    });
    const bool opensWorkload = options.file && !isImportable(views::toQt(*options.file));
    const std::optional<Workload> workload = opensWorkload ? std::optional(loadWorkload(*options.file)) : std::nullopt;
    const std::filesystem::path database =
        options.database ? std::filesystem::absolute(*options.database) : defaultDatabasePath();
    std::optional<Session> session;
    std::vector<SessionId> against;
    if (options.session) {
        if (!std::filesystem::exists(database)) {
            throw InputError("there is no database '" + database.string() + "'; name one with --db");
        }
        const SessionReader reader(database);
        session = reader.load(reader.find(*options.session));
        for (const QString& name : options.against) {
            against.push_back(reader.find(name.toStdString()));
        }
    }
    if (options.exportPath) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    requireDisplay();

    int programOnly = 1; // Qt would read flags of its own among ours.
    QApplication application(programOnly, argv);
    QApplication::setDesktopFileName("opscope");
    views::applyTheme();
    if (options.exportPath && session) {
        const auto write = wantsReport(options) ? exportReport : exportView;
        write({database, session->summary.id, options.view.value_or(usualViewOf(*session, !against.empty())),
               options.point, options.choices, *options.exportPath, against});
        return 0;
    }
    views::applyScheme(schemeNamed(options.theme ? views::toQt(*options.theme) : Preferences().theme()));
    MainWindow& window = MainWindow::open(database, QCoreApplication::applicationDirPath() + "/opscope-cli");
    if (workload) {
        window.workspace().adopt(*workload, views::toQt(options.file.value_or("")));
    } else if (options.file) {
        window.workspace().openFile(views::toQt(*options.file));
    } else if (session) {
        window.workspace().openSession(session->summary.id);
    }
    if (!against.empty()) {
        against.push_back(session->summary.id);
        window.results().compared().compare(against);
    }
    if (!backupNotice->empty()) {
        window.statusBar()->showMessage(views::toQt(*backupNotice), kNoticeMs);
    }
    window.recovery().offerNext();
    if (!options.file && !session && !window.recovery().isOffering()) {
        window.welcome().greet();
    }
    return QApplication::exec();
}

} // namespace
} // namespace opscope

int main(int argc, char** argv) {
    try {
        const std::optional<opscope::Options> options = opscope::parseOptions(argc, argv);
        return options ? opscope::run(*options, argv) : 0;
    } catch (const opscope::InputError& error) {
        std::cerr << "opscope: " << error.what() << '\n';
        return opscope::kExitBadInput;
    } catch (const std::exception& error) {
        std::cerr << "opscope: " << error.what() << '\n';
        return opscope::kExitFailed;
    }
}
