#include "engine/remote/connection.h"

#include "engine/platform/run_program.h"
#include "engine/platform/system_info.h"
#include "engine/remote/bundle.h"
#include "engine/workload/text_pieces.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::string_view kWantsBundle = "wants bundle ";

/// Passes through the user's login shell, whichever that is, so it holds no quote, backslash, "!" or line break, and
/// no text of the user's. It reads the bundle's version and the launcher's words, one to a line, and then the bundle
/// if it asks for that. A bundle appears under its name only once it is whole, and goes after 30 days without use.
std::string remoteCommand() {
    return fmt::format(
        "exec sh -c '"
        R"(read -r version && read -r count || exit; )"
        R"(while [ "$count" -gt 0 ]; do IFS= read -r word || exit; set -- "$@" "$word"; count=$((count - 1)); done; )"
        R"(all=${{XDG_CACHE_HOME:-$HOME/.cache}}/opscope/bundles; )"
        R"(if [ -x "$all/$version/bin/opscope-cli" ]; then touch "$all/$version"; else )"
        R"sh(echo "{}{}$(uname -sm)"; read -r bytes && (umask 077; mkdir -p "$all") || exit; )sh"
        R"(find "$all" -mindepth 1 -maxdepth 1 -mtime +30 -exec rm -rf {{}} +; )"
        R"(new=$(mktemp -d "$all/new.XXXXXX") || exit; )"
        R"(head -c "$bytes" | tar -xzmf - -C "$new" && mv -T "$new" "$all/$version" 2>/dev/null; rm -rf "$new"; fi; )"
        R"(exec "$@" "$all/$version/bin/opscope-cli" {}')",
        relay::kMark, kWantsBundle, relay::kCommand);
}

ChildProcess startSsh(const RemoteHost& host) {
    checkHost(host);
    const std::optional<std::filesystem::path> ssh = findProgram("ssh");
    if (!ssh) {
        throw RunError("running on another machine needs ssh, which is not on PATH; install openssh-client");
    }
    // No terminal and no other command, whatever the configuration says. A dead link is noticed within a minute.
    return {*ssh,
            {"-T", "-o", "RemoteCommand=none", "-o", "ServerAliveInterval=15", "-o", "ServerAliveCountMax=4", "--",
             host.name, remoteCommand()},
            ChildProcess::Manner::Asking};
}

/// Keeps the last few lines. False for a blank one.
bool keep(std::deque<std::string>& lines, const std::string& line) {
    constexpr std::size_t kMostKept = 3;
    std::string shown = withoutControls(line, "");
    if (shown.empty()) {
        return false;
    }
    lines.push_back(std::move(shown));
    if (lines.size() > kMostKept) {
        lines.pop_front();
    }
    return true;
}

} // namespace

Connection::Connection(const RemoteHost& host, RemoteListener listener)
    : m_name(host.name), m_listener(std::move(listener)), m_ssh(startSsh(host)) {
    const Bundle bundle;
    const std::vector<std::string> launcher = launcherWords(host.launcher);
    m_ssh.writeLine(bundle.version());
    m_ssh.writeLine(std::to_string(launcher.size()));
    for (const std::string& word : launcher) {
        m_ssh.writeLine(word);
    }
    if (const std::string greeting = receive().front(); greeting.starts_with(kWantsBundle)) {
        if (const std::string system = greeting.substr(kWantsBundle.size()); system != systemAndArchitecture()) {
            throw RunError(fmt::format("{} is {}, and this Opscope is built for {}; build it there instead", m_name,
                                       system, systemAndArchitecture()));
        }
        m_listener(fmt::format("copying Opscope to {}", m_name));
        const std::string archive = bundle.pack();
        m_ssh.writeLine(std::to_string(archive.size()));
        m_ssh.write(archive);
        receive();
    }
    m_isReady = true;
}

Connection::~Connection() {
    constexpr double kLongestEndNs = 3e9;
    m_ssh.closeInput();
    try {
        m_ssh.readLine(kLongestEndNs);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): ending ssh closes the relay's input too
    }
}

relay::Fields Connection::ask(std::string_view verb, relay::Fields arguments) {
    arguments.emplace(arguments.begin(), verb);
    m_ssh.writeLine(relay::joinFields(arguments));
    relay::Fields answer = receive();
    if (answer.front() == relay::kDone) {
        answer.erase(answer.begin());
        m_lastRemarks.clear();
        return answer;
    }
    const std::string problem = fmt::format("on {}: {}", m_name, answer.at(2));
    if (answer.front() == relay::kBadInput) {
        throw InputError(answer.at(1), problem);
    }
    throw RunError(answer.at(1), problem);
}

relay::Fields Connection::receive() {
    constexpr double kRemarksEveryNs = 0.5e9;
    std::deque<std::string> lastWords;
    while (true) {
        const std::optional<std::string> line = m_ssh.readLine(kRemarksEveryNs);
        if (!line && m_ssh.hasEnded()) {
            break;
        }
        passOnRemarks();
        if (const std::size_t mark = line ? line->find(relay::kMark) : std::string::npos;
            line && mark != std::string::npos) {
            return relay::splitFields(std::string_view(*line).substr(mark + relay::kMark.size()));
        }
        if (line && !m_isReady) {
            keep(lastWords, *line); // A launcher may explain itself here.
        }
    }
    // Its last words can follow the end of its output.
    constexpr double kLastWordsNs = 2e9;
    m_ssh.closeInput();
    while (const std::optional<std::string> remark = m_ssh.readErrorLine(kLastWordsNs)) {
        keep(m_lastRemarks, *remark);
    }
    // The two streams arrive in any order, and an error says more than a login script's greeting.
    for (const std::string& remark : m_lastRemarks) {
        keep(lastWords, remark);
    }
    const std::string ending = "ssh " + m_ssh.stop();
    const std::string cause = lastWords.empty() ? ending : fmt::to_string(fmt::join(lastWords, "; "));
    throw ConnectionLost(m_isReady ? fmt::format("the connection to {} was lost: {}", m_name, cause)
                                   : fmt::format("cannot start Opscope on {}: {}", m_name, cause));
}

void Connection::passOnRemarks() {
    while (const std::optional<std::string> remark = m_ssh.readErrorLine(0)) {
        if (keep(m_lastRemarks, *remark)) {
            m_listener(fmt::format("{}: {}", m_name, m_lastRemarks.back()));
        }
    }
}

} // namespace opscope
