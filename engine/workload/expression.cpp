#include "engine/workload/expression.h"

#include "engine/workload/expression_lexer.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

using Kind = Expression::Kind;
using Token = ExpressionToken;

/// The parser recurses once for each bracket and prefix operator.
constexpr int kMaxNesting = 200;
/// Whoever reads the tree recurses over its height, which a flat a + b + c + ... raises too.
constexpr int kMaxHeight = 1000;

/// Python's, from the loosest to the tightest.
enum class Precedence : std::uint8_t { Or, And, Not, Comparison, Sum, Product, Sign, Power };

struct BinaryOperator {
    std::string_view symbol;
    std::string_view op;
    Precedence precedence;
    /// The loosest that its right operand may be. `**` takes a sign there, which also makes it group to the right.
    Precedence right;
};

constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"or", "or", Precedence::Or, Precedence::And},
    {"and", "and", Precedence::And, Precedence::Not},
    {"<", "lt", Precedence::Comparison, Precedence::Sum},
    {"<=", "le", Precedence::Comparison, Precedence::Sum},
    {">", "gt", Precedence::Comparison, Precedence::Sum},
    {">=", "ge", Precedence::Comparison, Precedence::Sum},
    {"==", "eq", Precedence::Comparison, Precedence::Sum},
    {"!=", "ne", Precedence::Comparison, Precedence::Sum},
    {"+", "add", Precedence::Sum, Precedence::Product},
    {"-", "sub", Precedence::Sum, Precedence::Product},
    {"*", "mul", Precedence::Product, Precedence::Sign},
    {"/", "div", Precedence::Product, Precedence::Sign},
    {"//", "floordiv", Precedence::Product, Precedence::Sign},
    {"%", "mod", Precedence::Product, Precedence::Sign},
    {"@", "matmul", Precedence::Product, Precedence::Sign},
    {"**", "pow", Precedence::Power, Precedence::Sign},
});

/// An expression with its height.
struct Tree {
    Expression root;
    int height = 1;
};

Tree makeTree(Kind kind, std::string_view name, std::size_t offset) {
    return {.root = {.kind = kind, .name = std::string(name), .offset = offset}};
}

void adopt(Tree& parent, Tree child) {
    parent.height = std::max(parent.height, child.height + 1);
    (child.root.kind == Kind::Keyword ? parent.root.keywords : parent.root.operands).push_back(std::move(child.root));
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_text(text), m_token(readExpressionToken(text, 0)) {}

    Expression parseAll() {
        if (m_token.kind == Token::Kind::End) {
            fail("the expression is empty; write one, such as x * 2");
        }
        Tree tree = parse();
        if (m_token.kind != Token::Kind::End) {
            failAfterValue("an operator");
        }
        return std::move(tree.root);
    }

private:
    bool at(std::string_view text) const { return m_token.text == text; }
    bool nextIs(std::string_view text) const { return readExpressionToken(m_text, m_token.end()).text == text; }

    Token take() {
        m_lastEnd = m_token.end();
        return std::exchange(m_token, readExpressionToken(m_text, m_lastEnd));
    }

    bool accept(std::string_view text) {
        if (!at(text)) {
            return false;
        }
        take();
        return true;
    }

    [[noreturn]] void fail(std::string_view problem) const { failInExpression(m_text, m_token.offset, problem); }

    [[noreturn]] void failExpecting(std::string_view expected) const {
        fail(fmt::format("expected {}, found {}", expected,
                         m_token.kind == Token::Kind::End ? "the end" : quoteForMessage(m_token.text)));
    }

    [[noreturn]] void failAfterValue(std::string_view expected) const {
        if (at("=")) {
            fail("'=' does not assign, since the node's id names the result; to compare, write '=='");
        }
        if (at("if")) {
            fail("expressions have no 'if'; write where(test, a, b), or use a 'cond' node");
        }
        if (at("for")) {
            fail("expressions have no 'for'; use a 'map' node");
        }
        failExpecting(expected);
    }

    void close(const Token& opening, std::string_view closing, std::string_view expected) {
        if (m_token.kind == Token::Kind::End) {
            failInExpression(m_text, opening.offset,
                             fmt::format("this '{}' is never closed; add '{}'", opening.text, closing));
        }
        if (!accept(closing)) {
            failAfterValue(expected);
        }
    }

    /// Ends the tree's span at the last token taken.
    Tree finish(Tree tree) const {
        if (tree.height > kMaxHeight) {
            fail(fmt::format("more than {} operations in a row; split them over several nodes", kMaxHeight));
        }
        tree.root.length = m_lastEnd - tree.root.offset;
        return tree;
    }

    const BinaryOperator* binaryOperator() const {
        const auto* found = std::ranges::find(kBinaryOperators, m_token.text, &BinaryOperator::symbol);
        return found == kBinaryOperators.end() ? nullptr : found;
    }

    Tree parse(Precedence loosest = Precedence::Or) {
        if (++m_nesting > kMaxNesting) {
            fail(fmt::format("nested more than {} deep; split it over several nodes", kMaxNesting));
        }
        const std::size_t start = m_token.offset;
        Tree left = parsePrefix(loosest);
        bool compared = false;
        for (const auto* op = binaryOperator(); op != nullptr && op->precedence >= loosest; op = binaryOperator()) {
            if (op->precedence == Precedence::Comparison && std::exchange(compared, true)) {
                fail("comparisons cannot be chained; write a < b and b < c");
            }
            take();
            Tree call = makeTree(Kind::Call, op->op, start);
            adopt(call, std::move(left));
            adopt(call, parse(op->right));
            left = finish(std::move(call));
        }
        --m_nesting;
        return left;
    }

    Tree parsePrefix(Precedence loosest) {
        if (accept("+")) {
            return parse(Precedence::Sign);
        }
        const bool isNot = at("not") && loosest <= Precedence::Not;
        if (!isNot && !at("-")) {
            return parsePostfix();
        }
        Tree call = makeTree(Kind::Call, isNot ? "not" : "neg", take().offset);
        adopt(call, parse(isNot ? Precedence::Not : Precedence::Sign));
        return finish(std::move(call));
    }

    Tree parsePostfix() {
        const std::size_t start = m_token.offset;
        Tree value = parseAtom();
        while (at("[")) {
            value = parseSubscript(std::move(value), start);
        }
        if (at(".")) {
            failMember(m_text.substr(start, m_lastEnd - start));
        }
        return value;
    }

    [[noreturn]] void failMember(std::string_view owner) const {
        constexpr auto kModules = std::to_array<std::string_view>({"np", "numpy", "tf", "torch", "jnp", "math"});
        const Token member = readExpressionToken(m_text, m_token.end());
        if (member.kind != Token::Kind::Name) {
            fail("after a reference, '.' picks an output by its number, as in y.1");
        }
        if (std::ranges::find(kModules, owner) != kModules.end()) {
            fail(fmt::format("functions have no module; write {}(...) without '{}.'", member.text, owner));
        }
        if (member.text == "shape") {
            fail("values have no '.shape'; len(x) is the size of axis 0");
        }
        fail(fmt::format("values have no methods or fields; call a function, as in {}(x)",
                         member.text == "T" ? "transpose" : member.text));
    }

    Tree parseBound() { return at(":") || at("]") || at(",") ? makeTree(Kind::Omitted, "", m_token.offset) : parse(); }

    Tree parseSubscript(Tree value, std::size_t start) {
        const Token opening = take();
        if (at("]")) {
            failExpecting("an index or a slice");
        }
        Tree call = makeTree(Kind::Call, "gather", start);
        adopt(call, std::move(value));
        adopt(call, parseBound());
        if (accept(":")) {
            call.root.name = "slice";
            adopt(call, parseBound());
            if (accept(":") && !at("]")) {
                fail("a slice takes no step; index with a tensor instead, as in x[arange(n) * 2]");
            }
        }
        if (at(",")) {
            fail("only axis 0 can be indexed; write x[i][j], or transpose(x)[j] for a column");
        }
        close(opening, "]", "']'");
        return finish(std::move(call));
    }

    Tree parseAtom() {
        if (at("(") || at("[")) {
            return parseBrackets();
        }
        if (m_token.kind == Token::Kind::Name) {
            return nextIs("(") ? parseCall() : parseName();
        }
        if (m_token.kind == Token::Kind::Symbol || m_token.kind == Token::Kind::End) {
            failExpecting("a value");
        }
        const Token token = take();
        if (token.kind == Token::Kind::Quoted) {
            return finish(makeTree(Kind::Word, token.text.substr(1, token.text.size() - 2), token.offset));
        }
        return finish({.root = {.kind = token.kind == Token::Kind::Float ? Kind::Float : Kind::Integer,
                                .integer = token.integer,
                                .number = token.number,
                                .offset = token.offset}});
    }

    Tree parseName() {
        if (at("true") || at("false")) {
            const Token token = take();
            return finish(
                {.root = {.kind = Kind::Boolean, .integer = token.text == "true" ? 1U : 0U, .offset = token.offset}});
        }
        if (at("True") || at("False")) {
            fail(fmt::format("write '{}' in lower case", at("True") ? "true" : "false"));
        }
        if (at("not")) {
            fail("'not' binds more loosely than the operator before it; write (not x)");
        }
        const std::optional<Reference> reference = parseReference(m_token.text);
        if (!reference) {
            failExpecting("a value, such as x, y.1 or 2");
        }
        Tree tree = makeTree(Kind::Reference, reference->name, take().offset);
        tree.root.output = reference->output;
        return finish(std::move(tree));
    }

    /// A list, a tuple, or one value in parentheses.
    Tree parseBrackets() {
        const Token opening = take();
        const bool isRound = opening.text == "(";
        const std::string_view closing = isRound ? ")" : "]";
        Tree list = makeTree(Kind::List, "", opening.offset);
        bool endsWithComma = true;
        while (endsWithComma && !at(closing) && m_token.kind != Token::Kind::End) {
            adopt(list, parse());
            endsWithComma = accept(",");
        }
        close(opening, closing, isRound ? "an operator or ')'" : "',' or ']'");
        if (isRound && list.root.operands.size() == 1 && !endsWithComma) {
            return {std::move(list.root.operands.front()), list.height - 1};
        }
        return finish(std::move(list));
    }

    Tree parseCall() {
        const Token name = take();
        const Token opening = take();
        Tree call = makeTree(Kind::Call, name.text, name.offset);
        bool mayContinue = true;
        while (mayContinue && !at(")") && m_token.kind != Token::Kind::End) {
            adopt(call, parseArgument(call.root.keywords));
            mayContinue = accept(",");
        }
        close(opening, ")", "',' or ')'");
        return finish(std::move(call));
    }

    Tree parseArgument(const std::vector<Expression>& keywords) {
        if (m_token.kind != Token::Kind::Name || !nextIs("=")) {
            if (!keywords.empty()) {
                fail(fmt::format("a value without a name cannot follow '{}='; put it first", keywords.back().name));
            }
            return parse();
        }
        if (std::ranges::find(keywords, m_token.text, &Expression::name) != keywords.end()) {
            fail(fmt::format("{} is given twice; keep one", quoteForMessage(m_token.text)));
        }
        const Token name = take();
        take();
        Tree keyword = makeTree(Kind::Keyword, name.text, name.offset);
        adopt(keyword, parse());
        return finish(std::move(keyword));
    }

    std::string_view m_text;
    Token m_token;
    std::size_t m_lastEnd = 0;
    int m_nesting = 0;
};

void collectReferences(const Expression& expression, std::vector<const Expression*>& references) {
    if (expression.kind == Kind::Reference) {
        references.push_back(&expression);
    }
    const bool takesWord =
        expression.kind == Kind::Keyword && (expression.name == "dtype" || expression.name == "padding");
    for (const Expression& operand : expression.operands) {
        if (!takesWord || operand.kind != Kind::Reference) {
            collectReferences(operand, references);
        }
    }
    for (const Expression& keyword : expression.keywords) {
        collectReferences(keyword, references);
    }
}

} // namespace

Expression parseExpression(std::string_view text) {
    return Parser(text).parseAll();
}

std::vector<const Expression*> referencesIn(const Expression& expression) {
    std::vector<const Expression*> references;
    collectReferences(expression, references);
    return references;
}

} // namespace opscope
