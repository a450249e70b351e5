#pragma once

#include "engine/analysis/csv_table.h"
#include "engine/passes/code_listing.h"

#include <span>

namespace opscope {

enum class TokenKind : std::uint8_t { Keyword, Type, Number, Comment, Directive, Quoted };

/// A stretch of a line that has a colour of its own.
struct CodeToken {
    std::size_t start = 0;
    std::size_t length = 0;
    TokenKind kind = TokenKind::Keyword;
};

/// In order. Only a script's docstring carries a token over from one line to the next.
std::vector<CodeToken> tokensOf(std::string_view line, CodeLanguage language);
/// The same for a line of a listing, counted from 0, which may lie in that docstring.
std::vector<CodeToken> tokensOf(std::string_view text, const CodeListing& listing, std::int64_t line);

std::vector<std::string_view> linesOf(const CodeListing& listing);
std::span<const LineOwner> ownersOf(const CodeListing& listing, std::int64_t line);
/// The one that the line is best known by: the innermost node, and of those the op that comes last. Null if none.
const LineOwner* mainOwnerOf(const CodeListing& listing, std::int64_t line);

/// Whether it is a plan that its pass left as it was.
bool isUnchanged(std::span<const CodeListing> listings, std::size_t index);
/// The last plan that a pass changed, which is the one that ran.
std::size_t finalPlanOf(std::span<const CodeListing> listings);

/// One row for each line of each listing.
CsvTable codeTable(std::span<const CodeListing> listings);

} // namespace opscope
