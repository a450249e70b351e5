#include "engine/workload/params.h"

#include "engine/errors.h"
#include "engine/workload/expression.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"
#include "engine/workload/text_pieces.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace opscope {
namespace {

/// At a tenth of a second each, this many points would take hours.
constexpr std::size_t kMaxSweepPoints = 100'000;
constexpr double kTwoToThe63 = 0x1p63;

const JsonValue& findParam(const Params& params, std::string_view name) {
    if (const JsonValue* value = findKey(params, name)) {
        return *value;
    }
    std::vector<std::string_view> names;
    std::string listed;
    for (const auto& [other, value] : params) {
        names.push_back(other);
        listed.append(listed.empty() ? "" : ", ").append(other);
    }
    std::string hint = didYouMean(name, names);
    if (hint.empty()) {
        hint = names.empty() ? "; the workload has none" : "; the workload has " + listed;
    }
    throw InputError(fmt::format("there is no parameter {}{}", quoteForMessage(name), hint));
}

/// A number or a boolean as an expression spells it, or null.
JsonValue readLiteral(std::string_view text) {
    Expression parsed;
    try {
        parsed = parseExpression(text);
    } catch (const InputError&) {
        return {};
    }
    const bool negated = text.starts_with('-') && parsed.kind == Expression::Kind::Call && parsed.name == "neg";
    const Expression& literal = negated ? parsed.operands.front() : parsed;
    if (literal.kind == Expression::Kind::Float && std::isfinite(literal.number)) {
        return negated ? -literal.number : literal.number;
    }
    if (literal.kind == Expression::Kind::Boolean && !negated) {
        return literal.integer != 0;
    }
    if (literal.kind != Expression::Kind::Integer) {
        return {};
    }
    constexpr std::uint64_t kLargestSigned = std::numeric_limits<std::int64_t>::max();
    if (literal.integer <= kLargestSigned + (negated ? 1 : 0)) {
        return static_cast<std::int64_t>(negated ? 0 - literal.integer : literal.integer);
    }
    return negated ? JsonValue(-static_cast<double>(literal.integer)) : JsonValue(literal.integer);
}

bool isInteger(const JsonValue& value) {
    return value.as<std::int64_t>() != nullptr || value.as<std::uint64_t>() != nullptr;
}

/// The value in the type of `model`, if it has one there.
std::optional<JsonValue> convertLike(const JsonValue& model, const JsonValue& value) {
    if (value.index() == model.index() || (isInteger(model) && isInteger(value))) {
        return value;
    }
    if (model.as<double>() != nullptr && isInteger(value)) {
        const auto* integer = value.as<std::int64_t>();
        return integer != nullptr ? static_cast<double>(*integer) : static_cast<double>(*value.as<std::uint64_t>());
    }
    const auto* number = value.as<double>();
    if (isInteger(model) && number != nullptr && *number == std::trunc(*number) && std::abs(*number) < kTwoToThe63) {
        return static_cast<std::int64_t>(*number);
    }
    return std::nullopt;
}

[[noreturn]] void failType(std::string_view name, const JsonValue& model, const JsonValue& value,
                           std::string_view shown) {
    std::string_view expected = "a word";
    if (isInteger(model)) {
        expected = "an integer of up to 64 bits";
    } else if (model.as<double>() != nullptr) {
        expected = "a number";
    } else if (model.as<bool>() != nullptr) {
        expected = "true or false";
    }
    const auto* number = value.as<double>();
    const bool isFraction = isInteger(model) && number != nullptr && *number != std::trunc(*number);
    throw InputError(
        fmt::format("the parameter {} takes {}, not {}{}", quoteForMessage(name), expected, shown,
                    isFraction ? fmt::format("; to allow fractions, write its value as {}.0", toJson(model)) : ""));
}

std::pair<std::string_view, std::string_view> splitAssignment(std::string_view assignment, std::string_view form) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) {
        throw InputError(fmt::format("expected {}, found {}", form, quoteForMessage(assignment)));
    }
    return {trimmed(assignment.substr(0, equals)), assignment.substr(equals + 1)};
}

/// The axis's values in the parameter's type, each once.
JsonList distinctValues(const Params& params, const SweepAxis& axis) {
    const JsonValue& model = findParam(params, axis.param);
    if (axis.values.empty()) {
        throw InputError(
            fmt::format("the sweep of {} has no values; list some or take it out", quoteForMessage(axis.param)));
    }
    JsonList values;
    std::set<std::string> seen;
    for (const JsonValue& value : axis.values) {
        std::optional<JsonValue> converted = convertLike(model, value);
        if (!converted) {
            failType(axis.param, model, value, fmt::format("the {} in its sweep", toJson(value)));
        }
        if (seen.insert(toJson(*converted)).second) {
            values.push_back(std::move(*converted));
        }
    }
    return values;
}

} // namespace

JsonValue parseParamValue(const Params& params, std::string_view name, std::string_view text) {
    const JsonValue& model = findParam(params, name);
    text = trimmed(text);
    const bool isWord = model.as<std::string>() != nullptr && !text.empty();
    const JsonValue value = isWord ? JsonValue(std::string(text)) : readLiteral(text);
    std::optional<JsonValue> converted = convertLike(model, value);
    if (!converted) {
        failType(name, model, value, text.empty() ? "an empty value" : quoteForMessage(text));
    }
    return std::move(*converted);
}

void applySetting(Workload& workload, std::string_view assignment) {
    const auto parts = splitAssignment(assignment, "NAME=VALUE, such as n=4");
    setKey(workload.params, parts.first, parseParamValue(workload.params, parts.first, parts.second));
    std::erase_if(workload.sweep, [&parts](const SweepAxis& axis) { return axis.param == parts.first; });
}

SweepAxis parseSweepAxis(const Params& params, std::string_view assignment) {
    const auto [name, list] = splitAssignment(assignment, "NAME=VALUE,VALUE,..., such as n=1,16,256");
    SweepAxis axis{.param = std::string(name)};
    for (const std::string_view text : splitAt(list, ',')) {
        axis.values.push_back(parseParamValue(params, name, text));
    }
    return axis;
}

std::vector<Params> expandSweep(const Workload& workload) {
    std::vector<Params> points{workload.params};
    std::set<std::string_view> swept;
    for (const SweepAxis& axis : workload.sweep) {
        if (!swept.insert(axis.param).second) {
            throw InputError(fmt::format("the parameter {} is swept twice; put all its values in one list",
                                         quoteForMessage(axis.param)));
        }
        const JsonList values = distinctValues(workload.params, axis);
        if (points.size() * values.size() > kMaxSweepPoints) {
            throw InputError(fmt::format("the sweep has more than {} points, since every combination is measured; "
                                         "sweep fewer parameters or values",
                                         kMaxSweepPoints));
        }
        std::vector<Params> extended;
        for (const Params& point : points) {
            for (const JsonValue& value : values) {
                setKey(extended.emplace_back(point), axis.param, value);
            }
        }
        points = std::move(extended);
    }
    return points;
}

} // namespace opscope
