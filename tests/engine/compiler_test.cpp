#include "engine/errors.h"
#include "tests/engine/prepared.h"

#include <gmock/gmock.h>

namespace opscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

ExecutionOptions fused() {
    return {.strategy = Strategy::Fused};
}

Workload sweptRows(std::int64_t rows, std::int64_t width) {
    Workload workload = workloadOf(mapOver(R"(["rows", "width"])", "(row - mean(row)) * width"),
                                   R"("params": {"rows": 1, "width": 1}, "sweep": {"rows": [1], "width": [1]})");
    workload.params = {{"rows", rows}, {"width", width}};
    return workload;
}

std::string whyUnavailable(const Workload& workload) {
    try {
        const Prepared run(workload, fused());
    } catch (const Unavailable& error) {
        return error.what();
    }
    return "it ran";
}

TEST(KernelCache, OneCompileServesASweep) {
    const PrivateCache cache;
    EXPECT_EQ(Prepared(sweptRows(7, 5), fused()).executable().compiledKernels(), 1);
    for (const auto& [rows, width] : {std::pair{1, 1}, {1, 3000}, {4000, 1}, {300, 300}}) {
        Prepared run(sweptRows(rows, width), fused());
        EXPECT_EQ(run.executable().compiledKernels(), 0) << rows << " by " << width;
        EXPECT_EQ(run.executable().cachedKernels(), 1);
        EXPECT_THAT(run.values(),
                    testing::Pointwise(testing::DoubleNear(1e-2), Prepared(sweptRows(rows, width), {}).values()));
    }
    EXPECT_EQ(cache.entries().size(), 1);
}

TEST(KernelCache, AnEntryThatWasCutShortIsBuiltAgain) {
    const PrivateCache cache;
    const std::vector<double> expected = Prepared(sweptRows(3, 4), fused()).values();
    const std::filesystem::path entry = cache.entries().at(0);
    std::filesystem::resize_file(entry, std::filesystem::file_size(entry) / 3);
    Prepared again(sweptRows(3, 4), fused());
    EXPECT_EQ(again.executable().compiledKernels(), 1);
    EXPECT_EQ(again.values(), expected);
}

TEST(KernelCache, KernelsRunWithoutOne) {
    const TemporaryFolder folder;
    writeFileAtomically(folder.path() / "file", "");
    const Variable blocked("XDG_CACHE_HOME", folder.path() / "file");
    EXPECT_EQ(Prepared(sweptRows(3, 4), fused()).trace().kernels, 1);
}

TEST(GeneratedSource, HoldsNoTextOfTheUsers) {
    const PrivateCache cache;
    const Prepared run(R"(
        {"id": "canary_input", "op": "uniform", "shape": [4], "label": "*/ canary_label"},
        {"id": "y", "op": "expr", "text": "canary_input * 2.0 + 1.0"})",
                       Strategy::Fused);
    // An entry ends with its source.
    const std::string entry = readFile(cache.entries().at(0));
    EXPECT_THAT(entry, HasSubstr("kernel0_mul_f32"));
    EXPECT_THAT(entry, Not(HasSubstr("canary")));
}

TEST(Compiler, AMissingOneIsAClearReason) {
    const TemporaryFolder empty;
    const Variable path("PATH", empty.path());
    const Variable compiler("CC", "");
    EXPECT_THAT(whyUnavailable(sweptRows(3, 4)), HasSubstr("fused needs a C compiler"));
}

TEST(Compiler, OneThatOnlySeemsToBeGccIsNotHeldToItsFlags) {
    const PrivateCache cache;
    const std::filesystem::path script = cache.folder.path() / "my-gcc";
    writeFileAtomically(script, "#!/bin/sh\ncase $* in *-fno-tree-pre*) exit 1 ;; esac\nexec cc \"$@\"\n");
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    const Variable compiler("CC", script);
    EXPECT_EQ(Prepared(sweptRows(3, 4), fused()).executable().compiledKernels(), 1);
}

TEST(Compiler, OneThatFailsIsAClearReason) {
    const PrivateCache cache;
    const Variable compiler("CC", "false");
    EXPECT_THAT(whyUnavailable(sweptRows(3, 4)), HasSubstr("could not build the fused kernels"));
}

} // namespace
} // namespace opscope::test
