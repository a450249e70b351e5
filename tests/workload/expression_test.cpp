#include "engine/workload/expression.h"
#include "tests/workload/input_error.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string show(const Expression& expression);

std::string showParts(const Expression& expression) {
    std::string text;
    for (const auto* parts : {&expression.operands, &expression.keywords}) {
        for (const Expression& part : *parts) {
            text += (text.empty() ? "" : " ") + show(part);
        }
    }
    return text;
}

std::string show(const Expression& expression) {
    using enum Expression::Kind;
    switch (expression.kind) {
    case Integer:
        return std::to_string(expression.integer);
    case Float:
        return toJson(expression.number);
    case Boolean:
        return toJson(expression.integer != 0);
    case Reference:
        return expression.name + (expression.output == 0 ? "" : "#" + std::to_string(expression.output));
    case Word:
        return toJson(expression.name);
    case List:
        return "[" + showParts(expression) + "]";
    case Call:
        return expression.name + "(" + showParts(expression) + ")";
    case Keyword:
        return expression.name + "=" + showParts(expression);
    case Omitted:
        break;
    }
    return "_";
}

void expectTrees(const std::vector<std::pair<std::string, std::string>>& rows) {
    for (const auto& [text, tree] : rows) {
        EXPECT_EQ(show(parseExpression(text)), tree) << text;
    }
}

TEST(Expression, HasPythonsPrecedence) {
    expectTrees({
        {"a - b - c", "sub(sub(a b) c)"},
        {"a + b * c % d", "add(a mod(mul(b c) d))"},
        {"a / b // c @ d", "matmul(floordiv(div(a b) c) d)"},
        {"-2 ** 2", "neg(pow(2 2))"},
        {"2 ** -1", "pow(2 neg(1))"},
        {"a ** b ** c", "pow(a pow(b c))"},
        {"a ** -b ** c * d", "mul(pow(a neg(pow(b c))) d)"},
        {"-a * b", "mul(neg(a) b)"},
        {"a - + -b", "sub(a neg(b))"},
        {"-x[0] ** 2", "neg(pow(gather(x 0) 2))"},
        {"not a < b", "not(lt(a b))"},
        {"not (a) == b", "not(eq(a b))"},
        {"not not a and b or c and not d", "or(and(not(not(a)) b) and(c not(d)))"},
        {"a <= b + 1 and c >= d or e != f", "or(and(le(a add(b 1)) ge(c d)) ne(e f))"},
        {"(a < b) == (c > d)", "eq(lt(a b) gt(c d))"},
        {"(a +\r\n b) \\\n * c\n", "mul(add(a b) c)"},
    });
}

TEST(Expression, ReadsPythonsNumbers) {
    expectTrees({
        {"[1_000, 0x_fF, 0o17, 0B101, 00, 18446744073709551615]", "[1000 255 15 5 0 18446744073709551615]"},
        {"[.5, 5., 1e3, 1.E-2, 1_0.2_5e+0_1, 007.5]", "[0.5 5.0 1000.0 0.01 102.5 7.5]"},
        {"[1e999, 1e-999, 5e-324]", "[\"inf\" 0.0 5e-324]"},
        {"0xe+1", "add(14 1)"},
    });
}

TEST(Expression, ReadsReferencesSubscriptsAndCalls) {
    expectTrees({
        {"y.1[i.2][0]", "gather(gather(y#1 i#2) 0)"},
        {"x[1:] + x[:-1] + x[:] + x[a:b:]", "add(add(add(slice(x 1 _) slice(x _ neg(1))) slice(x _ _)) slice(x a b))"},
        {"f(x, y, axis=-1, keepdims=true,)", "f(x y axis=neg(1) keepdims=true)"},
        {"f(shape=(2, n), b=(2,), c=(2), d=(), e=[1,])", "f(shape=[2 n] b=[2] c=2 d=[] e=[1])"},
        {R"(f(a='same', b="valid", c=same, d=e==f))", R"(f(a="same" b="valid" c=same d=eq(e f)))"},
        {"and(a, or(b, false)) == not(c)", "eq(and(a or(b false)) not(c))"},
        {"android + in + True.0", "add(add(android in) True)"},
    });
}

TEST(Expression, KnowsWhereItsPartsStand) {
    const std::string text = " (a + y.1) * cast(b[c:], dtype=float32, padding=same, axis=k)";
    const Expression product = parseExpression(text);
    const auto source = [&text](const Expression& part) { return text.substr(part.offset, part.length); };
    EXPECT_EQ(source(product), text.substr(1));
    EXPECT_EQ(source(product.operands[0]), "a + y.1");
    std::vector<std::string> references;
    for (const Expression* reference : referencesIn(product)) {
        references.push_back(source(*reference));
    }
    EXPECT_THAT(references, testing::ElementsAre("a", "y.1", "b", "c", "k"));
}

TEST(Expression, NamesTheColumnAndTheMend) {
    const std::vector<Rejection> rejections{
        {" ", "column 2", "empty"},
        {"a +", "column 4", "expected a value, found the end"},
        {"a b", "column 3", "expected an operator, found 'b'"},
        {"a +\n * b", "line 2, column 2", "found '*'"},
        {"f((a + b)", "column 2", "never closed"},
        {"a)", "column 2", "found ')'"},
        {"0 < a <= 1", "column 7", "cannot be chained"},
        {"x == True", "column 6", "'true' in lower case"},
        {"a & b", "column 3", "'and'"},
        {"a || b", "column 3", "'or'"},
        {"a ^ 2", "column 3", "'**'"},
        {"!a", "column 1", "'not'"},
        {"a == not b", "column 6", "(not x)"},
        {"y = x", "column 3", "'=='"},
        {"a if c else b", "column 3", "where(test, a, b)"},
        {"x[i, j]", "column 4", "x[i][j]"},
        {"x[:, 0]", "column 4", "only axis 0"},
        {"x[::2]", "column 5", "no step"},
        {"x[]", "column 3", "an index or a slice"},
        {"np.mean(x)", "column 3", "mean(...) without 'np.'"},
        {"x.sum()", "column 2", "sum(x)"},
        {"x.T", "column 2", "transpose(x)"},
        {"x.shape[0]", "column 2", "len(x)"},
        {"2x", "column 1", "needs '*'"},
        {"1__0", "column 1", "neither a number"},
        {"0x", "column 1", "neither a number"},
        {"010", "column 1", "write 10"},
        {"18446744073709551616", "column 1", "64 bits"},
        {"y.1x", "column 1", "found 'y.1x'"},
        {"f(axis=0, x)", "column 11", "put it first"},
        {"f(axis=0, axis=1)", "column 11", "twice"},
        {"f(p='same)", "column 5", "never closed"},
        {"a − b", "column 3", "ASCII"},
    };
    for (const Rejection& bad : rejections) {
        EXPECT_THAT(inputErrorOf([&] { parseExpression(bad.text); }),
                    AllOf(StartsWith(bad.start + " "), HasSubstr(bad.mention)))
            << bad.text;
    }
}

TEST(Expression, RefusesTreesThatWouldOverflowTheStack) {
    constexpr int kMany = 100'000;
    for (const std::string& text :
         {repeated("(", kMany), repeated("-", kMany), repeated("+", kMany), repeated("not ", kMany),
          repeated("f(", kMany), repeated("a**", kMany), repeated("a+", kMany), "a" + repeated("[0]", kMany),
          repeated("(", 100) + "a" + repeated(repeated("+a", 100) + ")", 100)}) {
        EXPECT_THAT(inputErrorOf([&] { parseExpression(text); }), HasSubstr("several nodes")) << text.substr(0, 9);
    }
    EXPECT_NO_THROW(parseExpression(repeated("a+", 999) + "a"));
    EXPECT_NO_THROW(parseExpression("concat(" + repeated("a,", 5000) + ")"));
}

} // namespace
} // namespace opscope
