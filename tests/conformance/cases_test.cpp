// Runs each workload under tests/cases against the .expected file beside it, which holds what `opscope-cli eval`
// prints.

#include "engine/workload/workload_file.h"
#include "tests/conformance/outcome.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <set>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCasesFolder = "tests/cases/";

/// Such as "maps/affine".
std::set<std::string> caseNames() {
    std::set<std::string> names;
    for (fs::path path : fs::recursive_directory_iterator(kCasesFolder)) {
        if (path.extension() == ".json" || path.extension() == ".expected") {
            names.insert(path.replace_extension().string().substr(kCasesFolder.size()));
        }
    }
    return names;
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, GivesWhatIsExpected) {
    const std::string stem = std::string(kCasesFolder) + GetParam();
    expectOutcome(loadWorkload(stem + ".json"), readExpected(stem + ".expected"));
}

INSTANTIATE_TEST_SUITE_P(, Case, testing::ValuesIn(caseNames()),
                         [](const auto& test) { return asTestName(test.param); });

} // namespace
} // namespace opscope
