#include "engine/compare/differences.h"

#include "engine/measure/point_names.h"
#include "engine/measure/settings.h"
#include "engine/measure/units.h"
#include "engine/store/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace opscope {
namespace {

/// What a session says on one topic: subjects, each with its value in words.
using Facts = std::vector<std::pair<std::string, std::string>>;

std::string inWords(const JsonValue& value) {
    std::vector<std::string> parts;
    if (const auto* list = value.as<JsonList>()) {
        std::ranges::transform(*list, std::back_inserter(parts), inWords);
    } else if (const auto* object = value.as<JsonObject>()) {
        for (const auto& [key, each] : *object) {
            parts.push_back(key + " " + inWords(each));
        }
    } else {
        return formatParamValue(value);
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

/// All but where it lies on the canvas and what it is labelled.
std::string definitionOf(const DrawnNode& node) {
    std::string text = fmt::format("{}({})", node.op, inWords(node.inputs));
    JsonObject attributes = node.attributes;
    std::ranges::sort(attributes, {}, &JsonObject::value_type::first);
    for (const auto& [key, value] : attributes) {
        if (!key.starts_with("x_")) {
            text += fmt::format(" {}={}", key, formatParamValue(value));
        }
    }
    return text;
}

void addGraph(const DrawnGraph& graph, const std::string& path, Facts& facts) {
    const std::string owner = path.empty() ? "" : " of " + path;
    facts.emplace_back("args" + owner, fmt::format("{}", fmt::join(graph.args, ", ")));
    for (const DrawnNode& node : graph.nodes) {
        const std::string own = nodePath(path, node.id);
        facts.emplace_back("node " + own, definitionOf(node));
        for (const DrawnGraph& body : node.bodies) {
            addGraph(body, bodyPath(own, body.role), facts);
        }
    }
    facts.emplace_back("outputs" + owner, fmt::format("{}", fmt::join(graph.outputs, ", ")));
}

Facts workloadFacts(const Session& session) {
    const Workload& workload = session.workload;
    Facts facts{{"name", workload.name}};
    for (const auto& [name, value] : workload.params) {
        const auto axis = std::ranges::find(workload.sweep, name, &SweepAxis::param);
        facts.emplace_back("parameter " + name, inWords(axis == workload.sweep.end() ? value : axis->values));
    }
    addGraph(workload.graph, "", facts);
    return facts;
}

std::string withUnit(std::string_view key, const JsonValue& value) {
    if (const auto* bytes = value.as<std::int64_t>(); bytes != nullptr && key.ends_with("_bytes")) {
        return formatBytes(*bytes);
    }
    const auto* ns = value.as<double>();
    return ns != nullptr && key.ends_with("_ns") ? formatDuration(*ns) : inWords(value);
}

Facts settingsFacts(const Session& session) {
    Facts facts;
    for (const auto& [key, value] : session.settings) {
        if (key != kInterleavedKey) {
            facts.emplace_back(key, withUnit(key, value));
        }
    }
    return facts;
}

bool isVersion(std::string_view key) {
    return key.ends_with("version") || key == "compiler" || key == "build_type" || key == "os";
}

void addDevices(const JsonList& devices, Facts& facts) {
    for (const JsonValue& device : devices) {
        const auto* fields = device.as<JsonObject>();
        const JsonValue* name = fields != nullptr ? findKey(*fields, "name") : nullptr;
        const JsonValue* model = fields != nullptr ? findKey(*fields, "model") : nullptr;
        if (name != nullptr && model != nullptr) {
            facts.emplace_back(inWords(*name), inWords(*model));
        }
    }
}

Facts machineFacts(const Session& session) {
    Facts facts;
    for (const auto& [key, value] : session.machine) {
        if (const auto* devices = value.as<JsonList>(); devices != nullptr && key == "devices") {
            addDevices(*devices, facts);
        } else if (!isVersion(key) && key != "load") {
            facts.emplace_back(key, withUnit(key, value));
        }
    }
    return facts;
}

Facts versionFacts(const Session& session) {
    Facts facts;
    for (const auto& [key, value] : session.machine) {
        if (isVersion(key)) {
            facts.emplace_back(key, inWords(value));
        }
    }
    return facts;
}

Facts disturbanceFacts(const Session& session) {
    Facts facts;
    if (session.summary.status != SessionStatus::Finished) {
        facts.emplace_back("status", statusName(session.summary.status));
    }
    for (const Disturbance& disturbance : session.disturbances) {
        facts.emplace_back(disturbance.kind, disturbance.text);
    }
    return facts;
}

void addDifferences(const std::string& topic, const Facts& before, const Facts& after, std::vector<Difference>& all) {
    std::map<std::string, std::string> unmatched(after.begin(), after.end());
    for (const auto& [subject, value] : before) {
        const auto partner = unmatched.extract(subject);
        if (const std::string other = partner ? partner.mapped() : ""; other != value) {
            all.push_back({topic, subject, value, other});
        }
    }
    for (const auto& [subject, value] : after) {
        if (unmatched.contains(subject) && !value.empty()) {
            all.push_back({topic, subject, "", value});
        }
    }
}

} // namespace

std::vector<Difference> differencesBetween(const Session& before, const Session& after) {
    std::vector<Difference> all;
    for (const auto& [topic, factsOf] : {std::pair{"workload", &workloadFacts},
                                         {"settings", &settingsFacts},
                                         {"machine", &machineFacts},
                                         {"versions", &versionFacts},
                                         {"disturbances", &disturbanceFacts}}) {
        addDifferences(topic, factsOf(before), factsOf(after), all);
    }
    return all;
}

} // namespace opscope
