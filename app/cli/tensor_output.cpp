#include "app/cli/tensor_output.h"

#include "app/cli/output.h"

#include <fmt/format.h>

#include <cmath>
#include <span>
#include <type_traits>

namespace opscope::cli {
namespace {

/// A float has the fewest digits that read back exactly in its own dtype, and never looks like an integer.
template <class Element>
std::string formatElement(Element value) {
    if constexpr (std::is_same_v<Element, std::uint8_t>) {
        return value != 0 ? "true" : "false";
    } else if constexpr (std::is_integral_v<Element>) {
        return std::to_string(value);
    } else {
        if (std::isnan(value)) {
            return R"("nan")";
        }
        const std::string text = fmt::to_string(value);
        if (std::isinf(value)) {
            return '"' + text + '"';
        }
        return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
    }
}

/// In pieces, since the text of a large tensor is several times its size.
template <class Element>
void printValues(std::span<const Element> values) {
    constexpr std::size_t kPieceBytes = 1U << 16U;
    std::string piece;
    for (std::size_t i = 0; i < values.size(); ++i) {
        piece += i == 0 ? "" : ", ";
        piece += formatElement(values[i]);
        if (piece.size() >= kPieceBytes) {
            printText(piece);
            piece.clear();
        }
    }
    printText(piece);
}

void printOutput(const OutputView& output, std::int64_t head) {
    std::vector<std::int64_t> sizes;
    for (const Dim& dim : output.type.shape) {
        sizes.push_back(dim.size);
    }
    printText(fmt::format(R"({{"dtype": "{}", "shape": [{}], )", dtypeName(output.type.dtype), fmt::join(sizes, ", ")));
    if (!output.rowLengths.empty()) {
        printText(fmt::format(R"("row_lengths": [{}], )", fmt::join(output.rowLengths, ", ")));
    }
    printText(R"("values": [)");
    visitDType(output.type.dtype, [&](auto zero) {
        printValues(std::span(static_cast<const decltype(zero)*>(output.data),
                              static_cast<std::size_t>(std::min(output.type.shape.count(), head))));
    });
    printText("]}");
}

} // namespace

void printOutputs(const std::vector<OutputView>& outputs, std::int64_t head) {
    printText(R"({"outputs": [)");
    for (std::size_t k = 0; k < outputs.size(); ++k) {
        printText(k == 0 ? "" : ", ");
        printOutput(outputs[k], head);
    }
    printText("]}\n");
}

} // namespace opscope::cli
