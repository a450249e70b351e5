#include "engine/measure/settings.h"

#include "engine/errors.h"
#include "engine/frameworks/script_host.h"
#include "engine/platform/input_file.h"
#include "engine/platform/system_info.h"
#include "engine/workload/source_text.h"

#include <algorithm>
#include <limits>

namespace opscope {
namespace {

[[noreturn]] void failSetting(std::string_view key, const JsonValue& value) {
    throw InputError("the session's setting '" + std::string(key) + "' cannot be " + toJson(value));
}

template <class Value>
const Value& valueOf(std::string_view key, const JsonValue& value) {
    if (value.as<Value>() == nullptr) {
        failSetting(key, value);
    }
    return *value.as<Value>();
}

template <class Number>
Number numberOf(std::string_view key, const JsonValue& value, Number least, Number most) {
    using Stored = std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>;
    const Stored number = valueOf<Stored>(key, value);
    if (number < least || number > most) {
        failSetting(key, value);
    }
    return static_cast<Number>(number);
}

template <class Read>
auto listOf(std::string_view key, const JsonValue& value, const Read& read) {
    std::vector<std::decay_t<decltype(read(value))>> list;
    for (const JsonValue& entry : valueOf<JsonList>(key, value)) {
        list.push_back(read(entry));
    }
    return list;
}

template <class Read>
auto filledListOf(std::string_view key, const JsonValue& value, const Read& read) {
    if (value == JsonValue(JsonList())) {
        failSetting(key, value);
    }
    return listOf(key, value, read);
}

std::string checkedDataMode(const JsonValue& value) {
    std::string mode = valueOf<std::string>("data", value);
    if (mode != "resident" && mode != "host") {
        failSetting("data", value);
    }
    return mode;
}

void readSetting(const std::string& key, const JsonValue& value, RunSettings& settings) {
    const auto word = [&](const JsonValue& entry) { return valueOf<std::string>(key, entry); };
    if (key == "strategies") {
        settings.strategies = listOf(key, value, [&](const JsonValue& entry) { return parseStrategy(word(entry)); });
    } else if (key == "devices") {
        settings.devices = filledListOf(key, value, word);
    } else if (key == "threads") {
        settings.threads =
            filledListOf(key, value, [&](const JsonValue& entry) { return numberOf(key, entry, 1, kMostThreads); });
    } else if (key == "data") {
        settings.dataModes = filledListOf(key, value, checkedDataMode);
    } else if (key == "frameworks") {
        settings.frameworks =
            listOf(key, value, [&](const JsonValue& entry) { return checkFrameworkChoice(word(entry)); });
    } else if (key == "functions") {
        settings.functions = listOf(key, value, [&](const JsonValue& entry) {
            if (!word(entry).starts_with(std::string(kOwnFunctions) + "/")) {
                failSetting(key, value);
            }
            return OwnFunction{word(entry)};
        });
    } else if (key == "budget_ns") {
        settings.budgetNs = numberOf(key, value, 0.0, 1e15);
    } else if (key == "rounds" || key == "max_rounds") {
        (key == "rounds" ? settings.rounds : settings.maxRounds) =
            numberOf(key, value, 1, kMostRounds + (kMostRounds / 2));
    } else if (key == "precision") {
        settings.precision = numberOf(key, value, 0.0, 1.0);
    } else if (key == "memory_cap_bytes") {
        settings.memoryCapBytes = numberOf(key, value, std::int64_t{1}, std::numeric_limits<std::int64_t>::max());
    } else if (key == "check" || key == "strict_placement") {
        (key == "check" ? settings.checksOutputs : settings.isPlacementStrict) = valueOf<bool>(key, value);
    } else if (key == "timeline_events") {
        settings.timelineEvents = numberOf(key, value, 0, kMostTimelineEvents);
    }
}

} // namespace

std::int64_t defaultMemoryCapBytes() {
    return defaultMemoryCapBytes(usableMemoryBytes());
}

JsonObject describeSettings(const RunSettings& settings) {
    JsonList names;
    for (const Strategy strategy : settings.strategies) {
        names.emplace_back(std::string(strategyName(strategy)));
    }
    JsonList threads;
    for (const int count : settings.threads) {
        threads.emplace_back(std::int64_t{count});
    }
    JsonObject described{
        {"strategies", names},
        {"devices", JsonList(settings.devices.begin(), settings.devices.end())},
        {"threads", threads},
        {"data", JsonList(settings.dataModes.begin(), settings.dataModes.end())},
        {"budget_ns", settings.budgetNs},
        {"rounds", std::int64_t{settings.rounds}},
        {"max_rounds", std::int64_t{settings.maxRounds}},
        {"precision", settings.precision},
        {"memory_cap_bytes", settings.memoryCapBytes},
        {"check", settings.checksOutputs},
        {"strict_placement", settings.isPlacementStrict},
        {"timeline_events", std::int64_t{settings.timelineEvents}},
    };
    if (!settings.frameworks.empty()) {
        described.emplace_back("frameworks", JsonList(settings.frameworks.begin(), settings.frameworks.end()));
    }
    if (!settings.functions.empty()) {
        JsonList series(settings.functions.size());
        std::ranges::transform(settings.functions, series.begin(), &OwnFunction::series);
        described.emplace_back("functions", std::move(series));
    }
    return described;
}

OwnFunction ownFunctionIn(const std::string& file) {
    requireRegularFile(file);
    const std::filesystem::path path = std::filesystem::absolute(file);
    std::string name = path.stem().string();
    // A series is named in lists and filters, where other signs have meanings.
    std::ranges::replace_if(name, [](char letter) { return !isNamePart(letter) && letter != '-'; }, '_');
    return {std::string(kOwnFunctions) + "/" + name, path.string()};
}

RunSettings parseSettings(const JsonObject& described) {
    RunSettings settings;
    for (const auto& [key, value] : described) {
        readSetting(key, value, settings);
    }
    return settings;
}

} // namespace opscope
