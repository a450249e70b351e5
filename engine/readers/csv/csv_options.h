#pragma once

#include "kernels/tensor/dtype.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <variant>
#include <vector>

namespace opscope {

/// A position from 0, or a name.
using ColumnChoice = std::variant<std::size_t, std::string>;

/// The attributes of csv and data.csv. What is absent is detected.
struct CsvOptions {
    /// Empty for all.
    std::vector<ColumnChoice> columns;
    DType dtype = DType::Float32;
    /// A space stands for runs of spaces and tabs.
    std::optional<char> separator;
    std::optional<char> decimalMark;
    std::optional<bool> hasHeader;
    std::int64_t skippedLines = 0;
    /// The element that stands in for an empty or non-numeric cell, or nothing if that is an error.
    std::vector<std::byte> missing;

    bool choosesByName() const {
        return std::ranges::any_of(columns,
                                   [](const auto& choice) { return std::holds_alternative<std::string>(choice); });
    }
    bool operator==(const CsvOptions&) const = default;
};

} // namespace opscope
