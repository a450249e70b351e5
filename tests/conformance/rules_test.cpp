// Holds Opscope to the rules of docs/workload-format.md. Each file under rules/ maps a rule to its cases, whose right
// values were computed with NumPy or by hand. A case adds to the nodes of given.json, and has these keys:
//
//   expr       a formula, which becomes the node y; or else
//   nodes      a list of nodes, with `outputs` unless that is just y
//   params     parameters, if it needs any
//   gives      the outputs, each {DTYPE: nested values}, with `shape` if empty and `row_lengths` if ragged
//   tolerance  relative, where the usual one would hide a fault
//   refused    in place of `gives`, the node that the checker blames; or
//   fails      the node at which the run fails
//   mentions   words that the error must hold

#include "engine/platform/files.h"
#include "engine/workload/expression.h"
#include "engine/workload/workload_file.h"
#include "tests/conformance/outcome.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace opscope {
namespace {

struct RuleCases {
    std::string name;
    std::vector<JsonObject> cases;
};

void PrintTo(const RuleCases& rule, std::ostream* stream) {
    *stream << rule.name;
}

std::vector<RuleCases> readRules() {
    const std::filesystem::directory_iterator folder("tests/conformance/rules");
    std::vector<RuleCases> rules;
    for (const auto& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
        const auto file = std::get<JsonObject>(parseJson(readFile(path)));
        for (const auto& [name, cases] : file) {
            rules.push_back({name, listUnder<JsonObject>(file, name)});
        }
    }
    return rules;
}

void flatten(const JsonValue& nested, std::size_t axis, ExpectedTensor& tensor) {
    const auto* list = nested.as<JsonList>();
    if (list == nullptr) {
        tensor.values.push_back(nested);
        return;
    }
    if (axis == tensor.shape.size()) {
        tensor.shape.push_back(std::ssize(*list));
    }
    for (const JsonValue& item : *list) {
        flatten(item, axis + 1, tensor);
    }
}

Outcome outcomeOf(const JsonObject& row) {
    Outcome outcome{.mentions = listUnder<std::string>(row, "mentions")};
    for (const auto& [key, status] : {std::pair("refused", Status::BadInput), std::pair("fails", Status::RunFailed)}) {
        if (const JsonValue* node = findKey(row, key)) {
            outcome.status = status;
            outcome.node = std::get<std::string>(*node);
        }
    }
    if (const JsonValue* tolerance = findKey(row, "tolerance")) {
        outcome.tolerance = std::stod(toJson(*tolerance));
    }
    for (const JsonObject& output : listUnder<JsonObject>(row, "gives")) {
        outcome.outputs.push_back({.dtype = output.front().first,
                                   .shape = listUnder<std::int64_t>(output, "shape"),
                                   .rowLengths = listUnder<std::int64_t>(output, "row_lengths")});
        flatten(output.front().second, 0, outcome.outputs.back());
    }
    return outcome;
}

const std::vector<DrawnNode>& givenNodes() {
    static const Workload kGiven = loadWorkload("tests/conformance/given.json");
    return kGiven.graph.nodes;
}

Workload workloadOf(const JsonObject& row) {
    JsonObject file{{"format", std::int64_t{kWorkloadFormat}}, {"outputs", JsonList{"y"}}};
    for (const auto& [key, value] : row) {
        if (key == "expr") {
            setKey(file, "nodes", JsonList{JsonObject{{"id", "y"}, {"op", "expr"}, {"text", value}}});
        } else if (key == "nodes" || key == "outputs" || key == "params") {
            setKey(file, key, value);
        }
    }
    Workload workload = parseWorkload(toJson(file));
    workload.graph.nodes.insert(workload.graph.nodes.begin(), givenNodes().begin(), givenNodes().end());
    return workload;
}

/// Swept parameters stay symbolic in the engine, which is a path of its own.
void expectWhenSwept(Workload workload, const Outcome& expected) {
    SCOPED_TRACE("with its parameters swept");
    for (const auto& [name, value] : workload.params) {
        workload.sweep.push_back({name, {value}});
    }
    expectOutcome(workload, expected);
}

Outcome stackedTwice(Outcome outcome) {
    if (outcome.node) {
        outcome.node = nodePath("each", *outcome.node);
    }
    for (ExpectedTensor& output : outcome.outputs) {
        const JsonList once = output.values;
        output.values.insert(output.values.end(), once.begin(), once.end());
        output.shape.insert(output.shape.begin(), 2);
    }
    return outcome;
}

/// Moves the formula into a map over two copies of each tensor that it reads, which tries the rules for batching.
void expectInsideAMap(Workload workload, const std::string& formula, const Outcome& expected) {
    SCOPED_TRACE("inside a map");
    const Expression parsed = parseExpression(formula);
    const std::vector<const Expression*> references = referencesIn(parsed);
    std::vector<std::string> read;
    JsonList copies;
    for (const DrawnNode& given : givenNodes()) {
        if (std::ranges::count(references, given.id, &Expression::name) > 0) {
            copies.emplace_back("copies." + std::to_string(read.size()));
            read.push_back(given.id);
        }
    }
    if (read.empty()) {
        return;
    }
    std::vector<DrawnNode>& nodes = workload.graph.nodes;
    const DrawnGraph body{.role = "body", .args = read, .nodes = {nodes.back()}, .outputs = {"y"}};
    const DrawnGraph copier{.role = "body", .args = {"unused"}, .outputs = read};
    nodes.back() = {.id = "each", .op = "map", .inputs = copies, .bodies = {body}};
    nodes.push_back({.id = "copies", .op = "map", .inputs = {"twice"}, .bodies = {copier}});
    nodes.push_back({.id = "twice", .op = "fill", .attributes = {{"shape", JsonList{2.0}}, {"value", 0.0}}});
    workload.graph.outputs = {"each"};
    expectOutcome(workload, stackedTwice(expected));
}

class Rule : public testing::TestWithParam<RuleCases> {};

TEST_P(Rule, Holds) {
    ASSERT_FALSE(GetParam().cases.empty());
    for (const JsonObject& row : GetParam().cases) {
        SCOPED_TRACE(toJson(row));
        const Workload workload = workloadOf(row);
        const Outcome expected = outcomeOf(row);
        expectOutcome(workload, expected);
        if (!workload.params.empty()) {
            expectWhenSwept(workload, expected);
        }
        if (const JsonValue* formula = findKey(row, "expr");
            formula != nullptr && expected.status != Status::BadInput) {
            expectInsideAMap(workload, std::get<std::string>(*formula), expected);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, Rule, testing::ValuesIn(readRules()),
                         [](const auto& test) { return asTestName(test.param.name); });

} // namespace
} // namespace opscope
