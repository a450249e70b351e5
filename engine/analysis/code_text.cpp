#include "engine/analysis/code_text.h"

#include "engine/workload/source_text.h"
#include "kernels/tensor/dtype.h"

#include <algorithm>
#include <optional>
#include <set>

namespace opscope {
namespace {

std::optional<TokenKind> kindInPlan(std::string_view word, char next) {
    if (findDType(word)) {
        return TokenKind::Type;
    }
    if (word == "true" || word == "false") {
        return TokenKind::Number;
    }
    const bool isKeyword = next == '(' || word == "return" || word == "input" || word == "on";
    return isKeyword ? std::optional(TokenKind::Keyword) : std::nullopt;
}

std::optional<TokenKind> kindInSource(std::string_view word) {
    static const std::set<std::string_view> kKeywords{"break",  "const",  "continue", "else",    "extern", "for",
                                                      "if",     "inline", "restrict", "return",  "sizeof", "static",
                                                      "struct", "while",  "typedef",  "volatile"};
    static const std::set<std::string_view> kTypes{"char", "double", "f32", "f64", "float", "i32",      "i64",
                                                   "int",  "long",   "u32", "u64", "u8",    "unsigned", "void"};
    if (kKeywords.contains(word) || word.starts_with("__")) {
        return TokenKind::Keyword;
    }
    if (kTypes.contains(word)) {
        return TokenKind::Type;
    }
    const bool isMacro = word.size() > 1 && std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
    return isMacro ? std::optional(TokenKind::Directive) : std::nullopt;
}

/// Also for "1e-05" and "0x1.8p+1f".
std::size_t endOfNumber(std::string_view line, std::size_t at) {
    const auto isExponentSign = [&] {
        return (line[at] == '+' || line[at] == '-') && (line[at - 1] == 'e' || line[at - 1] == 'p');
    };
    while (at < line.size() && (isNamePart(line[at]) || line[at] == '.' || isExponentSign())) {
        ++at;
    }
    return at;
}

/// In a plan, "data.map" and "y.arg'2" are one word each.
std::size_t endOfWord(std::string_view line, std::size_t at, bool isPlan) {
    while (at < line.size() && (isNamePart(line[at]) || (isPlan && (line[at] == '.' || line[at] == '\'')))) {
        ++at;
    }
    return at;
}

std::size_t endOfString(std::string_view line, std::size_t at) {
    const std::string_view quote = line.substr(at, line.substr(at).starts_with(R"(""")") ? 3 : 1);
    for (at += quote.size(); at < line.size() && !line.substr(at).starts_with(quote);) {
        at += line[at] == '\\' ? 2 : 1;
    }
    return std::min(at + quote.size(), line.size());
}

std::vector<CodeToken> pythonTokensOf(std::string_view line) {
    static const std::set<std::string_view> kKeywords{
        "and",      "as",      "assert", "break", "class",  "continue", "def",    "del",   "elif", "else",
        "except",   "finally", "for",    "from",  "global", "if",       "import", "in",    "is",   "lambda",
        "nonlocal", "not",     "or",     "pass",  "raise",  "return",   "try",    "while", "with", "yield"};
    std::vector<CodeToken> tokens;
    for (std::size_t start = 0, end = 1; start < line.size(); start = end++) {
        std::optional<TokenKind> kind;
        if (line[start] == '#') {
            end = line.size();
            kind = TokenKind::Comment;
        } else if (line[start] == '"' || line[start] == '\'') {
            end = endOfString(line, start);
            kind = TokenKind::Quoted;
        } else if (line[start] == '@' && line.find_first_not_of(' ') == start) {
            end = std::min(line.find('(', start), line.size());
            kind = TokenKind::Directive;
        } else if (isDigit(line[start])) {
            end = endOfNumber(line, start);
            kind = TokenKind::Number;
        } else if (isNameStart(line[start])) {
            end = endOfWord(line, start, false);
            const std::string_view word = line.substr(start, end - start);
            if (kKeywords.contains(word)) {
                kind = TokenKind::Keyword;
            } else if (word == "True" || word == "False" || word == "None") {
                kind = TokenKind::Number;
            }
        }
        if (kind) {
            tokens.push_back({start, end - start, *kind});
        }
    }
    return tokens;
}

} // namespace

std::vector<CodeToken> tokensOf(std::string_view line, CodeLanguage language) {
    if (language == CodeLanguage::Python) {
        return pythonTokensOf(line);
    }
    const bool isPlan = language == CodeLanguage::Plan;
    std::vector<CodeToken> tokens;
    for (std::size_t start = 0, end = 1; start < line.size(); start = end++) {
        std::optional<TokenKind> kind;
        if (line.substr(start).starts_with("//")) {
            end = line.size();
            kind = TokenKind::Comment;
        } else if (line[start] == '#') {
            end = endOfWord(line, end, false);
            kind = TokenKind::Directive;
        } else if (isDigit(line[start])) {
            end = endOfNumber(line, start);
            kind = TokenKind::Number;
        } else if (isNameStart(line[start])) {
            end = endOfWord(line, start, isPlan);
            const std::string_view word = line.substr(start, end - start);
            kind = isPlan ? kindInPlan(word, end < line.size() ? line[end] : '\n') : kindInSource(word);
        }
        if (kind) {
            tokens.push_back({start, end - start, *kind});
        }
    }
    return tokens;
}

std::vector<CodeToken> tokensOf(std::string_view text, const CodeListing& listing, std::int64_t line) {
    const std::string_view whole = listing.text;
    const bool isInDocstring = listing.language == CodeLanguage::Python && whole.starts_with(R"(""")") &&
                               line <= std::ranges::count(whole.substr(0, endOfString(whole, 0)), '\n');
    return isInDocstring ? std::vector<CodeToken>{{0, text.size(), TokenKind::Quoted}}
                         : tokensOf(text, listing.language);
}

std::vector<std::string_view> linesOf(const CodeListing& listing) {
    std::vector<std::string_view> lines;
    for (std::string_view rest = listing.text; !rest.empty();) {
        lines.push_back(rest.substr(0, rest.find('\n')));
        rest.remove_prefix(std::min(lines.back().size() + 1, rest.size()));
    }
    return lines;
}

std::span<const LineOwner> ownersOf(const CodeListing& listing, std::int64_t line) {
    const auto owners = std::ranges::equal_range(listing.owners, line, {}, &LineOwner::line);
    return {owners.begin(), owners.end()};
}

const LineOwner* mainOwnerOf(const CodeListing& listing, std::int64_t line) {
    const LineOwner* main = nullptr;
    for (const LineOwner& owner : ownersOf(listing, line)) {
        if (main == nullptr || std::ranges::count(owner.node, '/') >= std::ranges::count(main->node, '/')) {
            main = &owner;
        }
    }
    return main;
}

bool isUnchanged(std::span<const CodeListing> listings, std::size_t index) {
    return index > 0 && listings[index].language == CodeLanguage::Plan &&
           listings[index].text == listings[index - 1].text;
}

std::size_t finalPlanOf(std::span<const CodeListing> listings) {
    std::size_t last = 0;
    for (std::size_t index = 0; index < listings.size(); ++index) {
        if (listings[index].language == CodeLanguage::Plan && !isUnchanged(listings, index)) {
            last = index;
        }
    }
    return last;
}

CsvTable codeTable(std::span<const CodeListing> listings) {
    CsvTable table{"listing", "language", "line", "node", "op", "text"};
    for (const CodeListing& listing : listings) {
        const std::string language(kCodeLanguageNames.at(static_cast<std::size_t>(listing.language)));
        for (std::int64_t number = 0; const std::string_view line : linesOf(listing)) {
            const LineOwner* owner = mainOwnerOf(listing, number++);
            table.addRow({listing.name, language, number, owner != nullptr ? JsonValue(owner->node) : JsonValue(),
                          owner != nullptr ? JsonValue(owner->op) : JsonValue(), std::string(line)});
        }
    }
    return table;
}

} // namespace opscope
