#include "tests/fuzz/parsers.h"

#include <gtest/gtest.h>

#include <random>

namespace opscope::fuzz {
namespace {

TEST(Parsers, EachAcceptsItsSeeds) {
    for (const Parser& parser : parsers()) {
        for (const std::string& seed : parser.seeds()) {
            EXPECT_NO_THROW(parser.read(seed)) << parser.name << ": " << seed;
        }
    }
}

TEST(Parsers, AChangedSeedIsReadOrRefusedWithAnError) {
    constexpr int kTrials = 400;
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases each time
    for (const Parser& parser : parsers()) {
        const std::vector<std::string> seeds = parser.seeds();
        int refused = 0;
        for (int trial = 0; trial < kTrials; ++trial) {
            std::string bytes = seeds[random() % seeds.size()];
            const std::string piece = bytes.substr(random() % bytes.size(), random() % 8);
            const std::size_t start = random() % bytes.size();
            bytes.replace(start, random() % 8, piece);
            ASSERT_NO_THROW(refused += parser.accepts(bytes) ? 0 : 1) << parser.name << ": " << bytes;
        }
        EXPECT_GT(refused, 0) << parser.name;
        EXPECT_LT(refused, kTrials) << parser.name;
    }
}

} // namespace
} // namespace opscope::fuzz
