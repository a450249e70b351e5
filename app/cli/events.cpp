#include "app/cli/events.h"

#include "app/cli/output.h"

namespace opscope::cli {
namespace {

void printEvent(std::string kind, JsonObject fields) {
    fields.emplace(fields.begin(), "event", std::move(kind));
    printJsonLine(fields);
}

} // namespace

void printSessionEvent(SessionId session, int points) {
    printEvent("session", {{"session", static_cast<std::int64_t>(session)}, {"points", std::int64_t{points}}});
}

void printProgressEvent(const Progress& progress) {
    printEvent(
        "progress",
        {{"done", progress.done}, {"total", progress.total}, {"text", progress.text}, {"left_ns", progress.leftNs}});
}

void printRemarkEvent(const std::string& text) {
    printEvent("remark", {{"text", text}});
}

void printErrorEvent(const std::string& node, const std::string& message) {
    printEvent("error", {{"node", node}, {"message", message}});
}

void printFinishedEvent() {
    printEvent("finished", {});
}

} // namespace opscope::cli
