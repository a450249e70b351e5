#include "engine/sweeps/sweep_detail.h"

#include "kernels/ops/shape_rules.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

namespace opscope {

Shape SweepDetail::sizesOf(std::span<const Shape* const> shapes) const {
    Shape sizes;
    for (std::size_t index = 0; index < indices.size(); ++index) {
        sizes.append(Dim::unknown());
    }
    std::array<const SweepInput*, kMaxRank> givers{};
    for (std::size_t position = 0; position < inputs.size(); ++position) {
        const SweepInput& input = inputs[position];
        const Dim* dim = shapes[position]->begin();
        for (const int index : input.indices) {
            const SweepInput*& giver = givers.at(static_cast<std::size_t>(index));
            if (giver == nullptr || (!sizes[index].isKnown() && dim->isKnown())) {
                giver = &input;
                sizes[index] = *dim;
            } else if (dim->isKnown() && dim->size != sizes.size(index)) {
                throw ShapeError(fmt::format("the index '{}' has the size {} in '{}' but {} in '{}'; axes that share "
                                             "an index are zipped and need one size, so use two indices for a product",
                                             indices[static_cast<std::size_t>(index)], sizes.size(index), giver->name,
                                             dim->size, input.name));
            }
            ++dim;
        }
    }
    checkElementCount(sizes);
    return sizes;
}

} // namespace opscope
