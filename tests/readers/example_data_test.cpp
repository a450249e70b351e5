#include "engine/platform/files.h"
#include "tests/readers/file_writers.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

namespace opscope {
namespace {

// Only integers and the engine's own output are used, so that every machine makes the same bytes.
int draw(std::mt19937& random, unsigned bound) {
    return static_cast<int>(random() % bound);
}

std::string weather() {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): tests must repeat
    std::string text = "day,station,temp,rain\n";
    for (int day = 0; day < 500; ++day) {
        for (int station = 0; station < 4; ++station) {
            const int season = 182 - std::abs((day % 365) - 182);
            const int tenths = season + (20 * station) + draw(random, 60) - 60;
            const int rainTenths = draw(random, 3) == 0 ? draw(random, 150) : 0;
            text +=
                fmt::format("{},Synthetic {},{:.1f},{:.1f}\n", day, "ABCD"[station], tenths / 10.0, rainTenths / 10.0);
        }
    }
    return text;
}

std::string shard(unsigned number) {
    std::mt19937 random(number);
    std::string bytes;
    for (int record = 0; record < 250; ++record) {
        const int label = draw(random, 10);
        std::vector<float> x(16);
        for (float& value : x) {
            value = static_cast<float>(draw(random, 512) + (32 * label) - 400) / 256;
        }
        bytes += writers::tfRecord(
            writers::example({{"x", writers::floatFeature(x)}, {"label", writers::int64Feature({label})}}));
    }
    return bytes;
}

void expectStored(const std::string& name, const std::string& bytes) {
    const std::string path = "resources/examples/data/" + name;
    if (std::getenv("OPSCOPE_WRITE_EXAMPLE_DATA") != nullptr) {
        writeFileAtomically(path, bytes);
    }
    EXPECT_TRUE(readFile(path) == bytes) << path << " differs; OPSCOPE_WRITE_EXAMPLE_DATA=1 writes it again";
}

TEST(ExampleData, IsWhatTheWritersGive) {
    expectStored("weather.csv", weather());
    for (unsigned number = 0; number < 4; ++number) {
        expectStored(fmt::format("shard-{}.tfrecord", number), shard(number));
    }
}

} // namespace
} // namespace opscope
