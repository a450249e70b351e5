#include "engine/edit/completion.h"

#include "engine/edit/names.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/shown_types.h"
#include "engine/edit/value_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool isFunction(const OpDef& op) {
    return op.isDrawable() && op.bodies.empty() && !op.inputs.empty() && op.kind != OpKind::Stage &&
           op.kind != OpKind::Sink && isValidName(op.name);
}

/// The op whose bracket is still open.
const OpDef* enclosingCall(std::string_view text) {
    int depth = 0;
    for (std::size_t at = text.size(); at-- > 0;) {
        depth += static_cast<int>(text[at] == ')') - static_cast<int>(text[at] == '(');
        if (depth < 0) {
            return findOp(wordAtEnd(text.substr(0, at)));
        }
    }
    return nullptr;
}

void addNames(const Workload& workload, const Inspection& inspection, const std::string& path,
              std::vector<Completion>& all) {
    const DrawnNode& node = *findNode(workload, path);
    if (isOp(node, OpCode::While) && !node.bodies.empty()) {
        for (const std::string& arg : node.bodies.front().args) {
            all.push_back({arg, typeTextOf(inspection, {path, arg})});
        }
    }
    for (std::string inner = path; !inner.empty();) {
        const std::string graphPath = graphPathOf(inner);
        for (const std::string& name : namesDefinedBy(*findGraph(workload, graphPath))) {
            if (nodePath(graphPath, name) != inner) {
                all.push_back({name, typeTextOf(inspection, {graphPath, name})});
            }
        }
        inner = ownerPathOf(workload, graphPath);
    }
    for (const auto& [name, value] : workload.params) {
        all.push_back({name, "= " + valueText(value)});
    }
}

void addFunctions(std::vector<Completion>& all) {
    for (const OpDef& op : opTable()) {
        if (isFunction(op)) {
            std::vector<std::string_view> operands(op.inputs.size());
            std::ranges::transform(op.inputs, operands.begin(), &InputSpec::name);
            all.push_back({std::string(op.name) + "(", fmt::format("{})", fmt::join(operands, ", "))});
        }
    }
}

} // namespace

std::string_view wordAtEnd(std::string_view beforeCursor) {
    return beforeCursor.substr(beforeCursor.find_last_not_of(kNameLetters) + 1);
}

std::vector<Completion> completionsFor(const Workload& workload, const Inspection& inspection, const std::string& path,
                                       std::string_view beforeCursor) {
    const std::string_view word = wordAtEnd(beforeCursor);
    const std::string_view before = beforeCursor.substr(0, beforeCursor.size() - word.size());
    const OpDef* call = enclosingCall(before);
    const AttributeSpec* keyword = call != nullptr && before.ends_with('=')
                                       ? call->findAttribute(wordAtEnd(before.substr(0, before.size() - 1)))
                                       : nullptr;
    std::vector<Completion> all;
    if (keyword != nullptr && !keyword->choices.empty()) {
        for (const std::string_view choice : keyword->choices) {
            all.push_back({std::string(choice), {}});
        }
    } else {
        if (call != nullptr && before.substr(0, before.find_last_not_of(' ') + 1).ends_with(',')) {
            for (const AttributeSpec& attribute : call->attributes) {
                all.push_back({std::string(attribute.name) + "=", std::string(attribute.fallback)});
            }
        }
        addNames(workload, inspection, path, all);
        addFunctions(all);
    }
    NameSet seen;
    std::erase_if(
        all, [&](const Completion& each) { return !each.text.starts_with(word) || !seen.insert(each.text).second; });
    return all;
}

} // namespace opscope
