#include "tests/engine/prepared.h"

#include "engine/check/lower.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace opscope::test {
namespace {

/// Keeps every test out of the user's own cache. A static one would also be made in each worker process.
class SuiteCache final : public testing::Environment {
    void SetUp() override { m_cache.emplace(); }
    void TearDown() override { m_cache.reset(); }

    std::optional<PrivateCache> m_cache;
};

const testing::Environment* const kSuiteCache = testing::AddGlobalTestEnvironment(new SuiteCache);

} // namespace

Workload workloadOf(std::string_view nodes, std::string_view moreKeys) {
    return parseWorkload(fmt::format(R"({{"format": 1, "nodes": [{}], "outputs": ["y"]{}{}}})", nodes,
                                     moreKeys.empty() ? "" : ", ", moreKeys));
}

std::string mapOver(std::string_view shape, std::string_view formula, std::string_view moreKeys) {
    return fmt::format(R"({{"id": "x", "op": "uniform", "shape": {}, "seed": 1}},
                          {{"id": "y", "op": "map", "inputs": ["x"], {}{} "body": {{"args": ["row"],
                            "nodes": [{{"id": "z", "op": "expr", "text": "{}"}}], "outputs": ["z"]}}}})",
                       shape, moreKeys, moreKeys.empty() ? "" : ",", formula);
}

Prepared::Prepared(const Workload& workload, const ExecutionOptions& options) {
    const std::shared_ptr<const Program> program = lower(workload, workload.params);
    m_executable = std::make_unique<Executable>(program, makeInputs(*program, options.memoryCapBytes), options);
    m_executable->call();
    m_trace = m_executable->traceCall();
}

std::vector<double> Prepared::values() const {
    const OutputView output = m_executable->outputs().front();
    return visitDType(output.type.dtype, [&](auto zero) {
        const auto* first = static_cast<const decltype(zero)*>(output.data);
        return std::vector<double>(first, first + output.type.shape.count());
    });
}

std::int64_t Prepared::calls(std::string_view node, std::string_view op) const {
    std::int64_t total = 0;
    for (const OpTotal& row : m_trace.ops) {
        total += row.node == node && row.op == op ? row.calls : 0;
    }
    return total;
}

std::string Prepared::reasons(std::string_view node) const {
    std::string text;
    for (const OpTotal& row : m_trace.ops) {
        text += row.node == node ? row.reason : "";
    }
    return text;
}

Variable::Variable(const char* name, const std::string& value) : m_name(name) {
    if (const char* before = std::getenv(name)) {
        m_before = before;
    }
    setenv(name, value.c_str(), 1);
}

Variable::~Variable() {
    if (m_before) {
        setenv(m_name, m_before->c_str(), 1);
    } else {
        unsetenv(m_name);
    }
}

std::vector<std::filesystem::path> PrivateCache::entries() const {
    const std::filesystem::directory_iterator listing(folder.path() / "opscope" / "kernels");
    return {begin(listing), end(listing)};
}

} // namespace opscope::test
