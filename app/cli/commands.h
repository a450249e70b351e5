#pragma once

#include "app/cli/arguments.h"

namespace opscope::cli {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitBadInput = 2;

/// Each gives the exit status, or throws an Error.
int printDevices(const Arguments& arguments);
int checkWorkload(const Arguments& arguments);
int evaluateWorkload(const Arguments& arguments);
int runSession(const Arguments& arguments);
int rerunSessions(const Arguments& arguments);
int resumeSession(const Arguments& arguments);
int showSession(const Arguments& arguments);
int runSelfTest(const Arguments& arguments);

/// Those that only Opscope itself runs.
int serveAsRelay(const Arguments& arguments);
int linkBundle(const Arguments& arguments);
int serveAsWorker(const Arguments& arguments);
int serveAsSurveyor(const Arguments& arguments);

} // namespace opscope::cli
