#pragma once

#include "kernels/tensor/shape.h"

#include <cstddef>
#include <vector>

namespace opscope {

/// All that a file holds, as one tensor.
struct FileTensor {
    TensorType type;
    std::vector<std::byte> bytes;
    /// Why the elements could not be read, if so. Sizes may then be unknown.
    std::string failure;
};

} // namespace opscope
