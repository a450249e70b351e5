#include "app/cli/output.h"

#include "engine/errors.h"
#include "engine/workload/text_pieces.h"

#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>

namespace opscope::cli {

void printText(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw RunError("cannot write the output: " + std::generic_category().message(errno));
    }
}

void printJsonLine(const JsonValue& value) {
    printText(toJson(value) + "\n");
}

void printMessage(std::string_view message) {
    std::cerr << asLines("opscope-cli: " + std::string(message));
}

void printLog(std::span<const std::string> lines) {
    for (const std::string& line : lines) {
        std::cerr << onOneLine(line) + "\n";
    }
}

std::string onOneLine(std::string_view text) {
    return withoutControls(text, " ");
}

std::string asLines(std::string_view text) {
    return text.empty() ? "" : withoutControls(text, " ", "\n") + "\n";
}

} // namespace opscope::cli
