#include "engine/compare/pairing.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace opscope {
namespace {

/// What identifies a point, by name. No parameter's name starts with '@'.
using Coordinates = std::map<std::string, std::string>;

/// 2 and 2.0 are one size.
std::string valueText(const JsonValue& value) {
    const auto* real = value.as<double>();
    return real != nullptr ? fmt::format("{}", *real) : toJson(value);
}

template <class PointOrFilter>
Coordinates coordinatesOf(const PointOrFilter& point) {
    Coordinates all{{"@strategy", point.strategy},
                    {"@device", point.device},
                    {"@threads", point.threads == 0 ? "" : std::to_string(point.threads)},
                    {"@data", point.data}};
    std::erase_if(all, [](const auto& entry) { return entry.second.empty(); });
    for (const auto& [name, value] : point.params) {
        all[name] = valueText(value);
    }
    return all;
}

struct Side {
    Side(const Session& session, const SeriesFilter& filter) : named(coordinatesOf(filter)) {
        for (const Point& point : session.points) {
            if (filter.picks(point)) {
                points.push_back(&point);
                for (const auto& [name, value] : coordinatesOf(point)) {
                    values[name].insert(value);
                }
            }
        }
    }

    Coordinates named;
    std::vector<const Point*> points;
    std::map<std::string, std::set<std::string>> values;
};

std::vector<std::string> coordinatesToMatch(const Side& before, const Side& after) {
    const bool isByHand = !before.named.empty() || !after.named.empty();
    std::vector<std::string> names;
    for (const auto& [name, values] : before.values) {
        const auto others = after.values.find(name);
        if (others == after.values.end() || before.named.contains(name) || after.named.contains(name)) {
            continue;
        }
        // The default count of threads follows the machine, and should not keep two machines apart.
        const bool isFixed = values.size() == 1 && others->second.size() == 1;
        if (!isFixed || (!isByHand && name != "@threads")) {
            names.push_back(name);
        }
    }
    return names;
}

std::vector<std::string> keyOf(const Point& point, const std::vector<std::string>& names) {
    Coordinates all = coordinatesOf(point);
    std::vector<std::string> key;
    key.reserve(names.size());
    for (const std::string& name : names) {
        key.push_back(all[name]);
    }
    return key;
}

} // namespace

Pairing pairPoints(const Session& before, const Session& after, const CompareOptions& options) {
    const Side first(before, options.before);
    const Side second(after, options.after);
    const std::vector<std::string> names = coordinatesToMatch(first, second);
    std::map<std::vector<std::string>, std::vector<const Point*>> candidates;
    for (const Point* point : second.points) {
        candidates[keyOf(*point, names)].push_back(point);
    }

    Pairing pairing;
    std::set<const Point*> taken;
    for (const Point* point : first.points) {
        const std::vector<const Point*>& partners = candidates[keyOf(*point, names)];
        if (partners.empty()) {
            pairing.onlyBefore.push_back(point);
        }
        for (const Point* partner : partners) {
            pairing.pairs.emplace_back(point, partner);
            taken.insert(partner);
        }
    }
    for (const Point* point : second.points) {
        if (!taken.contains(point)) {
            pairing.onlyAfter.push_back(point);
        }
    }
    return pairing;
}

} // namespace opscope
