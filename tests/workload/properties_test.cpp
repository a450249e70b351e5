#include "engine/errors.h"
#include "engine/workload/expression.h"
#include "engine/workload/workload_file.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

namespace opscope {
namespace {

// The same cases on every run. Set RC_PARAMS to try others.
[[maybe_unused]] const int kSeeded = setenv("RC_PARAMS", "seed=1 max_success=200", 0);

std::size_t below(std::size_t bound) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound));
}

std::uint64_t anyBits() {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
}

std::string anyOf(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
}

std::string anyText() {
    std::string text;
    for (std::size_t count = below(4); count > 0; --count) {
        text += anyOf({"a", "x_", " ", "\"", "\\", "\n", std::string(1, '\0'), "\x7F", "é", "€", "😀", "{", ",", ":"});
    }
    return text;
}

double anyFloat() {
    const auto value = std::bit_cast<double>(anyBits());
    return std::isfinite(value) && below(2) == 0 ? value : static_cast<double>(below(9)) / 2;
}

JsonValue anyScalar() {
    switch (below(5)) {
    case 0:
        return below(2) == 0;
    case 1:
        return static_cast<std::int64_t>(anyBits());
    case 2:
        return anyBits() | (std::uint64_t{1} << 63U);
    case 3:
        return anyFloat();
    default:
        return anyText();
    }
}

template <class Make>
auto several(const Make& make) {
    std::vector<decltype(make())> items;
    for (std::size_t count = below(3); count > 0; --count) {
        items.push_back(make());
    }
    return items;
}

JsonObject anyObject(const std::string& keyPrefix, JsonValue (*makeValue)()) {
    JsonObject object;
    for (const std::string& key : several(anyText)) {
        setKey(object, keyPrefix + key, makeValue());
    }
    return object;
}

JsonValue anyJson() {
    switch (below(6)) {
    case 0:
        return {};
    case 1:
        return several(anyJson);
    case 2:
        return anyObject("", anyJson);
    default:
        return anyScalar();
    }
}

DrawnGraph anyGraph(const std::string& role, int depth) {
    const auto anyNode = [depth] {
        DrawnNode node{anyText(), anyText(), several(anyScalar), anyText(), {}, anyObject("", anyJson), {}};
        if (below(2) == 0) {
            node.pos = {anyFloat(), anyFloat()};
            node.inputs.emplace_back();
        }
        for (const char* bodyRole : {"else", "body", "then"}) {
            if (depth > 0 && below(4) == 0) {
                node.bodies.push_back(anyGraph(bodyRole, depth - 1));
                node.bodies.back().args = several(anyText);
            }
        }
        return node;
    };
    return {role, {}, several(anyNode), several(anyText), anyObject("x_", anyJson)};
}

Workload anyWorkload() {
    Workload workload{anyText(), anyText(), anyObject("", anyScalar), {}, anyGraph("", 2)};
    for (const auto& [name, unused] : anyObject("", anyScalar)) {
        workload.sweep.push_back({name, several(anyScalar)});
    }
    return workload;
}

RC_GTEST_PROP(WorkloadProperty, ReadsBackAsItWasSaved, ()) {
    const Workload workload = anyWorkload();
    const std::string text = formatWorkload(workload);
    RC_LOG(text);
    const bool isSame = parseWorkload(text) == workload;
    RC_ASSERT(isSame);
}

RC_GTEST_PROP(WorkloadProperty, ADamagedFileOpensOrGetsAnErrorWithItsPlace, ()) {
    std::string text = formatWorkload(anyWorkload());
    const std::size_t at = below(text.size());
    const std::size_t removed = below(8) == 0 ? std::string::npos : below(3);
    text.replace(at, removed, anyOf({"", "\"", "\\", "[", "]", "{", "}", ",", ":", "0", "-", "e", "\xC3", "/", "\n"}));
    RC_LOG(text);
    try {
        const Workload opened = parseWorkload(text);
        const bool isSame = parseWorkload(formatWorkload(opened)) == opened;
        RC_ASSERT(isSame);
    } catch (const InputError& error) {
        RC_ASSERT(error.problem().starts_with("line "));
    }
}

std::string anyExpression(int depth) {
    if (depth == 0 || below(4) == 0) {
        return anyOf({"a", "y.1", "2", ".5", "true"});
    }
    const std::string first = anyExpression(depth - 1);
    const std::string second = anyExpression(depth - 1);
    const std::string op = anyOf({"+", "-", "*", "//", "**", "@", " and ", " or "});
    return anyOf({first + op + second, first + op + second, "(" + first + ")" + op + second, "-(" + first + ")",
                  "((" + first + ")<(" + second + "))", "(not " + first + ")", "a[" + first + ":]",
                  "f(" + first + ", k=" + second + ")"});
}

bool isSameTree(const Expression& a, const Expression& b) {
    return a.kind == b.kind && a.name == b.name && a.output == b.output && a.integer == b.integer &&
           a.number == b.number && std::ranges::equal(a.operands, b.operands, isSameTree) &&
           std::ranges::equal(a.keywords, b.keywords, isSameTree);
}

void checkSpans(const std::string& text, const Expression& part) {
    if (part.kind != Expression::Kind::Omitted) {
        const bool isSame = isSameTree(parseExpression(text.substr(part.offset, part.length)), part);
        RC_ASSERT(isSame);
    }
    for (const Expression& operand : part.operands) {
        checkSpans(text, operand);
    }
}

RC_GTEST_PROP(ExpressionProperty, EachPartsTextParsesToThatPart, ()) {
    const std::string text = anyExpression(4);
    RC_LOG(text);
    checkSpans(text, parseExpression(text));
}

RC_GTEST_PROP(ExpressionProperty, DamagedTextParsesOrGetsAnErrorWithItsColumn, ()) {
    std::string text = anyExpression(3);
    const std::size_t at = below(text.size());
    const std::size_t removed = below(3);
    text.replace(at, removed, anyOf({"", "(", "]", ":", ",", "=", ".", "'", "0x", "1e", "_", "\xE2", " not "}));
    RC_LOG(text);
    try {
        const Expression parsed = parseExpression(text);
        RC_ASSERT(parsed.offset + parsed.length <= text.size());
    } catch (const InputError& error) {
        RC_ASSERT(error.problem().starts_with("column "));
    }
}

} // namespace
} // namespace opscope
