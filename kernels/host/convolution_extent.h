#pragma once

#include "kernels/ops/op_call.h"

#include <algorithm>

namespace opscope::host {

/// The height or the width of a convolution.
struct ConvolutionExtent {
    ConvolutionExtent(const OpCall& call, int axisFromEnd)
        : input(call.input(0).shape.size(call.input(0).rank() - axisFromEnd)),
          window(call.input(1).shape.size(3 - axisFromEnd)),
          output(call.output.shape.size(call.output.rank() - axisFromEnd)), stride(call.attributes.stride),
          // TensorFlow puts the odd one of the padding at the end.
          padding(call.attributes.samePadding ? std::max<std::int64_t>(((output - 1) * stride) + window - input, 0) / 2
                                              : 0) {}

    std::int64_t windowStart(std::int64_t position) const { return (position * stride) - padding; }

    std::int64_t input;
    std::int64_t window;
    std::int64_t output;
    std::int64_t stride;
    std::int64_t padding;
};

} // namespace opscope::host
