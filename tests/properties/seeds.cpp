#include "tests/properties/seeds.h"

#include "engine/errors.h"
#include "engine/workload/workload_file.h"
#include "tests/properties/agreement.h"
#include "tests/properties/random_workload.h"

namespace opscope::test {
namespace {

bool disagrees(const Workload& workload, Strategy strategy, const std::string& device) {
    try {
        return findDisagreement(workload, strategy, device).has_value();
    } catch (const Error&) {
        return false;
    }
}

} // namespace

void expectAgreement(int seed, std::initializer_list<Strategy> strategies, const std::string& device) {
    const Workload workload = randomWorkload(static_cast<std::uint64_t>(seed));
    try {
        for (const Strategy strategy : strategies) {
            if (const auto difference = findDisagreement(workload, strategy, device)) {
                const Workload small =
                    shrink(workload, [&](const Workload& tried) { return disagrees(tried, strategy, device); });
                FAIL() << "seed " << seed << ", " << *difference << "\nShrunk, "
                       << findDisagreement(small, strategy, device).value_or("it no longer fails") << '\n'
                       << formatWorkload(small);
            }
        }
    } catch (const std::exception& error) {
        FAIL() << "seed " << seed << " does not run: " << error.what() << '\n' << formatWorkload(workload);
    }
}

} // namespace opscope::test
