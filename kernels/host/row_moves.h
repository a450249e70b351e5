#pragma once

#include <cstdint>

/// The kernels with which a vectorized loop or branch sorts out the rows that go each way.
namespace opscope::host {

std::int64_t countTrue(const std::uint8_t* flags, std::int64_t count);

/// Writes the indices of the true flags, and then those of the false ones, both ascending. Returns how many are true.
std::int64_t partitionRows(const std::uint8_t* flags, std::int64_t count, std::int64_t* order);

struct RowMove {
    const void* from = nullptr;
    /// The row of `from` for each move; null for 0, 1, 2 and so on.
    const std::int64_t* fromRows = nullptr;
    void* to = nullptr;
    const std::int64_t* toRows = nullptr;
    std::int64_t count = 0;
    std::int64_t rowBytes = 0;
};

void moveRows(const RowMove& move);

} // namespace opscope::host
