#include "engine/check/checked_stream.h"
#include "engine/check/op_checker.h"
#include "kernels/tensor/errors.h"

#include <fmt/format.h>

#include <algorithm>

// The part of OpChecker that turns one operand into a tensor, or into words.
namespace opscope {

void OpChecker::requireTensor(const Operand& operand) const {
    if (const auto* stream = std::get_if<StreamRef>(&operand)) {
        throw OperandError(fmt::format("'{}' is a stream, but a tensor is needed here; only the sinks data.collect and "
                                       "data.reduce give tensors",
                                       m_program.sites[(*stream)->stage.site].node));
    }
    if (std::holds_alternative<FilePath>(operand)) {
        throw OperandError("a tensor is needed here, but a path can only go into a reader such as data.csv");
    }
}

ValueId OpChecker::tensor(const Operand& operand, SiteId site) {
    requireTensor(operand);
    if (const auto* literal = std::get_if<Literal>(&operand)) {
        return scalar(*literal, naturalDType(*literal), Conversion::Strict, site);
    }
    return std::get<ValueId>(operand);
}

ValueId OpChecker::denseTensor(const Operand& operand, SiteId site) {
    const ValueId value = tensor(operand, site);
    if (!m_builder.values()[value].mayBeRagged) {
        return value;
    }
    return m_builder.op(OpCode::Dense, {value}, {}, m_program.sites.part(site, opDef(OpCode::Dense).name));
}

ValueId OpChecker::index(const Operand& operand, SiteId site) {
    const auto* literal = std::get_if<Literal>(&operand);
    if (literal != nullptr && literal->as<WideInteger>() != nullptr) {
        return scalar(*literal, DType::Int64, Conversion::Strict, site);
    }
    return denseTensor(operand, site);
}

ValueId OpChecker::test(const Operand& operand, SiteId site) {
    const ValueId value = tensor(operand, site);
    const TensorType& type = m_builder.type(value);
    if (type.dtype != DType::Bool || type.rank() != 0) {
        throw OperandError(fmt::format("the test must be a scalar bool, but is {}; compare scalars, as in max(x) > 0",
                                       describe(type)));
    }
    return value;
}

std::string OpChecker::describeOperand(const Operand& operand) const {
    if (const auto* literal = std::get_if<Literal>(&operand)) {
        return describe(*literal);
    }
    if (const auto* stream = std::get_if<StreamRef>(&operand)) {
        std::vector<std::string> parts;
        for (const StreamPart& part : (*stream)->parts) {
            parts.push_back(part.isPath ? "path" : describeType(part.type));
        }
        return fmt::format("stream of ({})", fmt::join(parts, ", "));
    }
    const auto* value = std::get_if<ValueId>(&operand);
    return value != nullptr ? describeType(m_builder.type(*value)) : "path";
}

std::string OpChecker::describeType(const TensorType& type) const {
    std::vector<std::string> sizes;
    for (const Dim dim : type.shape) {
        const auto named = std::ranges::find_if(m_symbols, [&](const auto& pair) { return pair.second == dim.symbol; });
        const std::string plain = dim.isKnown() ? std::to_string(dim.size) : "?";
        sizes.push_back(named == m_symbols.end() ? plain : named->first);
    }
    return fmt::format("{}[{}]", dtypeName(type.dtype), fmt::join(sizes, ", "));
}

} // namespace opscope
