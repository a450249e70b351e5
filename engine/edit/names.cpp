#include "engine/edit/names.h"

#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/errors.h"
#include "engine/workload/attribute_formulas.h"
#include "engine/workload/expression.h"
#include "engine/workload/mapspec.h"

#include <algorithm>

namespace opscope {
namespace {

struct Mention {
    Reference reference;
    std::size_t offset = 0;
    std::size_t length = 0;
};

std::vector<Mention> mentionsInFormula(const std::string& text) {
    std::vector<Mention> mentions;
    try {
        const Expression expression = parseExpression(text);
        for (const Expression* found : referencesIn(expression)) {
            mentions.push_back({{found->name, found->output}, found->offset, found->length});
        }
        return mentions;
    } catch (const InputError&) {
        return {}; // The checker reports it.
    }
}

std::vector<Mention> mentionsIn(const DrawnNode& node, const std::string& text) {
    if (!isOp(node, OpCode::MapSpec)) {
        return mentionsInFormula(text);
    }
    std::vector<Mention> mentions;
    for (const SpecArray& input : mapSpecInputs(text)) {
        mentions.push_back({{input.name}, input.offset, input.name.size()});
    }
    return mentions;
}

/// `use` is what the mentions have in common.
std::string rewritten(const std::string& text, const std::vector<Mention>& mentions, NameUse use,
                      const NameRewriter& rewriter) {
    std::string result;
    std::size_t copied = 0;
    for (const Mention& mention : mentions) {
        use.reference = mention.reference;
        if (const auto replacement = use.hidden->contains(use.reference.name) ? std::nullopt : rewriter(use)) {
            result += text.substr(copied, mention.offset - copied) + *replacement;
            copied = mention.offset + mention.length;
        }
    }
    return result + text.substr(copied);
}

/// A loop's test sees the body's args.
NameSet withBodyArgs(NameSet hidden, const DrawnNode& node) {
    for (const DrawnGraph& body : node.bodies) {
        hidden.insert(body.args.begin(), body.args.end());
    }
    return hidden;
}

void visitFormula(DrawnNode& node, const NameSet& outerHidden, const NameRewriter& rewriter) {
    const std::string text = formulaOf(node);
    if (text.empty()) {
        return;
    }
    const NameSet hidden = withBodyArgs(outerHidden, node);
    setKey(node.attributes, formulaKey(node),
           rewritten(text, mentionsIn(node, text), {.isInFormula = true, .hidden = &hidden}, rewriter));
}

std::optional<std::string> visitReference(const std::string& text, const NameSet& hidden,
                                          const NameRewriter& rewriter) {
    const std::optional<Reference> reference = parseReference(text);
    if (!reference || hidden.contains(reference->name)) {
        return std::nullopt;
    }
    return rewriter({*reference, false, &hidden});
}

void visitGraph(DrawnGraph& graph, const NameSet& hidden, const NameRewriter& rewriter);

void visitNode(DrawnNode& node, const NameSet& hidden, const NameRewriter& rewriter) {
    for (JsonValue& input : node.inputs) {
        const auto* text = input.as<std::string>();
        if (const auto replacement = text == nullptr ? std::nullopt : visitReference(*text, hidden, rewriter)) {
            input = replacement->empty() ? JsonValue() : JsonValue(*replacement);
        }
    }
    for (std::string* text : attributeFormulas(node)) {
        *text = rewritten(*text, mentionsInFormula(*text),
                          {.isInFormula = true, .hidden = &hidden, .isInAttribute = true}, rewriter);
    }
    // What a body reads of a spec's names must fare as the spec does.
    const std::vector<std::string> sliced = slicedNames(node);
    const NameRewriter asInSpec = [&](NameUse use) {
        use.isInFormula =
            use.isInFormula || (use.reference.output == 0 && std::ranges::count(sliced, use.reference.name) > 0);
        return rewriter(use);
    };
    visitFormula(node, hidden, rewriter);
    for (DrawnGraph& body : node.bodies) {
        NameSet inner = namesDefinedBy(body);
        inner.insert(hidden.begin(), hidden.end());
        visitGraph(body, inner, sliced.empty() ? rewriter : asInSpec);
    }
}

void visitGraph(DrawnGraph& graph, const NameSet& hidden, const NameRewriter& rewriter) {
    for (DrawnNode& node : graph.nodes) {
        visitNode(node, hidden, rewriter);
    }
    for (std::string& output : graph.outputs) {
        output = visitReference(output, hidden, rewriter).value_or(output);
    }
}

NameRewriter collectInto(NameSet& names) {
    return [&names](const NameUse& use) {
        names.insert(use.reference.name);
        return std::nullopt;
    };
}

void collectDefinitions(const DrawnGraph& graph, NameSet& names) {
    names.merge(namesDefinedBy(graph));
    for (const DrawnNode& node : graph.nodes) {
        for (const DrawnGraph& body : node.bodies) {
            collectDefinitions(body, names);
        }
    }
}

void collectUnused(const DrawnGraph& graph, const std::string& path, NameSet& unused) {
    NameSet outputs;
    for (const std::string& output : graph.outputs) {
        outputs.insert(parseReference(output).value_or(Reference{}).name);
    }
    const NameSet needed = namesNeededFor(graph, std::move(outputs));
    for (const DrawnNode& node : graph.nodes) {
        if (!needed.contains(node.id)) {
            unused.insert(nodePath(path, node.id));
        }
        for (const DrawnGraph& body : node.bodies) {
            collectUnused(body, bodyPath(nodePath(path, node.id), body.role), unused);
        }
    }
}

} // namespace

void rewriteNames(DrawnGraph& graph, const NameRewriter& rewriter) {
    visitGraph(graph, {}, rewriter);
}

void rewriteFormula(DrawnNode& node, const NameRewriter& rewriter) {
    visitFormula(node, {}, rewriter);
}

void rewriteNames(DrawnNode& node, const NameRewriter& rewriter) {
    visitNode(node, {}, rewriter);
}

std::string_view formulaKey(const DrawnNode& node) {
    const OpDef* op = findOp(node.op);
    if (op == nullptr) {
        return {};
    }
    if (op->code == OpCode::MapSpec) {
        return "spec";
    }
    const auto spec = std::ranges::find(op->attributes, AttributeType::Expression, &AttributeSpec::type);
    return spec == op->attributes.end() ? std::string_view() : spec->name;
}

std::string formulaOf(const DrawnNode& node) {
    const std::string_view key = formulaKey(node);
    const JsonValue* value = key.empty() ? nullptr : findKey(node.attributes, key);
    const std::string* text = value == nullptr ? nullptr : value->as<std::string>();
    return text == nullptr ? std::string() : *text;
}

std::vector<Reference> formulaReferences(const DrawnNode& node) {
    const std::string text = formulaOf(node);
    if (text.empty()) {
        return {};
    }
    const NameSet args = withBodyArgs({}, node);
    std::vector<Reference> references;
    for (const Mention& mention : mentionsIn(node, text)) {
        if (!args.contains(mention.reference.name) && std::ranges::count(references, mention.reference) == 0) {
            references.push_back(mention.reference);
        }
    }
    return references;
}

std::vector<std::string> slicedNames(const DrawnNode& node) {
    std::vector<std::string> names;
    if (!node.bodies.empty() && isOp(node, OpCode::MapSpec)) {
        std::ranges::transform(formulaReferences(node), std::back_inserter(names), &Reference::name);
    }
    return names;
}

std::vector<std::string> shownArgs(const DrawnNode& owner, const DrawnGraph& body) {
    std::vector<std::string> names = body.args;
    std::ranges::copy_if(slicedNames(owner), std::back_inserter(names),
                         [&](const std::string& name) { return findChild(body, name) == nullptr; });
    return names;
}

NameSet namesReadBy(const DrawnNode& node) {
    NameSet names;
    DrawnNode copy = node;
    visitNode(copy, {}, collectInto(names));
    return names;
}

NameSet namesNeededFor(const DrawnGraph& graph, NameSet names) {
    for (std::vector<std::string> waiting(names.begin(), names.end()); !waiting.empty();) {
        const DrawnNode* node = findChild(graph, waiting.back());
        waiting.pop_back();
        for (const std::string& name : node == nullptr ? NameSet() : namesReadBy(*node)) {
            if (names.insert(name).second) {
                waiting.push_back(name);
            }
        }
    }
    return names;
}

NameSet unusedNodes(const Workload& workload) {
    NameSet unused;
    collectUnused(workload.graph, "", unused);
    return unused;
}

NameSet namesDefinedBy(const DrawnGraph& graph) {
    NameSet names(graph.args.begin(), graph.args.end());
    for (const DrawnNode& node : graph.nodes) {
        names.insert(node.id);
    }
    return names;
}

NameSet namesDefinedWithin(const DrawnGraph& graph) {
    NameSet names;
    collectDefinitions(graph, names);
    return names;
}

NameSet namesInUse(const Workload& workload) {
    NameSet names;
    for (const auto& [name, value] : workload.params) {
        names.insert(name);
    }
    collectDefinitions(workload.graph, names);
    DrawnGraph copy = workload.graph;
    rewriteNames(copy, collectInto(names));
    return names;
}

std::string takeFreshName(NameSet& taken, std::string_view stem) {
    // An id that is also an op's name would make formulas such as mean(mean) hard to read.
    std::string name = std::string(stem) + (findOp(stem) == nullptr && isValidName(stem) ? "" : "1");
    for (int number = 2; taken.contains(name); ++number) {
        name = std::string(stem) + std::to_string(number);
    }
    taken.insert(name);
    return name;
}

std::string referenceText(const Reference& reference) {
    return reference.output == 0 ? reference.name : reference.name + "." + std::to_string(reference.output);
}

} // namespace opscope
