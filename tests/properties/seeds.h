#pragma once

#include "engine/execute/strategy.h"

#include <gtest/gtest.h>

#include <vector>

namespace opscope::test {

/// From 0 on. To try other seeds, set OPSCOPE_SEEDS to a range such as 1000-5000, or to one seed.
std::vector<int> seeds(int defaultCount);
std::string seedName(const testing::TestParamInfo<int>& info);

/// The seed's random workload gives on `device` what eager gives on the host. A failure shows it shrunk.
void expectAgreement(int seed, std::initializer_list<Strategy> strategies, const std::string& device = "cpu");

} // namespace opscope::test
