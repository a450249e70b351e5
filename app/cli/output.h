#pragma once

#include "engine/workload/json_value.h"

#include <span>
#include <string>
#include <string_view>

namespace opscope::cli {

/// Writes to standard output at once. Throws RunError if it cannot, as on a full disk.
void printText(std::string_view text);
void printJsonLine(const JsonValue& value);

/// Writes "opscope-cli: MESSAGE" to standard error.
void printMessage(std::string_view message);

/// Writes the lines to standard error as they are, but for control characters.
void printLog(std::span<const std::string> lines);

/// With a space for each control character, so that a name from a file cannot break a line or drive the terminal.
std::string onOneLine(std::string_view text);
/// The same, but it keeps the line breaks, and ends with one unless it is empty.
std::string asLines(std::string_view text);

} // namespace opscope::cli
