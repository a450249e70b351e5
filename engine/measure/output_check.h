#pragma once

#include "engine/execute/executable.h"
#include "engine/measure/output_order.h"
#include "engine/workload/workload.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace opscope {

struct OutputDifference {
    /// Such as "output 0 differs in 2 of 64 values, most at [3, 1]: 0.5 against 0.25".
    std::string text;
    /// Only floats differ, and by so little that ill-conditioned arithmetic would do it.
    bool isSmall = false;
    /// The only outputs that differ are Arbitrary, and so may.
    bool isAllowed = false;
};

/// A copy of a call's outputs, to check those of other strategies against.
class ReferenceOutputs {
public:
    explicit ReferenceOutputs(std::span<const OutputView> outputs, std::span<const OutputView> inputs = {});

    /// Types, shapes, integers, booleans, NaNs and infinities have to be the same. Floats may differ by a tolerance
    /// that suits their dtype, relative to the value plus the typical size of the output's values, and by a few
    /// roundings of the inputs. An output that `orders` calls Permuted is sorted first.
    std::optional<OutputDifference> compare(std::span<const OutputView> outputs,
                                            std::span<const OutputOrder> orders = {}) const;

private:
    struct Copy {
        TensorType type;
        std::vector<std::int64_t> rowLengths;
        std::vector<std::byte> bytes;
    };

    std::optional<OutputDifference> compareOne(const OutputView& found, const Copy& expected, bool sorts) const;

    std::vector<Copy> m_outputs;
    double m_inputSize = 0;
};

/// Why rounding alone could give this difference in this workload, or nothing if it could not.
std::string howRoundingCouldExplain(const OutputDifference& difference, const Workload& workload);

} // namespace opscope
