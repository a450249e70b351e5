#pragma once

#include "engine/measure/coordinator.h"

#include <string>

namespace opscope::cli {

/// The lines that `run --events` prints for the window, or for any other program that follows a run.
void printSessionEvent(SessionId session, int points);
void printProgressEvent(const Progress& progress);
void printRemarkEvent(const std::string& text);
/// `message` does not repeat the node, which is empty if none is to blame.
void printErrorEvent(const std::string& node, const std::string& message);
void printFinishedEvent();

} // namespace opscope::cli
