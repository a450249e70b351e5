#include "engine/measure/placement_log.h"

#include "engine/devices/host_device.h"

#include <fmt/core.h>

namespace opscope {
namespace {

std::string whereItRuns(const OpTotal& row) {
    if (row.kind == SpanKind::Sync) {
        return fmt::format("{} waits for {}", kHostDeviceName, row.device);
    }
    if (row.kind != SpanKind::Transfer || row.device == kHostDeviceName) {
        return fmt::format("{}, asked for {}", row.device, row.requestedDevice);
    }
    const std::string route = row.op == "upload" ? fmt::format("{} -> {}", kHostDeviceName, row.device)
                                                 : fmt::format("{} -> {}", row.device, kHostDeviceName);
    return row.source.empty() ? route : fmt::format("{}, the value of {}", route, row.source);
}

} // namespace

std::vector<std::string> placementLog(std::span<const OpTotal> rows) {
    std::vector<std::string> lines;
    for (const OpTotal& row : rows) {
        if (row.kind != SpanKind::Launch && row.kind != SpanKind::Allocation) {
            lines.push_back(fmt::format("{}: ({}): {}{}{}", row.node.empty() ? "<call>" : row.node, row.op,
                                        whereItRuns(row), row.reason.empty() ? "" : ": ", row.reason));
        }
    }
    return lines;
}

} // namespace opscope
