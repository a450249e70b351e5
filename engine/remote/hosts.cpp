#include "engine/remote/hosts.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/workload/json_access.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

std::filesystem::path hostsFile() {
    return userDataFolder() / "hosts.json";
}

/// With a misspelt launcher, a run would land on a cluster's login node.
void refuseSlips(const JsonValue& entry) {
    if (entry.as<JsonObject>() == nullptr) {
        throw InputError("an entry is no object");
    }
    for (const auto& [key, value] : *entry.as<JsonObject>()) {
        if (key == "name" || key == "launcher" || key == "python") {
            if (value.as<std::string>() == nullptr && value != JsonValue()) {
                throw InputError(fmt::format("a host's {} must be text in quotes, but is {}", key, toJson(value)));
            }
        } else if (const std::string hint = didYouMean(key, {"launcher", "python"}); !hint.empty()) {
            throw InputError(fmt::format("a host has no {}{}", quoteForMessage(key), hint));
        }
    }
}

std::vector<RemoteHost> parseHosts(std::string_view text) {
    const JsonValue list = parseJson(text);
    if (list.as<JsonList>() == nullptr) {
        throw InputError("it is no list");
    }
    std::vector<RemoteHost> hosts;
    for (const JsonValue& entry : *list.as<JsonList>()) {
        refuseSlips(entry);
        checkHost(hosts.emplace_back(
            RemoteHost{textUnder(entry, "name"), textUnder(entry, "launcher"), textUnder(entry, "python")}));
    }
    return hosts;
}

void saveHosts(const std::vector<RemoteHost>& hosts) {
    JsonList list;
    for (const RemoteHost& host : hosts) {
        list.emplace_back(JsonObject{{"name", host.name}, {"launcher", host.launcher}, {"python", host.python}});
    }
    const std::string text = toJson(list) + "\n";
    parseHosts(text); // A file that cannot be read back would hide the other hosts too.
    writeFileAtomically(hostsFile(), text);
}

} // namespace

void checkHost(const RemoteHost& host) {
    const auto isAllowed = [](char letter) {
        return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
               (letter >= '0' && letter <= '9') ||
               std::string_view("._-+@:/[]%").find(letter) != std::string_view::npos;
    };
    if (host.name.empty() || host.name.starts_with('-') || host.name.find("@-") != std::string::npos ||
        !std::ranges::all_of(host.name, isAllowed)) {
        throw InputError(
            fmt::format("'{}' is no host; give NAME, USER@NAME or a Host of your ssh configuration", host.name));
    }
    launcherWords(host.launcher);
}

std::vector<std::string> launcherWords(std::string_view launcher) {
    if (launcher.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos) {
        throw InputError("the launcher has to be one line");
    }
    std::vector<std::string> words;
    bool isInWord = false;
    char quote = 0;
    for (std::size_t index = 0; index < launcher.size(); ++index) {
        const char letter = launcher[index];
        if (quote == 0 && (letter == ' ' || letter == '\t')) {
            isInWord = false;
            continue;
        }
        if (!std::exchange(isInWord, true)) {
            words.emplace_back();
        }
        if (letter == quote || (quote == 0 && (letter == '\'' || letter == '"'))) {
            quote = quote == 0 ? letter : '\0';
        } else if (letter == '\\' && quote != '\'' && index + 1 < launcher.size()) {
            words.back() += launcher[++index];
        } else {
            words.back() += letter;
        }
    }
    if (quote != 0) {
        throw InputError(fmt::format("the launcher has a {} that is not closed", quote));
    }
    return words;
}

std::vector<RemoteHost> knownHosts() {
    const std::filesystem::path file = hostsFile();
    try {
        constexpr std::size_t kMostBytes = 1U << 20U;
        std::error_code ignored;
        return std::filesystem::exists(file, ignored) ? parseHosts(decodeText(readFile(file, kMostBytes)))
                                                      : std::vector<RemoteHost>();
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("the list of hosts '{}' is damaged, so mend or delete it: {}", file.string(), error.what()));
    }
}

void rememberHost(const RemoteHost& host) {
    std::vector<RemoteHost> hosts = knownHosts();
    std::erase_if(hosts, [&](const RemoteHost& known) { return known.name == host.name; });
    hosts.insert(hosts.begin(), host);
    saveHosts(hosts);
}

void forgetHost(std::string_view name) {
    std::vector<RemoteHost> hosts = knownHosts();
    std::erase_if(hosts, [&](const RemoteHost& known) { return known.name == name; });
    saveHosts(hosts);
}

std::string hostNameOf(const JsonObject& machine) {
    return textUnder(machine, kHostKey);
}

std::optional<RemoteHost> knownHostNamed(std::string_view name) {
    const std::vector<RemoteHost> hosts = name.empty() ? std::vector<RemoteHost>() : knownHosts();
    const auto found = std::ranges::find(hosts, name, &RemoteHost::name);
    return found == hosts.end() ? std::nullopt : std::optional(*found);
}

} // namespace opscope
