#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace opscope {

struct SampleSeries;

/// The untraced samples of one round.
struct RoundSamples {
    /// From 0.
    int round = 0;
    std::int64_t process = 0;
    /// How many calls were timed together for each sample.
    std::int64_t calls = 1;
    std::vector<double> timesNs;
    double medianNs = 0;
};

/// How the raw samples of a point are spread.
struct SampleSpread {
    std::vector<RoundSamples> rounds;
    /// The range worth drawing. It holds each round's median, and every sample but those far above the rest, which
    /// would squeeze the others into one bin.
    double lowNs = 0;
    double highNs = 0;
    /// The samples in equal parts of that range.
    std::vector<int> bins;
    /// The samples above it.
    int beyond = 0;
    int count = 0;
    double slowestNs = 0;
};

SampleSpread spreadOf(std::span<const SampleSeries> samples);

} // namespace opscope
