#pragma once

#include "engine/check/literal.h"
#include "engine/workload/workload.h"
#include "kernels/ir/graph.h"

#include <exception>
#include <map>

namespace opscope {

struct CheckedStream;
using StreamRef = std::shared_ptr<const CheckedStream>;

/// The number of one of the workload's files.
struct FilePath {
    ValueId number{};
};

/// What a reference stands for.
using Operand = std::variant<ValueId, Literal, StreamRef, FilePath>;
using Operands = std::vector<Operand>;

/// False for a stream and a path.
inline bool canBeTensor(const Operand& operand) {
    return std::holds_alternative<ValueId>(operand) || std::holds_alternative<Literal>(operand);
}

/// Thrown on reading a node whose problem has been recorded, so that one mistake is reported once.
class AlreadyReported : public std::exception {};

/// The names of one graph, in front of those of the graphs around it.
class Scope {
public:
    explicit Scope(const Scope* outer = nullptr) : m_outer(outer) {}

    /// Reserves a name, which counts as faulty until it is defined. Throws OperandError if it is invalid or taken.
    void declare(const std::string& name);
    void define(const std::string& name, Operands outputs);
    /// Throws OperandError, with a suggestion, or AlreadyReported.
    Operand find(const Reference& reference) const;
    Operand find(std::string_view reference) const;
    /// All outputs of one name. Throws as find() does.
    const Operands& outputsOf(const std::string& wanted) const;

private:
    const Scope* m_outer;
    std::map<std::string, std::optional<Operands>> m_names;
};

} // namespace opscope
