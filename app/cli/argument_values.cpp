#include "app/cli/argument_values.h"

#include "engine/errors.h"
#include "engine/measure/machine.h"
#include "engine/store/session_reader.h"
#include "engine/workload/params.h"
#include "engine/workload/suggest.h"
#include "engine/workload/text_pieces.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace opscope::cli {
namespace {

[[noreturn]] void failValue(std::string_view flag, std::string_view expected, std::string_view text,
                            std::string_view suggestion = {}) {
    throw InputError(fmt::format("{} takes {}, not '{}'{}", flag, expected, text, suggestion));
}

int parseCount(std::string_view flag, std::string_view text, int most, int least = 1) {
    int count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || end != text.data() + text.size() || count < least || count > most) {
        failValue(flag, fmt::format("a whole number from {} to {}", least, most), text);
    }
    return count;
}

/// Reads a number above 0 from the start of the text, and leaves what follows it.
std::optional<double> takePositive(std::string_view& text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return error == std::errc() && std::isfinite(number) && number > 0 ? std::optional(number) : std::nullopt;
}

double parsePositive(std::string_view flag, std::string_view text, double most) {
    std::string_view rest = text;
    const std::optional<double> number = takePositive(rest);
    if (!number || !rest.empty() || *number > most) {
        failValue(flag, fmt::format("a number above 0 and up to {:.0f}", most), text);
    }
    return *number;
}

std::int64_t parseMemoryCap(std::string_view text) {
    constexpr std::string_view kPrefixes = "KMGT";
    constexpr double kMostBytes = 0x1p62;
    std::string_view unit = text;
    double bytes = takePositive(unit).value_or(0);
    if (!unit.empty()) {
        const std::size_t prefix = kPrefixes.find(static_cast<char>(std::toupper(static_cast<unsigned char>(unit[0]))));
        if (prefix != std::string_view::npos) {
            bytes *= std::pow(1024, prefix + 1);
            unit.remove_prefix(unit.substr(1) == "iB" ? 2 : 1);
        }
    }
    if (bytes < 1 || bytes > kMostBytes || (!unit.empty() && unit != "B")) {
        failValue("--memory-cap", "a size such as 4096, 512M or 2G", text);
    }
    return static_cast<std::int64_t>(bytes);
}

std::string parseDataMode(std::string_view text) {
    const std::vector<std::string_view> modes{"resident", "host"};
    if (std::ranges::find(modes, text) == modes.end()) {
        failValue("--data", "resident or host", text, didYouMean(text, modes));
    }
    return std::string(text);
}

/// If the flag was given, its values replace the default ones, each once.
template <class Value, class Parse>
void readList(const std::vector<std::string>& entries, const Parse& parse, std::vector<Value>& values) {
    if (!entries.empty()) {
        values.clear();
    }
    for (const std::string_view entry : entries) {
        for (const std::string_view word : splitAt(entry, ',')) {
            const Value value = parse(word);
            if (std::ranges::find(values, value) == values.end()) {
                values.push_back(value);
            }
        }
    }
}

void readRounds(const Arguments& arguments, RunSettings& settings) {
    if (arguments.rounds) {
        settings.rounds = parseCount("--rounds", *arguments.rounds, kMostRounds);
        settings.maxRounds = settings.rounds + (settings.rounds / 2);
    }
    if (arguments.maxRounds) {
        settings.maxRounds = parseCount("--max-rounds", *arguments.maxRounds, kMostRounds);
    }
    if (arguments.rounds && settings.maxRounds < settings.rounds) {
        throw InputError(
            fmt::format("--max-rounds {} is less than --rounds {}; raise it", settings.maxRounds, settings.rounds));
    }
    settings.rounds = std::min(settings.rounds, settings.maxRounds);
}

void readPython(const Arguments& arguments, Machine* machine, RunSettings& settings) {
    for (const std::string& file : arguments.functions) {
        const OwnFunction function = ownFunctionIn(file);
        const auto known = std::ranges::find(settings.functions, function.series, &OwnFunction::series);
        if (known == settings.functions.end()) {
            settings.functions.push_back(function);
        } else if (known->file.empty() || known->file == function.file) {
            *known = function;
        } else {
            throw InputError(fmt::format("--function: two files would be the series {}; rename one", function.series));
        }
    }
    if (!settings.frameworks.empty() || !settings.functions.empty()) {
        settings.python = machine != nullptr ? machine->surveyPython(arguments.python) : surveyPython(arguments.python);
    }
}

Sweep parseSweep(const Params& params, const std::vector<std::string>& assignments) {
    Sweep sweep;
    for (const std::string& assignment : assignments) {
        SweepAxis axis = parseSweepAxis(params, assignment);
        if (std::ranges::find(sweep, axis.param, &SweepAxis::param) != sweep.end()) {
            throw InputError(
                fmt::format("--sweep names '{0}' twice; list all its values at once: {0}=A,B", axis.param));
        }
        sweep.push_back(std::move(axis));
    }
    return sweep;
}

} // namespace

Workload workloadFrom(const Arguments& arguments) {
    Workload workload = loadWorkload(arguments.file);
    if (arguments.folder) {
        std::error_code error;
        if (!std::filesystem::is_directory(*arguments.folder, error)) {
            throw InputError(fmt::format("--folder: '{}' is not a folder", *arguments.folder));
        }
        workload.folder = std::filesystem::absolute(*arguments.folder).string();
    }
    for (const std::string& assignment : arguments.assignments) {
        applySetting(workload, assignment);
    }
    if (!arguments.sweeps.empty()) {
        workload.sweep = parseSweep(workload.params, arguments.sweeps);
    }
    return workload;
}

RunSettings settingsFrom(const Arguments& arguments, RunSettings settings, Machine* machine) {
    const auto parseDevice = [](std::string_view name) { return std::string(name); };
    const auto parseThreads = [](std::string_view text) { return parseCount("--threads", text, kMostThreads); };
    readList(arguments.strategies, parseStrategy, settings.strategies);
    readList(arguments.devices, parseDevice, settings.devices);
    readList(arguments.threads, parseThreads, settings.threads);
    readList(arguments.dataModes, parseDataMode, settings.dataModes);
    readList(arguments.frameworks, checkFrameworkChoice, settings.frameworks);
    readPython(arguments, machine, settings);
    readRounds(arguments, settings);
    if (arguments.budget) {
        settings.budgetNs = parsePositive("--budget", *arguments.budget, 1e6) * 1e9;
    }
    if (arguments.precision) {
        settings.precision = parsePositive("--precision", *arguments.precision, 100) / 100;
    }
    if (arguments.memoryCap) {
        settings.memoryCapBytes = parseMemoryCap(*arguments.memoryCap);
    }
    if (arguments.timelineEvents) {
        settings.timelineEvents = parseCount("--timeline-events", *arguments.timelineEvents, kMostTimelineEvents, 0);
    }
    settings.checksOutputs = settings.checksOutputs && !arguments.skipsCheck;
    settings.isPlacementStrict = settings.isPlacementStrict || arguments.isPlacementStrict;
    settings.logsPlacement = arguments.logsPlacement;
    return settings;
}

double shareFrom(std::string_view flag, std::string_view percent, bool allowsZero) {
    constexpr double kMostPercent = 1e6;
    if (percent.ends_with('%')) {
        percent.remove_suffix(1);
    }
    const bool isZero = percent.starts_with('0') && percent.find_first_not_of("0.") == std::string_view::npos;
    return allowsZero && isZero ? 0 : parsePositive(flag, percent, kMostPercent) / 100;
}

int countFrom(std::string_view flag, std::string_view text) {
    return parseCount(flag, text, std::numeric_limits<int>::max());
}

std::int64_t headFrom(const Arguments& arguments) {
    constexpr int kMostValues = 1'000'000'000;
    return arguments.head ? parseCount("--head", *arguments.head, kMostValues) : INT64_MAX;
}

std::filesystem::path databaseFrom(const Arguments& arguments) {
    return arguments.database ? std::filesystem::path(*arguments.database) : defaultDatabasePath();
}

} // namespace opscope::cli
