#include "kernels/host/row_moves.h"

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace opscope::host {
namespace {

template <class Bytes>
void moveRowsOf(const RowMove& move, Bytes rowBytes) {
    const auto* from = static_cast<const std::byte*>(move.from);
    auto* to = static_cast<std::byte*>(move.to);
    for (std::int64_t index = 0; index < move.count; ++index) {
        const std::int64_t source = move.fromRows != nullptr ? move.fromRows[index] : index;
        const std::int64_t target = move.toRows != nullptr ? move.toRows[index] : index;
        std::memcpy(to + target * rowBytes, from + source * rowBytes, static_cast<std::size_t>(rowBytes));
    }
}

} // namespace

std::int64_t countTrue(const std::uint8_t* flags, std::int64_t count) {
    // Each flag is 0 or 1, so one multiplication sums eight of them into the top byte.
    constexpr std::uint64_t kEveryByte = 0x0101010101010101;
    std::int64_t total = 0;
    std::int64_t index = 0;
    for (; index + 8 <= count; index += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, flags + index, sizeof word);
        total += static_cast<std::int64_t>((word * kEveryByte) >> 56U);
    }
    for (; index < count; ++index) {
        total += flags[index];
    }
    return total;
}

std::int64_t partitionRows(const std::uint8_t* flags, std::int64_t count, std::int64_t* order) {
    const std::int64_t chosen = countTrue(flags, count);
    if (chosen == 0 || chosen == count) {
        for (std::int64_t index = 0; index < count; ++index) {
            order[index] = index;
        }
        return chosen;
    }
    std::int64_t nextTrue = 0;
    for (std::int64_t index = 0; index < count; ++index) {
        order[flags[index] != 0 ? nextTrue : chosen + index - nextTrue] = index;
        nextTrue += flags[index];
    }
    return chosen;
}

void moveRows(const RowMove& move) {
    // A constant size turns memcpy into one move.
    if (move.rowBytes == 4) {
        moveRowsOf(move, std::integral_constant<std::int64_t, 4>());
    } else if (move.rowBytes == 8) {
        moveRowsOf(move, std::integral_constant<std::int64_t, 8>());
    } else if (move.rowBytes > 0) {
        moveRowsOf(move, move.rowBytes);
    }
}

} // namespace opscope::host
