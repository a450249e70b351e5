#include "engine/analysis/code_text.h"
#include "tests/engine/prepared.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace opscope {
namespace {

using test::mapOver;
using test::Prepared;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kChain = R"json(
    {"id": "x", "op": "uniform", "shape": [4, 16]},
    {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["b"], "nodes": [
        {"id": "a", "op": "expr", "text": "tanh(row)"}, {"id": "b", "op": "expr", "text": "sum(a * 2.0)"}]}})json";

const CodeListing& named(const std::vector<CodeListing>& listings, std::string_view name) {
    return listings.at(
        static_cast<std::size_t>(std::ranges::find(listings, name, &CodeListing::name) - listings.begin()));
}

TEST(Code, ThePlanNamesItsNodesAfterEachPass) {
    const std::vector<CodeListing> code =
        Prepared(mapOver("[4, 8]", "row * 2.0"), Strategy::Vectorized).executable().code();
    std::vector<std::string> changed;
    for (std::size_t index = 0; index < code.size(); ++index) {
        if (!isUnchanged(code, index)) {
            changed.push_back(code[index].name);
        }
    }
    EXPECT_THAT(changed, ElementsAre("drawn", "vectorize_maps"));
    EXPECT_EQ(code.front().text, "x: float32[4, 8] = input                 // x\n"
                                 "y: float32[4, 8] = map(x)                // y\n"
                                 "    body(y.arg: float32[8]):\n"
                                 "        z: float32[8] = mul(y.arg, 2.0)  // y/z\n"
                                 "        return z\n"
                                 "return y\n");
    EXPECT_TRUE(*mainOwnerOf(code.front(), 3) == (LineOwner{3, "y/z", "mul"}));
    EXPECT_THAT(code.back().text, HasSubstr("z: float32[4, 8] = mul(x, 2.0)"));
}

TEST(Code, AnUnrolledPlanIsCutShort) {
    const CodeListing plan = Prepared(mapOver("[5000, 2]", "row * 2.0"), Strategy::Retrace).executable().code().back();
    EXPECT_LT(linesOf(plan).size(), 250U);
    EXPECT_THAT(plan.text, AllOf(HasSubstr("more ops are left out"), HasSubstr("= stack(")));
}

TEST(Code, AKernelIsWhatWasCompiledAndItsLinesKnowTheirNodes) {
    const test::PrivateCache cache;
    Prepared run(kChain, Strategy::Fused);
    const std::size_t rows = run.trace().ops.size();
    const std::vector<CodeListing> code = run.executable().code();
    const CodeListing& kernel = named(code, "kernel0");
    EXPECT_EQ(kernel.language, CodeLanguage::C);
    EXPECT_THAT(readFile(cache.entries().at(0)),
                AllOf(HasSubstr(named(code, "prelude_cpu").text), HasSubstr(kernel.text)));

    const std::vector<std::string_view> lines = linesOf(kernel);
    const auto lineOf = [&](std::string_view node, std::string_view op) {
        const auto isIt = [&](const LineOwner& owner) { return owner.node == node && owner.op == op; };
        const auto owner = std::ranges::find_if(kernel.owners, isIt);
        return owner == kernel.owners.end() ? "" : std::string(lines.at(static_cast<std::size_t>(owner->line)));
    };
    EXPECT_THAT(lineOf("y/a", "tanh"), HasSubstr("kernel0_tanh_f32((buffer0"));
    EXPECT_THAT(lineOf("y/b", "mul"), HasSubstr("kernel0_mul_f32(kernel0_tanh"));
    EXPECT_THAT(lineOf(kernel.owners.front().node, "fused"), HasSubstr("int kernel0_rows("));
    EXPECT_EQ(run.executable().traceCall().ops.size(), rows) << "listing the code must leave the trace as it was";
}

} // namespace
} // namespace opscope
