#include "tests/cli/cli_fixture.h"
#include "tests/readers/file_writers.h"

#include <fmt/core.h>

#include <cstdlib>
#include <future>

namespace opscope {
namespace {

using testing::HasSubstr;

std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    for (all.reserve(text.size() * times); times > 0; --times) {
        all += text;
    }
    return all;
}

class Limits : public Cli {
protected:
    /// Under a cap on memory and on processor time, far above what a refusal takes and far below what the work would.
    void expectRefusal(const std::string& arguments, const std::string& cause, int status = 2) const {
#ifdef __SANITIZE_ADDRESS__
        const Outcome outcome = cli(arguments); // Its shadow memory passes any cap.
#else
        const Outcome outcome = cli(arguments, "sh -c 'ulimit -d 4000000; ulimit -t 60; exec env \"$@\"' sh");
#endif
        EXPECT_EQ(outcome.status, status) << arguments;
        EXPECT_THAT(outcome.err, HasSubstr(cause)) << arguments;
    }

    void expectRefusalOf(const std::string& nodes, const std::string& cause, int status = 2) const {
        write("w.json", "", nodes);
        expectRefusal("eval w.json", cause, status);
    }

    static std::string formula(const std::string& text) {
        return fmt::format(R"({{"id": "x", "op": "uniform", "shape": [2]}}, {{"id": "y", "op": "expr", "text": "{}"}})",
                           text);
    }
};

TEST_F(Limits, AFileMayNotBeEndless) {
    expectRefusal("check /dev/zero", "more than 67108864 bytes");
}

TEST_F(Limits, NothingNestsWithoutEnd) {
    constexpr std::size_t kDeep = 200'000;
    expectRefusalOf(repeated("[", kDeep) + repeated("]", kDeep), "200");
    expectRefusalOf(formula(repeated("(", kDeep) + "x" + repeated(")", kDeep)), "nested");
    expectRefusalOf(formula(repeated("-", kDeep) + "x"), "nested");
    expectRefusalOf(formula("x" + repeated("+x", kDeep)), "1000");
    expectRefusalOf(repeated(R"({"id": "y", "op": "call", "body": {"outputs": ["y"], "nodes": [)", 33) +
                        repeated("]}}", 33),
                    "more than 32 deep");
}

TEST_F(Limits, FormulasCannotMultiplyIntoEndlessOps) {
    const std::string sum = "x" + repeated("+x", 900);
    std::string nodes = formula("x");
    for (int node = 0; node < 1200; ++node) {
        nodes += fmt::format(R"(, {{"id": "v{}", "op": "expr", "text": "{}"}})", node, sum);
    }
    expectRefusalOf(nodes, "at most 1,000,000 ops");
}

TEST_F(Limits, TensorsStayWithinTheMemoryCap) {
    expectRefusalOf(R"({"id": "y", "op": "uniform", "shape": [1000000, 1000000]})", "memory cap", 1);
    expectRefusalOf(R"({"id": "y", "op": "uniform", "shape": [4000000000, 4000000000]})", "elements");
}

TEST_F(Limits, SweepsThreadsAndRoundsAreCounted) {
    std::string values = "1";
    for (int value = 2; value <= 400; ++value) {
        values += fmt::format(",{}", value);
    }
    expectRefusal(fmt::format("run rows.json --sweep n={0} --sweep width={0}", values), "100000");
    expectRefusal("run rows.json --threads 1025", "1024");
    expectRefusal("run rows.json --rounds 1001", "1000");
}

TEST_F(Limits, ASmallFileCannotUnpackWithoutEnd) {
    const std::string blanks = repeated(writers::compressed(std::string(std::size_t{16} << 20U, ' ')), 1024);
    writeFileAtomically(folder() / "trace.json.gz", writers::compressed(R"({"traceEvents": [)") + blanks);
    expectRefusal("import trace.json.gz", "unpacks to over 1 GiB");
}

TEST_F(Cli, SeveralProgramsMayFillTheKernelCacheAtOnce) {
    std::vector<std::future<int>> statuses(4);
    for (std::future<int>& status : statuses) {
        status = std::async(std::launch::async, [line = command("eval rows.json --strategy fused") + " >>all.txt"] {
            return std::system(line.c_str()); // NOLINT(bugprone-command-processor): as users run it
        });
    }
    for (std::future<int>& status : statuses) {
        EXPECT_EQ(status.get(), 0);
    }
    EXPECT_EQ(readFile(folder() / "all.txt"), repeated(cli("eval rows.json --strategy fused").out, statuses.size()));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder() / "opscope/kernels"), {}), 1);
}

} // namespace
} // namespace opscope
