#include "app/cli/commands.h"
#include "engine/measure/worker_process.h"
#include "engine/platform/child_process.h"
#include "engine/remote/bundle.h"
#include "engine/remote/relay_server.h"

#include <iostream>

namespace opscope::cli {

int serveAsWorker(const Arguments& /*arguments*/) {
    serveRounds(std::cin, std::cout);
    return kExitDone;
}

int serveAsSurveyor(const Arguments& /*arguments*/) {
    serveSurvey(std::cin, std::cout);
    return kExitDone;
}

int serveAsRelay(const Arguments& /*arguments*/) {
    relay::serve(thisProgram());
    return kExitDone;
}

int linkBundle(const Arguments& arguments) {
    Bundle().linkInto(arguments.file);
    return kExitDone;
}

} // namespace opscope::cli
