#include "app/cli/machine_choice.h"

#include "app/cli/events.h"
#include "app/cli/output.h"
#include "engine/remote/remote_machine.h"

#include <fmt/core.h>

namespace opscope::cli {
namespace {

std::optional<RemoteHost> hostFrom(const Arguments& arguments) {
    if (arguments.launcher && !arguments.host) {
        throw InputError("--launcher needs --host");
    }
    if (arguments.staysHere && arguments.host) {
        throw InputError("give either --host or --here, not both");
    }
    if (!arguments.host) {
        return std::nullopt;
    }
    return RemoteHost{*arguments.host, arguments.launcher.value_or(""), arguments.python.value_or("")};
}

std::shared_ptr<Machine> connectTo(const std::optional<RemoteHost>& host, const Arguments& arguments) {
    if (!host) {
        return localMachine(thisProgram());
    }
    return remoteMachine(*host, [printsEvents = arguments.printsEvents](const std::string& remark) {
        printMessage(remark);
        if (printsEvents) {
            printRemarkEvent(remark);
        }
    });
}

std::int64_t numberOf(const JsonObject& description, std::string_view key) {
    const JsonValue* value = findKey(description, key);
    if (value == nullptr || value->as<std::int64_t>() == nullptr) {
        throw RunError(fmt::format("the machine's description lacks '{}'", key));
    }
    return *value->as<std::int64_t>();
}

} // namespace

std::shared_ptr<Machine> machineFrom(const Arguments& arguments) {
    return connectTo(hostFrom(arguments), arguments);
}

std::shared_ptr<Machine> machineToMeasureOn(const Arguments& arguments, const Session* stored) {
    if (const std::optional<RemoteHost> named = hostFrom(arguments)) {
        std::shared_ptr<Machine> machine = connectTo(named, arguments);
        rememberHost(*named);
        return machine;
    }
    if (stored == nullptr || arguments.staysHere) {
        return connectTo(std::nullopt, arguments);
    }
    const std::optional<RemoteHost> known = knownHostOf(stored->machine);
    if (const std::string name = hostNameOf(stored->machine); !known && !name.empty()) {
        printMessage(fmt::format("the session was measured on the host '{}', which you have not named, so this machine "
                                 "takes its place; --host says otherwise",
                                 name));
    }
    return connectTo(known, arguments);
}

RunSettings defaultSettingsOn(Machine& machine) {
    const JsonObject description = machine.describe();
    return {.threads = {static_cast<int>(numberOf(description, "cores"))},
            .memoryCapBytes = defaultMemoryCapBytes(numberOf(description, "memory_bytes"))};
}

} // namespace opscope::cli
