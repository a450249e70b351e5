#include "engine/lessons/formula.h"

#include "engine/errors.h"
#include "engine/lessons/words.h"
#include "engine/workload/expression.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace opscope::lessons {
namespace {

using Kind = Expression::Kind;
using Operation = double (*)(double, double);

const std::map<std::string_view, Operation> kArithmetic{
    {"add", [](double a, double b) { return a + b; }},
    {"sub", [](double a, double b) { return a - b; }},
    {"mul", [](double a, double b) { return a * b; }},
    {"div", [](double a, double b) { return a / b; }},
    {"min", [](double a, double b) { return std::min(a, b); }},
    {"max", [](double a, double b) { return std::max(a, b); }},
};

const std::map<std::string_view, bool (*)(std::partial_ordering)> kComparisons{
    {"lt", std::is_lt},   {"le", std::is_lteq}, {"gt", std::is_gt},
    {"ge", std::is_gteq}, {"eq", std::is_eq},   {"ne", std::is_neq},
};

const std::vector<std::string_view> kOverheadKinds{"graph_building", "dispatch",   "allocation", "launch", "transfer",
                                                   "sync",           "queue_wait", "host_call",  "io",     "sleep"};

Figure truth(bool isTrue) {
    return {Unit::Truth, isTrue ? 1 : 0};
}

/// Unknown if an operand is.
Figure combined(Unit unit, double value, const Figure& a, const Figure& b) {
    if (!a.number || !b.number) {
        return {.unit = unit, .whyUnknown = a.number ? b.whyUnknown : a.whyUnknown};
    }
    return std::isfinite(value) ? Figure{unit, value} : Figure{unit};
}

void require(bool isMet, std::string_view problem) {
    if (!isMet) {
        throw InputError(std::string(problem));
    }
}

bool isNumeric(const Figure& figure) {
    return figure.unit != Unit::Truth && figure.unit != Unit::Text;
}

bool hasDimension(Unit unit) {
    return unit == Unit::Time || unit == Unit::Bytes;
}

Unit unitOf(std::string_view operation, Unit a, Unit b) {
    if (operation == "div") {
        require(!hasDimension(b) || a == b, "only a time can be divided by a time, and bytes by bytes");
        return a == b ? Unit::Number : a;
    }
    require(!hasDimension(a) || !hasDimension(b) || (a == b && operation != "mul"), "these units do not go together");
    return hasDimension(b) || a == Unit::Number ? b : a;
}

class Evaluator {
public:
    Evaluator(const LessonResults& results, bool isExact) : m_results(results), m_isExact(isExact) {}

    Figure valueOf(const Expression& term) const {
        switch (term.kind) {
        case Kind::Integer:
            return {Unit::Number, static_cast<double>(term.integer)};
        case Kind::Float:
            return combined(Unit::Number, term.number, truth(true), truth(true));
        case Kind::Boolean:
            return truth(term.integer != 0);
        case Kind::Word:
            return {Unit::Text, 0, term.name};
        case Kind::Call:
            require(term.keywords.empty(), "a lesson's functions take no keywords; to compare, write ==");
            return call(term);
        case Kind::Reference:
            throw InputError(fmt::format("{0} alone is no figure; write time({0}) for a point's time, \"{0}\" for a "
                                         "word, or \\{{ for a brace",
                                         term.name));
        default:
            throw InputError("a lesson's formulas have no lists or slices");
        }
    }

private:
    Figure call(const Expression& term) const {
        const std::span<const FigureKind> kinds = figureKinds();
        if (const auto kind = std::ranges::find(kinds, term.name, &FigureKind::name); kind != kinds.end()) {
            return read(*kind, term.operands);
        }
        const std::vector<std::string_view> unary{"has", "not", "neg", "ceil", "round", "percent"};
        if (std::ranges::count(unary, term.name) > 0) {
            require(term.operands.size() == 1, term.name + " takes one operand");
            return term.name == "has" ? has(term.operands[0]) : change(term.name, valueOf(term.operands[0]));
        }
        if (term.name == "and" || term.name == "or" || kArithmetic.contains(term.name) ||
            kComparisons.contains(term.name)) {
            require(term.operands.size() == 2, term.name + " takes two operands");
            return join(term.name, valueOf(term.operands[0]), valueOf(term.operands[1]));
        }
        std::vector<std::string_view> names = unary;
        std::ranges::transform(kinds, std::back_inserter(names), &FigureKind::name);
        throw InputError(
            fmt::format("a lesson has no function {}{}", quoteForMessage(term.name), didYouMean(term.name, names)));
    }

    Figure has(const Expression& term) const {
        if (term.kind != Kind::Reference) {
            return truth(valueOf(term).number.has_value());
        }
        const Point* point = m_results.point(pointOf(term));
        return truth(point != nullptr && point->timeNs);
    }

    static Figure change(std::string_view name, Figure figure) {
        require(name == "not" ? figure.unit == Unit::Truth : isNumeric(figure),
                name == "not" ? "'not' takes a condition" : "this takes a number");
        const double value = figure.number.value_or(0);
        if (name == "percent") {
            require(!hasDimension(figure.unit), "percent takes a ratio");
            figure.unit = Unit::Share;
            return figure;
        }
        const std::map<std::string_view, double> changed{
            {"not", 1 - value}, {"neg", -value}, {"ceil", std::ceil(value)}, {"round", std::round(value)}};
        return combined(figure.unit, changed.at(name), figure, figure);
    }

    static Figure join(const std::string& name, const Figure& a, const Figure& b) {
        const double x = a.number.value_or(0);
        const double y = b.number.value_or(0);
        if (name == "and" || name == "or") {
            require(a.unit == Unit::Truth && b.unit == Unit::Truth, "'and' and 'or' join conditions");
            // One side can settle it, so that `has(p) and faster(p, q)` is known without p.
            const double settling = name == "or" ? 1 : 0;
            return a.number == settling || b.number == settling ? truth(name == "or") : combined(Unit::Truth, x, a, b);
        }
        if (const auto comparison = kComparisons.find(name); comparison != kComparisons.end()) {
            require((isNumeric(a) && isNumeric(b)) || a.unit == b.unit, "these two cannot be compared");
            const std::partial_ordering order = a.unit == Unit::Text ? a.text <=> b.text : x <=> y;
            return combined(Unit::Truth, comparison->second(order) ? 1 : 0, a, b);
        }
        require(isNumeric(a) && isNumeric(b), "arithmetic takes numbers");
        return combined(unitOf(name, a.unit, b.unit), kArithmetic.at(name)(x, y), a, b);
    }

    const LessonPoint& pointOf(const Expression& term) const {
        require(term.kind == Kind::Reference, "expected the name of a point");
        if (const LessonPoint* point = m_results.lesson().point(term.name)) {
            return *point;
        }
        std::vector<std::string_view> names;
        for (const LessonPoint& point : m_results.lesson().points) {
            names.push_back(point.name);
        }
        throw InputError(
            fmt::format("the header names no point {}{}", quoteForMessage(term.name), didYouMean(term.name, names)));
    }

    std::string wordOf(const FigureKind& kind, const LessonPoint& point, const Expression& term) const {
        require(term.kind == Kind::Reference || term.kind == Kind::Word, "expected a name after the point");
        if (kind.name == "param") {
            const JsonValue* value = findKey(m_results.lesson().run(point.run)->workload.params, term.name);
            require(value != nullptr && (value->as<std::int64_t>() != nullptr || value->as<double>() != nullptr),
                    "the workload has no numeric parameter " + quoteForMessage(term.name));
        }
        require(kind.name != "part" || std::ranges::count(kOverheadKinds, term.name) > 0,
                fmt::format("the parts of overhead are {}", fmt::join(kOverheadKinds, ", ")));
        return term.name;
    }

    Figure read(const FigureKind& kind, const std::vector<Expression>& operands) const {
        const std::map<Operands, std::string_view> forms{
            {Operands::Point, "POINT"}, {Operands::TwoPoints, "POINT, POINT"}, {Operands::PointAndWord, "POINT, NAME"}};
        require(operands.size() == (kind.operands == Operands::Point ? 1 : 2),
                fmt::format("write {}({})", kind.name, forms.at(kind.operands)));
        require(kind.isExact || !m_isExact,
                fmt::format("a claim rests on counts, and {} depends on the machine", kind.name));
        const LessonPoint& first = pointOf(operands[0]);
        const LessonPoint& second = kind.operands == Operands::TwoPoints ? pointOf(operands[1]) : first;
        const std::string word = kind.operands == Operands::PointAndWord ? wordOf(kind, first, operands[1]) : "";
        const Point* point = m_results.point(first);
        const Point* other = m_results.point(second);
        if (point == nullptr || !point->timeNs) {
            return {.unit = kind.unit, .whyUnknown = m_results.whyMissing(first)};
        }
        if (other == nullptr || !other->timeNs) {
            return {.unit = kind.unit, .whyUnknown = m_results.whyMissing(second)};
        }
        Figure figure =
            kind.read({m_results, *m_results.session(first.run), *point, *m_results.session(second.run), *other, word});
        figure.unit = kind.unit;
        if (!figure.number) {
            figure.whyUnknown = fmt::format("This run gives no {} for the point '{}'.", kind.name, first.name);
        }
        return figure;
    }

    const LessonResults& m_results;
    bool m_isExact;
};

} // namespace

Figure evaluate(const LessonText& formula, FormulaUse use, const LessonResults& results) {
    try {
        Figure figure = Evaluator(results, use == FormulaUse::Exact).valueOf(parseExpression(formula.text));
        require(use == FormulaUse::Shown || figure.unit == Unit::Truth, "expected a condition, such as faster(a, b)");
        return figure;
    } catch (const InputError& error) {
        failAtLine(formula.line, fmt::format("in {}: {}", quoteForMessage(formula.text), error.what()));
    }
}

} // namespace opscope::lessons
