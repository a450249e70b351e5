#include "tests/properties/seeds.h"

#include <cstdlib>
#include <numeric>

namespace opscope::test {

std::vector<int> seeds(int defaultCount) {
    const char* setting = std::getenv("OPSCOPE_SEEDS");
    const std::string range = setting != nullptr ? setting : "0-" + std::to_string(defaultCount - 1);
    const int first = std::stoi(range);
    std::vector<int> all(std::stoi(range.substr(range.find('-') + 1)) + 1 - first);
    std::iota(all.begin(), all.end(), first);
    return all;
}

std::string seedName(const testing::TestParamInfo<int>& info) {
    return "seed" + std::to_string(info.param);
}

} // namespace opscope::test
