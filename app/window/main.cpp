#include "app/window/main_window.h"
#include "app/window/options.h"
#include "app/window/preferences.h"
#include "app/window/session_transfers.h"
#include "app/window/view_export.h"
#include "app/window/welcome.h"
#include "engine/analysis/trace_overview.h"
#include "engine/errors.h"
#include "engine/store/backup.h"
#include "engine/workload/workload_file.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QApplication>
#include <QStatusBar>

#include <csignal>
#include <iostream>

namespace opscope {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitBadInput = 2;
constexpr int kNoticeMs = 30'000;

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
