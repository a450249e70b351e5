#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "engine/devices/device_list.h"
#include "engine/errors.h"
#include "engine/selftest/selftest.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace opscope::cli {
namespace {

std::string_view wordFor(SelfTestVerdict verdict) {
    switch (verdict) {
    case SelfTestVerdict::Agrees:
        return "ok";
    case SelfTestVerdict::AgreesOnHost:
        return "ok (host)";
    case SelfTestVerdict::Skipped:
        return "skipped";
    case SelfTestVerdict::Differs:
        break;
    }
    return "DIFFERS";
}

/// Prints each row as it is known, since compiling all kernels takes minutes.
class Report {
public:
    Report(const std::vector<SelfCheck>& checks, const std::vector<Strategy>& columns) {
        for (const SelfCheck& check : checks) {
            m_subjectWidth = std::max(m_subjectWidth, check.subject.size());
            m_variantWidth = std::max(m_variantWidth, check.variant.size());
        }
        std::vector<std::string_view> headings(columns.size());
        std::ranges::transform(columns, headings.begin(), strategyName);
        printRow(kSubjectHeading, kVariantHeading, headings);
    }

    void add(const SelfCheck& check, const std::vector<StrategyVerdict>& verdicts) {
        std::vector<std::string_view> cells;
        for (const StrategyVerdict& each : verdicts) {
            cells.push_back(wordFor(each.verdict));
            ++m_counts[each.verdict];
            if (each.verdict == SelfTestVerdict::Differs) {
                m_differences += fmt::format("{} ({}) under {}: {}\n", check.subject, check.variant,
                                             strategyName(each.strategy), onOneLine(each.detail));
            } else if (each.verdict == SelfTestVerdict::Skipped) {
                ++m_skipReasons[onOneLine(each.detail)];
            }
        }
        printRow(check.subject, check.variant, cells);
    }

    /// Whether the device passed, which it does not by skipping everything.
    bool finish() {
        printText("\n" + m_differences);
        for (const auto& [reason, count] : m_skipReasons) {
            printText(fmt::format("{} skipped: {}\n", count, reason));
        }
        const int onHost = m_counts[SelfTestVerdict::AgreesOnHost];
        const int agreeing = m_counts[SelfTestVerdict::Agrees] + onHost;
        printText(fmt::format("{} agree with the host{}, {} differ, {} skipped\n", agreeing,
                              onHost > 0 ? fmt::format(" ({} ran no kernel on the device)", onHost) : "",
                              m_counts[SelfTestVerdict::Differs], m_counts[SelfTestVerdict::Skipped]));
        return agreeing > 0 && m_counts[SelfTestVerdict::Differs] == 0;
    }

private:
    static constexpr std::string_view kSubjectHeading = "check";
    static constexpr std::string_view kVariantHeading = "case";

    void printRow(std::string_view subject, std::string_view variant,
                  const std::vector<std::string_view>& cells) const {
        std::string line = fmt::format("{:{}}  {:{}}", subject, m_subjectWidth, variant, m_variantWidth);
        for (const std::string_view cell : cells) {
            line += fmt::format("  {:10}", cell);
        }
        printText(line.erase(line.find_last_not_of(' ') + 1) + "\n");
    }

    std::size_t m_subjectWidth = kSubjectHeading.size();
    std::size_t m_variantWidth = kVariantHeading.size();
    std::map<SelfTestVerdict, int> m_counts;
    std::string m_differences;
    std::map<std::string, int> m_skipReasons;
};

DeviceInfo chosenDevice(const Arguments& arguments) {
    if (arguments.devices.empty()) {
        const std::vector<DeviceInfo> devices = listDevices().devices;
        return devices.size() > 1 ? devices[1] : devices.front();
    }
    const std::vector<std::string> names = settingsFrom(arguments).devices;
    if (names.size() != 1) {
        throw InputError("selftest takes one value for --device");
    }
    return requireDevice(names.front());
}

std::vector<SelfCheck> chosenChecks(const Arguments& arguments) {
    std::vector<std::string> subjects;
    for (const std::string& list : arguments.subjects) {
        std::istringstream words(list);
        for (std::string word; std::getline(words, word, ',');) {
            subjects.push_back(word);
        }
    }
    return subjects.empty() ? selfChecks() : selfChecksOf(subjects);
}

} // namespace

int runSelfTest(const Arguments& arguments) {
    const std::vector<SelfCheck> checks = chosenChecks(arguments);
    const DeviceInfo device = chosenDevice(arguments);
    printText(fmt::format("Self-test of {}: {}\n\n", device.name, onOneLine(device.model)));
    Report report(checks, selfTestStrategies(device.name));
    for (const SelfCheck& check : checks) {
        report.add(check, runSelfCheck(check, device.name));
    }
    return report.finish() ? kExitDone : kExitFailed;
}

} // namespace opscope::cli
