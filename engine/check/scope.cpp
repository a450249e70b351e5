#include "engine/check/scope.h"

#include "engine/workload/suggest.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

namespace opscope {

void Scope::declare(const std::string& name) {
    if (!isValidName(name)) {
        throw OperandError(fmt::format("'{}' cannot be a name: use letters, digits and _, start with no digit, and "
                                       "avoid true, false, and, or and not",
                                       name));
    }
    if (!m_names.try_emplace(name).second) {
        throw OperandError(fmt::format("the name '{}' is used twice among the ids, args and parameters of one graph; "
                                       "rename one",
                                       name));
    }
}

void Scope::define(const std::string& name, Operands outputs) {
    m_names[name] = std::move(outputs);
}

Operand Scope::find(const Reference& reference) const {
    const Operands& outputs = outputsOf(reference.name);
    const auto index = static_cast<std::size_t>(reference.output);
    if (index >= outputs.size()) {
        throw OperandError(fmt::format("'{}.{}' does not exist: '{}' has {} output(s), counted from 0", reference.name,
                                       index, reference.name, outputs.size()));
    }
    return outputs[index];
}

const Operands& Scope::outputsOf(const std::string& wanted) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->m_outer) {
        const auto found = scope->m_names.find(wanted);
        if (found == scope->m_names.end()) {
            continue;
        }
        const std::optional<Operands>& outputs = found->second;
        if (!outputs) {
            throw AlreadyReported();
        }
        return *outputs;
    }
    std::vector<std::string_view> names;
    for (const Scope* scope = this; scope != nullptr; scope = scope->m_outer) {
        for (const auto& [name, outputs] : scope->m_names) {
            names.push_back(name);
        }
    }
    throw OperandError(fmt::format("no node, arg or parameter is named '{}'{}", wanted, didYouMean(wanted, names)));
}

Operand Scope::find(std::string_view reference) const {
    if (const std::optional<Reference> parsed = parseReference(reference)) {
        return find(*parsed);
    }
    throw OperandError(fmt::format("'{}' is not a reference such as x or x.1; write a number without quotes, and a "
                                   "formula in an expr node",
                                   reference));
}

} // namespace opscope
