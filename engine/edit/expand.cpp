#include "engine/edit/expand.h"

#include "engine/edit/layout.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/siblings.h"
#include "engine/errors.h"
#include "engine/workload/expression.h"

#include <algorithm>
#include <limits>

namespace opscope {
namespace {

using Kind = Expression::Kind;

/// A number or a boolean that JSON can hold.
std::optional<JsonValue> literalOf(const Expression& expression) {
    const bool isNegative =
        expression.kind == Kind::Call && expression.name == "neg" && expression.operands.size() == 1;
    const Expression& plain = isNegative ? expression.operands.front() : expression;
    const int sign = isNegative ? -1 : 1;
    if (plain.kind == Kind::Integer && plain.integer <= std::numeric_limits<std::int64_t>::max()) {
        return sign * static_cast<std::int64_t>(plain.integer);
    }
    if (plain.kind == Kind::Float && plain.number <= std::numeric_limits<double>::max()) {
        return sign * plain.number;
    }
    return expression.kind == Kind::Boolean ? std::optional<JsonValue>(expression.integer != 0) : std::nullopt;
}

class Expander {
public:
    Expander(const Workload& workload, const DrawnNode& formula)
        : m_formula(formula), m_text(formulaOf(formula)), m_taken(namesInUse(workload)) {}

    DrawnGraph expand() {
        const Expression root = parseExpression(m_text);
        if (root.kind != Kind::Call || literalOf(root)) {
            throw InputError("the formula has no op to make a node of");
        }
        DrawnNode last = nodeFor(root);
        last.id = m_formula.id;
        last.label = m_formula.label;
        for (const auto& [key, value] : m_formula.attributes) {
            if (key != formulaKey(m_formula)) {
                setKey(last.attributes, key, value);
            }
        }
        m_graph.nodes.push_back(std::move(last));
        return std::move(m_graph);
    }

private:
    std::string sourceOf(const Expression& expression) const {
        return m_text.substr(expression.offset, expression.length);
    }

    JsonValue attributeFor(const Expression& expression) const {
        if (expression.kind == Kind::List) {
            JsonList entries(expression.operands.size());
            std::ranges::transform(expression.operands, entries.begin(),
                                   [this](const Expression& entry) { return attributeFor(entry); });
            return entries;
        }
        return literalOf(expression).value_or(expression.kind == Kind::Word ? expression.name : sourceOf(expression));
    }

    JsonValue inputFor(const Expression& expression) {
        if (expression.kind == Kind::Reference) {
            return referenceText({expression.name, expression.output});
        }
        if (auto literal = literalOf(expression)) {
            return *literal;
        }
        DrawnNode node = nodeFor(expression);
        node.id = takeFreshName(m_taken, node.op);
        return m_graph.nodes.emplace_back(std::move(node)).id;
    }

    DrawnNode nodeFor(const Expression& expression) {
        DrawnNode node{.op = "expr"};
        if (expression.kind != Kind::Call || findOp(expression.name) == nullptr) {
            setKey(node.attributes, formulaKey(node), sourceOf(expression));
        } else {
            node.op = expression.name;
            for (const Expression& operand : expression.operands) {
                node.inputs.push_back(operand.kind == Kind::Omitted ? openBound(node) : inputFor(operand));
            }
            for (const Expression& keyword : expression.keywords) {
                setKey(node.attributes, keyword.name, attributeFor(keyword.operands.front()));
            }
        }
        if (const JsonValue* device = findKey(m_formula.attributes, "device")) {
            setKey(node.attributes, "device", *device);
        }
        return node;
    }

    /// For the bound of a slice that comes next. Bounds are clamped.
    static JsonValue openBound(const DrawnNode& slice) {
        return slice.inputs.size() == 1 ? 0 : std::numeric_limits<std::int64_t>::max();
    }

    const DrawnNode& m_formula;
    std::string m_text;
    NameSet m_taken;
    DrawnGraph m_graph;
};

} // namespace

std::vector<std::string> expandFormula(Workload& workload, std::string_view path) {
    const DrawnNode formula = nodeAt(workload, path);
    if (!isOp(formula, OpCode::Expr)) {
        throw InputError("only an expr can be expanded");
    }
    Siblings nodes{graphPathOf(path), {formula.id}};
    const Box old = boxRound(workload, nodes);
    Workload expanded{.graph = Expander(workload, formula).expand()};
    placeNodes(expanded);

    DrawnGraph& graph = graphAt(workload, nodes.graph);
    extractNodes(graph, nodes.ids);
    nodes.ids = namesDefinedBy(expanded.graph);
    for (DrawnNode& node : expanded.graph.nodes) {
        node.pos = {old.x + node.pos->x, old.y + node.pos->y};
        graph.nodes.push_back(std::move(node));
    }
    makeRoomRound(workload, nodes, old);
    return nodes.paths();
}

} // namespace opscope
