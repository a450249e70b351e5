#pragma once

#include "engine/workload/json_value.h"

#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// Under this key, the description of a machine has the name by which it was reached.
inline constexpr std::string_view kHostKey = "host";

struct RemoteHost {
    /// As ssh takes it.
    std::string name;
    /// A command that runs the one after it, such as "srun --gres=gpu:1". May be empty, as may the next.
    std::string launcher;
    std::string python;

    bool operator==(const RemoteHost&) const = default;
};

/// Throws InputError for a name that ssh could take for an option or pass to a shell, or a launcher with an open quote.
void checkHost(const RemoteHost& host);

/// Quotes and backslashes hold words together as in a shell, but nothing is expanded. Throws InputError.
std::vector<std::string> launcherWords(std::string_view launcher);

/// The hosts that this user has named, the latest first. They are kept apart from sessions, which may be a stranger's
/// and so may not say what to connect to or run. All throw an Error, as for a damaged file.
std::vector<RemoteHost> knownHosts();
std::optional<RemoteHost> knownHostNamed(std::string_view name);
void rememberHost(const RemoteHost& host);
void forgetHost(std::string_view name);

/// Empty for a machine that was not reached over SSH.
std::string hostNameOf(const JsonObject& machine);

} // namespace opscope
