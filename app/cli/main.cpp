#include "app/cli/commands.h"
#include "app/cli/events.h"
#include "app/cli/output.h"
#include "engine/errors.h"
#include "engine/platform/interrupt.h"
#include "engine/store/backup.h"
#include "engine/sweeps/sweep_worker.h"

#include <algorithm>
#include <csignal>
#include <span>

namespace opscope::cli {
namespace {

int report(const Error& error, int status, bool printsEvents) {
    printMessage(error.what());
    if (printsEvents) {
        printErrorEvent(error.node(), error.problem());
    }
    return status;
}

int runCommand(std::span<char*> words, bool printsEvents) {
    try {
        const std::optional<Arguments> arguments = parseArguments(static_cast<int>(words.size()), words.data());
        return arguments ? arguments->command(*arguments) : kExitDone;
    } catch (const Interrupted& interrupt) {
        return interrupt.exitStatus();
    } catch (const InputError& error) {
        return report(error, kExitBadInput, printsEvents);
    } catch (const Error& error) {
        return report(error, kExitFailed, printsEvents);
    } catch (const std::bad_alloc&) {
        return report(RunError("the machine has too little memory"), kExitFailed, printsEvents);
    } catch (const std::exception& error) {
        return report(RunError(error.what()), kExitFailed, printsEvents);
    }
}

} // namespace
} // namespace opscope::cli

int main(int argc, char** argv) {
    opscope::serveIfSweepWorker(argc, argv);
    using namespace opscope::cli;
    // A write beyond `ulimit -f` is then an error like a full disk, and does not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    opscope::setBackupListener(printMessage);
    const std::span words(argv, static_cast<std::size_t>(argc));
    // Known before parsing, so that a program that follows the events also hears of a bad flag.
    const bool printsEvents = std::ranges::any_of(words, [](std::string_view word) { return word == "--events"; });
    try {
        const int status = runCommand(words, printsEvents);
        if (printsEvents) {
            printFinishedEvent();
        }
        return status;
    } catch (const std::exception& error) {
        printMessage(error.what());
        return kExitFailed;
    }
}
