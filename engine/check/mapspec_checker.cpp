#include "engine/check/mapspec_checker.h"

#include "kernels/tensor/errors.h"

namespace opscope {

ValueIds checkMapSpec(GraphChecker&, const ControlNode&) {
    throw OperandError("mapspec cannot run yet");
}

} // namespace opscope
