#include "engine/execute/call_trace.h"

#include <array>

namespace opscope {

std::string_view spanKindName(SpanKind kind) {
    constexpr std::array<std::string_view, 11> kNames{
        "kernel", "graph_building", "dispatch",  "allocation", "launch", "transfer",
        "sync",   "queue_wait",     "host_call", "io",         "sleep"};
    return kNames[static_cast<std::size_t>(kind)];
}

} // namespace opscope
