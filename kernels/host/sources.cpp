#include "kernels/host/buffers.h"
#include "kernels/host/host_ops.h"
#include "kernels/host/split_work.h"

#include <limits>

namespace opscope::host {
namespace {

constexpr std::int64_t kUniformCost = 8;

/// SplitMix64's state is a counter, so any output can be had without those before it.
std::uint64_t splitMix64(std::uint64_t seed, std::int64_t position) {
    std::uint64_t bits = seed + ((static_cast<std::uint64_t>(position) + 1) * 0x9E3779B97F4A7C15U);
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

template <class T>
T unitFraction(std::uint64_t bits) {
    constexpr unsigned kDigits = std::numeric_limits<T>::digits;
    constexpr T kScale = 1 / static_cast<T>(std::uint64_t{1} << kDigits);
    return static_cast<T>(static_cast<std::int64_t>(bits >> (64 - kDigits))) * kScale;
}

/// A kernel whose element k is `elementAt(k)`.
template <class Generator>
HostKernel generate(std::int64_t count, std::int64_t cost, Generator elementAt) {
    return [=](const void* const*, void* output) {
        auto* result = as<decltype(elementAt(0))>(output);
        splitWork(count, cost, [=](std::int64_t begin, std::int64_t end) {
            for (std::int64_t i = begin; i < end; ++i) {
                result[i] = elementAt(i);
            }
        });
    };
}

} // namespace

HostKernel prepareUniform(const OpCall& call) {
    return visitFloat(call.output.dtype, [&]<class T>(T) {
        return generate(call.output.shape.count(), kUniformCost,
                        [seed = call.attributes.seed](std::int64_t i) { return unitFraction<T>(splitMix64(seed, i)); });
    });
}

HostKernel prepareArange(const OpCall& call) {
    return visitDType(call.output.dtype, [&]<class T>(T) {
        return generate(call.output.shape.count(), 2, [](std::int64_t i) { return static_cast<T>(i); });
    });
}

HostKernel prepareLen(const OpCall& call) {
    const auto length = static_cast<std::int32_t>(call.input(0).shape.size(call.attributes.axis));
    return generate(call.output.shape.count(), 1, [length](std::int64_t) { return length; });
}

} // namespace opscope::host
