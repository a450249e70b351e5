#include "engine/frameworks/emit/python_text.h"

#include "engine/workload/utf8.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace opscope::emit {
namespace {

constexpr std::size_t kLineLength = 100;

template <class Element>
Expr numberOf(Element value) {
    if constexpr (std::is_same_v<Element, std::uint8_t>) {
        return {value != 0 ? "True" : "False"};
    } else {
        std::string text = fmt::to_string(value);
        if constexpr (std::is_floating_point_v<Element>) {
            if (!std::isfinite(value)) {
                return callOf({"float"}, {stringOf(text)});
            }
            text += text.find_first_of(".e") == std::string::npos ? ".0" : "";
        }
        return {text, text.starts_with('-') ? Precedence::Unary : Precedence::Atom};
    }
}

/// For each character, how many brackets are open round it; -1 inside a string.
std::vector<int> depthsIn(std::string_view line) {
    std::vector<int> depths(line.size(), -1);
    int depth = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] == '"') {
            for (++at; at < line.size() && line[at] != '"'; ++at) {
                at += line[at] == '\\' ? 1 : 0;
            }
            continue;
        }
        depth -= std::string_view(")]}").find(line[at]) != std::string_view::npos ? 1 : 0;
        depths[at] = depth;
        depth += std::string_view("([{").find(line[at]) != std::string_view::npos ? 1 : 0;
    }
    return depths;
}

/// The positions of the outermost pair of brackets that holds the most.
std::pair<std::size_t, std::size_t> widestBrackets(std::string_view line) {
    const std::vector<int> depths = depthsIn(line);
    std::pair<std::size_t, std::size_t> widest;
    std::size_t open = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (depths[at] == 0 && std::string_view("([{").find(line[at]) != std::string_view::npos) {
            open = at;
        } else if (depths[at] == 0 && std::string_view(")]}").find(line[at]) != std::string_view::npos &&
                   at - open > widest.second - widest.first) {
            widest = {open, at};
        }
    }
    return widest;
}

/// Cuts what stands between two brackets after each argument, and before the `for` of a comprehension.
Lines piecesOf(std::string_view inside) {
    const std::vector<int> depths = depthsIn(inside);
    Lines pieces;
    std::size_t start = 0;
    bool isInNames = false;
    for (std::size_t at = 0; at < inside.size(); ++at) {
        if (depths[at] != 0) {
            continue;
        }
        const std::string_view rest = inside.substr(at);
        const bool startsClause = rest.starts_with(" for ");
        if (startsClause || (rest.starts_with(' ') && at > 0 && inside[at - 1] == ',' && !isInNames)) {
            pieces.emplace_back(inside.substr(start, at - start));
            start = at + 1;
        }
        isInNames = startsClause || (at == start && rest.starts_with("lambda ")) || (isInNames && rest[0] != ':');
    }
    pieces.emplace_back(inside.substr(start));
    return pieces;
}

} // namespace

Exprs exprsOf(const Names& names) {
    Exprs exprs(names.size());
    std::ranges::transform(names, exprs.begin(), [](const std::string& name) { return Expr{name}; });
    return exprs;
}

std::string commas(const Names& items) {
    return fmt::to_string(fmt::join(items, ", "));
}

std::string commas(const Exprs& items) {
    Names texts(items.size());
    std::ranges::transform(items, texts.begin(), &Expr::argument);
    return commas(texts);
}

Expr tupleOf(const Exprs& items) {
    return items.size() > 1 ? Expr{commas(items), Precedence::Tuple}
                            : Expr{"(" + commas(items) + (items.empty() ? ")" : ",)")};
}

Expr oneOrTuple(const Exprs& items) {
    return items.size() == 1 ? items.front() : tupleOf(items);
}

Expr listOf(const Exprs& items) {
    return {"[" + commas(items) + "]"};
}

Expr callOf(const Expr& function, const Exprs& arguments) {
    return {function.atom() + "(" + commas(arguments) + ")"};
}

Expr operation(const Expr& left, std::string_view sign, Precedence precedence, const Expr& right) {
    const auto tighter = static_cast<Precedence>(static_cast<int>(precedence) + 1);
    // Comparisons would chain, and powers group from the right.
    const bool groupsFromLeft = precedence != Precedence::Comparison && precedence != Precedence::Power;
    return {fmt::format("{} {} {}", left.at(groupsFromLeft ? precedence : tighter), sign, right.at(tighter)),
            precedence};
}

std::string escaped(std::string_view text) {
    std::string inside;
    while (!text.empty()) {
        const std::size_t length = characterLength(text);
        const auto byte = static_cast<unsigned char>(text.front());
        if (length > 1) {
            const auto code = static_cast<std::uint32_t>(codePointOf(text.substr(0, length)));
            inside += code > 0xFFFF ? fmt::format("\\U{:08x}", code) : fmt::format("\\u{:04x}", code);
        } else if (byte >= 0x80) {
            // As Python spells a byte of a file's name that is no UTF-8.
            inside += fmt::format("\\udc{:02x}", byte);
        } else if (byte < ' ' || byte == 0x7F) {
            inside += fmt::format("\\x{:02x}", byte);
        } else {
            inside += byte == '"' || byte == '\\' ? "\\" : "";
            inside += text.front();
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return inside;
}

Expr stringOf(std::string_view text) {
    return {'"' + escaped(text) + '"'};
}

Expr literalOf(const TensorType& type, std::span<const std::byte> bytes) {
    if (type.rank() == 0) {
        return visitDType(type.dtype, [&](auto element) {
            std::memcpy(&element, bytes.data(), sizeof element);
            return numberOf(element);
        });
    }
    const TensorType row{type.dtype, type.shape.from(1)};
    Exprs rows;
    for (std::int64_t index = 0; index < type.shape.size(0); ++index) {
        rows.push_back(literalOf(row, bytes.subspan(static_cast<std::size_t>(index * row.bytes()))));
    }
    return listOf(rows);
}

Expr sizesOf(const Shape& shape, std::string_view unknown) {
    Exprs sizes;
    for (const Dim dim : shape) {
        sizes.push_back({dim.isKnown() ? std::to_string(dim.size) : std::string(unknown)});
    }
    return listOf(sizes);
}

Lines wrapped(const std::string& line) {
    const auto [open, close] = widestBrackets(line);
    if (line.size() <= kLineLength || close <= open + 1) {
        return {line};
    }
    const std::string margin(line.find_first_not_of(' '), ' ');
    const std::string inner = margin + "    ";
    Lines packed;
    for (const std::string& piece : piecesOf(std::string_view(line).substr(open + 1, close - open - 1))) {
        if (!packed.empty() && packed.back().size() + 1 + piece.size() <= kLineLength) {
            packed.back() += " " + piece;
        } else {
            packed.push_back(inner + piece);
        }
    }
    Lines lines{line.substr(0, open + 1)};
    for (const std::string& each : packed) {
        std::ranges::move(wrapped(each), std::back_inserter(lines));
    }
    lines.push_back(margin + line.substr(close));
    return lines;
}

} // namespace opscope::emit
