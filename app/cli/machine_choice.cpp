#include "app/cli/machine_choice.h"

#include "app/cli/argument_values.h"
#include "app/cli/events.h"
#include "app/cli/output.h"
#include "engine/remote/remote_machine.h"

#include <fmt/core.h>

namespace opscope::cli {
namespace {

/// What the flags leave out is as it was last time, so that no run lands on a cluster's login node by mistake.
std::optional<RemoteHost> hostFrom(const Arguments& arguments, const Session* stored) {
    if (arguments.staysHere && arguments.host) {
        throw InputError("give either --host or --here, not both");
    }
    std::optional<RemoteHost> host;
    if (arguments.host) {
        host = knownHostNamed(*arguments.host).value_or(RemoteHost{*arguments.host});
    } else if (stored != nullptr && !arguments.staysHere) {
        const std::string name = hostNameOf(stored->machine);
        host = knownHostNamed(name);
        if (!host && !name.empty()) {
            printMessage(fmt::format("the session was measured on the host '{}', which you have not named, so this "
                                     "machine takes its place; --host says otherwise",
                                     name));
        }
    }
    if (!host) {
        if (arguments.launcher) {
            throw InputError("--launcher needs --host");
        }
        return std::nullopt;
    }
    if (!arguments.host || (!arguments.launcher && !host->launcher.empty())) {
        const std::string launcher = arguments.launcher.value_or(host->launcher);
        printMessage(fmt::format("using {}{}{}", host->name, launcher.empty() ? "" : ", through ", launcher));
    }
    return RemoteHost{host->name, arguments.launcher.value_or(host->launcher), arguments.python.value_or(host->python)};
}

/// Before a wait in a cluster's queue. The host's Python cannot be asked yet.
void checkFlags(Arguments arguments) {
    arguments.frameworks.clear();
    arguments.functions.clear();
    settingsFrom(arguments);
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
    return connectTo(hostFrom(arguments, nullptr), arguments);
}

std::shared_ptr<Machine> machineToMeasureOn(const Arguments& arguments, const Session* stored) {
    const std::optional<RemoteHost> host = hostFrom(arguments, stored);
    if (!host) {
        return connectTo(host, arguments);
    }
    checkFlags(arguments);
    std::shared_ptr<Machine> machine = connectTo(host, arguments);
    rememberHost(*host);
    return machine;
}

RunSettings defaultSettingsOn(Machine& machine) {
    const JsonObject description = machine.describe();
    return {.threads = {static_cast<int>(numberOf(description, "cores"))},
            .memoryCapBytes = defaultMemoryCapBytes(numberOf(description, "memory_bytes"))};
}

} // namespace opscope::cli
