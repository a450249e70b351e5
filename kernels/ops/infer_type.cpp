#include "kernels/ops/op_table.h"
#include "kernels/ops/shape_rules.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

[[noreturn]] void refuseDType(const OpDef& op, const InputSpec& input, DType found) {
    constexpr std::array<std::string_view, 5> kWanted{"any dtype", "numbers", "floats", "integers", "bool"};
    std::string_view mend = "convert it with cast";
    if (op.code == OpCode::Div && isInteger(found)) {
        mend = "use // to divide integers, or convert them with cast";
    } else if (input.accepted == DTypeClass::Bool) {
        mend = "compare it with something, or convert it with cast";
    }
    throw OperandError(fmt::format("{} takes {} for {}, but found {}; {}", op.name,
                                   kWanted[static_cast<std::size_t>(input.accepted)], input.name, dtypeName(found),
                                   mend));
}

void checkDTypes(const OpDef& op, OperandTypes inputs) {
    const TensorType* first = nullptr;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const InputSpec& spec = op.input(index);
        const DType dtype = inputs[index]->dtype;
        if (spec.sharesDType && first == nullptr) {
            first = inputs[index];
        } else if (spec.sharesDType && dtype != first->dtype) {
            throw OperandError(fmt::format("{} needs one dtype, but found {} and {}; convert one with cast", op.name,
                                           dtypeName(first->dtype), dtypeName(dtype)));
        }
        if (!accepts(spec.accepted, dtype)) {
            refuseDType(op, spec, dtype);
        }
    }
}

} // namespace

bool accepts(DTypeClass accepted, DType dtype) {
    switch (accepted) {
    case DTypeClass::Numeric:
        return dtype != DType::Bool;
    case DTypeClass::Float:
        return isFloat(dtype);
    case DTypeClass::Integer:
        return isInteger(dtype);
    case DTypeClass::Bool:
        return dtype == DType::Bool;
    case DTypeClass::Any:
        break;
    }
    return true;
}

TensorType inferType(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    if (!op.inputs.empty()) {
        checkDTypes(op, inputs);
    }
    TensorType type = op.infer(op, attributes, inputs);
    checkElementCount(type.shape);
    return type;
}

} // namespace opscope
