#include "engine/analysis/code_text.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

/// Each token after the first letter of its kind.
std::string coloured(std::string_view line, CodeLanguage language) {
    std::string text;
    for (const CodeToken& token : tokensOf(line, language)) {
        text += "KTNCD"[static_cast<std::size_t>(token.kind)];
        text.append("<").append(line.substr(token.start, token.length)).append(">");
    }
    return text;
}

TEST(CodeText, ColoursWholeWordsOnly) {
    EXPECT_EQ(coloured("for (i64 k0 = THREAD_ID; f32x < 0x1.8p+1f;) // if", CodeLanguage::Cuda),
              "K<for>T<i64>D<THREAD_ID>N<0x1.8p+1f>C<// if>");
    EXPECT_EQ(coloured("#pragma unroll 4", CodeLanguage::C), "D<#pragma>N<4>");
    EXPECT_EQ(coloured("m'2: bool[4] = data.map(y.arg, 1e-05) on cpu  // y/m", CodeLanguage::Plan),
              "T<bool>N<4>K<data.map>N<1e-05>K<on>C<// y/m>");
}

TEST(CodeText, KnowsALineByItsInnermostNode) {
    const CodeListing listing{
        .name = "k", .text = "a\n\nb, c\n", .owners = {{2, "y/a", "mul"}, {2, "y/b", "add"}, {2, "y", "while"}}};
    EXPECT_EQ(mainOwnerOf(listing, 0), nullptr);
    EXPECT_EQ(mainOwnerOf(listing, 2)->node, "y/b");
    EXPECT_THAT(codeTable({&listing, 1}).text(), testing::EndsWith("k,plan,2,,,\nk,plan,3,y/b,add,\"b, c\"\n"));
}

TEST(CodeText, TheFinalPlanIsTheLastThatChanged) {
    const std::vector<CodeListing> listings{{.text = "a"}, {.text = "b"}, {.text = "b"}, {.language = CodeLanguage::C}};
    EXPECT_TRUE(isUnchanged(listings, 2));
    EXPECT_EQ(finalPlanOf(listings), 1U);
}

TEST(CodeText, PythonHasItsOwnTokens) {
    const CodeListing script{
        .language = CodeLanguage::Python,
        .text =
            "\"\"\"A \\\"\"\" b.\n\nAt n = 4.\n\"\"\"\n@tf.function(jit=True)\nreturn f(\"a\\\"#\", a // 2)  # if\n"};
    std::vector<std::string_view> coloured;
    for (std::int64_t number = 0; const std::string_view line : linesOf(script)) {
        for (const CodeToken& token : tokensOf(line, script, number++)) {
            coloured.push_back(line.substr(token.start, token.length));
        }
    }
    EXPECT_EQ(coloured, (std::vector<std::string_view>{R"("""A \""" b.)", "", "At n = 4.", R"(""")", "@tf.function",
                                                       "True", "return", R"("a\"#")", "2", "# if"}));
}

} // namespace
} // namespace opscope
