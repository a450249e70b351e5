#include "app/window/options.h"

#include "app/version/version.h"
#include "app/window/view_export.h"
#include "engine/errors.h"
#include "engine/resources/built_in.h"
#include "engine/workload/suggest.h"
#include "views/theme/text.h"

#include <QCommandLineParser>
#include <QCoreApplication>

#include <iostream>

namespace opscope {
namespace {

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

} // namespace

bool wantsReport(const Options& options) {
    return options.view ? options.view == "report" : options.exportPath && isReportName(*options.exportPath);
}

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
         {"point", "The point to export, by id or as in graph,n=16 (default: a typical one).", "POINT"},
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
    Options options{files.isEmpty() ? std::nullopt : std::optional(files.front().toStdString()),
                    valueOf("db"),
                    valueOf("session"),
                    valueOf("view"),
                    valueOf("export"),
                    valueOf("point"),
                    valueOf("theme"),
                    parser.values("choose"),
                    parser.values("against")};
    check(options);
    return options;
}

} // namespace opscope
