#pragma once

#include "engine/check/attributes.h"
#include "engine/check/program.h"
#include "kernels/ir/builder.h"

namespace opscope {

/// The drawn node that ops are being made for.
struct Origin {
    std::string path;
    /// Empty for the run's device.
    std::string device;
};

/// Turns one tensor op or one formula into typed nodes: gives literals their dtypes and attributes their numbers.
/// Everything here throws OperandError.
class OpChecker {
public:
    OpChecker(Program& program, const Params& params, std::string folder);

    Operand apply(const OpDef& op, const Operands& operands, const Attributes& attributes, const Origin& origin);
    Operand formula(const std::string& text, const Scope& scope, const Origin& origin);

    /// The operand as a tensor that may be ragged.
    ValueId tensor(const Operand& operand, SiteId site);
    /// The operand as a tensor, with a check at run time if it may be ragged.
    ValueId denseTensor(const Operand& operand, SiteId site);
    /// The same, where an integer literal becomes an int64.
    ValueId index(const Operand& operand, SiteId site);
    /// The operand as a scalar bool.
    ValueId test(const Operand& operand, SiteId site);

    SiteId addSite(const OpDef& op, const Origin& origin);
    /// "float32[n, 16]", a literal's value, "path" or "stream of (int64[], path)".
    std::string describeOperand(const Operand& operand) const;

    Builder& builder() { return m_builder; }
    const Params& params() const { return m_params; }
    SiteTable& sites() const { return m_program.sites; }
    /// As Workload::folder.
    const std::string& folder() const { return m_folder; }
    /// A size that keeps its name if the literal follows a swept parameter.
    Dim dimOf(const Literal& literal, std::int64_t size);

private:
    Operand evaluate(const Expression& expression, const Scope& scope, const Origin& origin);
    Operand call(const Expression& expression, const Scope& scope, const Origin& origin);

    std::string describeType(const TensorType& type) const;
    void requireTensor(const Operand& operand) const;

    ValueId scalar(const Literal& literal, DType dtype, Conversion conversion, SiteId site);
    ValueId writtenTensor(const Attributes& attributes, SiteId site);
    ValueId source(const OpDef& op, const Attributes& attributes, SiteId site);
    ValueIds inputsOf(const OpDef& op, const Operands& operands, SiteId site);

    OpAttributes resolve(const OpDef& op, const Attributes& attributes, const ValueIds& inputs);
    void resolveShape(OpAttributes& resolved, const Attributes& attributes, bool allowsInferred);
    std::optional<Dim> knownSize(const OpDef& op, const Operands& operands, const ValueIds& inputs);
    std::optional<Dim> knownCount(const Operand& operand);

    Program& m_program;
    const Params& m_params;
    std::string m_folder;
    Builder m_builder;
    std::map<std::string, Symbol> m_symbols;
    /// The size that each result of `len` stands for.
    std::map<ValueId, Dim> m_lengths;
};

/// Throws unless the op takes this many inputs.
void checkInputCount(const OpDef& op, std::size_t count);
std::uint64_t resolveSeed(const Attributes& attributes);
/// Throws past the rank that a user's tensor may have.
void checkRank(const TensorType& type);
/// The op of this name. Throws with a suggestion.
const OpDef& requireOp(std::string_view name);

} // namespace opscope
