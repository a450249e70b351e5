#include "engine/lessons/text_template.h"

#include "engine/lessons/words.h"
#include "engine/workload/source_text.h"
#include "engine/workload/text_pieces.h"

#include <algorithm>

namespace opscope::lessons {
namespace {

/// Marks the place of an unknown figure. Neither a lesson nor an escaped figure can hold it.
constexpr char kGap = '\x01';

bool isRow(std::string_view line) {
    return line.starts_with('|');
}

std::string withoutGaps(std::string_view text) {
    std::string kept;
    std::string block;
    const auto finishBlock = [&] {
        kept += block.find(kGap) == std::string::npos ? block : "";
        block.clear();
    };
    bool isCode = false;
    for (const std::string_view line : linesOf(text)) {
        const bool isBlank = !isCode && trimmed(line).empty();
        if (isBlank || (!isCode && (startsItem(line) || isRow(line)))) {
            finishBlock();
        }
        isCode = isCode != isFence(line);
        if (isBlank) {
            kept += kept.ends_with("\n\n") ? "" : "\n";
            continue;
        }
        for (const char letter : line) {
            block += letter == kGap && isRow(line) ? "–" : std::string(1, letter);
        }
        block += '\n';
    }
    finishBlock();
    return std::string(trimmed(kept));
}

void markGap(const std::string& why, FormulaUse use, std::string& text, std::vector<std::string>& gaps) {
    // A lone tag has swallowed its line break, without which the next paragraph would go too.
    const bool endsLine = use == FormulaUse::Condition && (text.empty() || text.ends_with('\n'));
    text.append(1, kGap).append(endsLine ? "\n" : "");
    if (!why.empty() && std::ranges::count(gaps, why) == 0) {
        gaps.push_back(why);
    }
}

/// Where the code span that starts the text ends, or after its opening marks if nothing on the line closes it.
std::size_t endOfCode(std::string_view text) {
    const std::string_view marks = text.substr(0, text.find_first_not_of('`'));
    const std::size_t closing = text.find(marks, marks.size());
    return marks.size() + (closing == std::string_view::npos ? 0 : closing);
}

} // namespace

TextTemplate::TextTemplate(const LessonText& source) {
    int fenceLine = 0;
    for (int line = source.line; const std::string_view text : linesOf(source.text)) {
        if (isFence(text) || fenceLine > 0) {
            addText(std::string(text) + "\n");
            if (isFence(text)) {
                fenceLine = fenceLine > 0 ? 0 : line;
            }
        } else {
            readLine(text, line);
        }
        ++line;
    }
    if (fenceLine > 0) {
        failAtLine(fenceLine, "the code that starts here needs a line of ``` at its end");
    }
    checkNesting();
}

void TextTemplate::readLine(std::string_view text, int line) {
    const bool isLoneTag = text.starts_with('{') && text.find('}') == text.size() - 1;
    while (!text.empty()) {
        std::size_t length = 1;
        if (text.starts_with('{')) {
            length = text.find('}');
            if (length == std::string_view::npos) {
                failAtLine(line, "a { needs its } on the same line; write \\{ for a plain brace");
            }
            addTag(trimmed(text.substr(1, length - 1)), line);
            text.remove_prefix(length + 1);
            continue;
        }
        if (text.starts_with("![")) {
            failAtLine(line, "a lesson cannot show images; link to a view instead");
        } else if (text.starts_with("](")) {
            const std::string_view target = text.substr(2, text.find(')') - 2);
            m_links.push_back({std::string(target), line});
            length = target.size() + 2;
        } else if (text.starts_with('`')) {
            length = endOfCode(text);
        } else if (text.starts_with('\\')) {
            length = std::min<std::size_t>(2, text.size());
        }
        addText(text.substr(0, length));
        text.remove_prefix(length);
    }
    // A line that only steers must not break a paragraph or a table in two.
    if (!isLoneTag || m_pieces.back().kind == Piece::Kind::Figure) {
        addText("\n");
    }
}

void TextTemplate::addText(std::string_view text) {
    if (m_pieces.empty() || m_pieces.back().kind != Piece::Kind::Text) {
        m_pieces.emplace_back();
    }
    m_pieces.back().source.text += text;
}

void TextTemplate::addTag(std::string_view tag, int line) {
    using enum Piece::Kind;
    const std::string_view word(tag.begin(), std::ranges::find_if_not(tag, isNamePart));
    const std::string rest(trimmed(tag.substr(word.size())));
    if (word == "if" || word == "elif") {
        m_pieces.push_back({word == "if" ? If : Elif, {rest, line}});
    } else if (word == "else" || word == "end") {
        if (!rest.empty()) {
            failAtLine(line, "{else} and {end} stand alone; a further condition is {elif CONDITION}");
        }
        m_pieces.push_back({word == "else" ? Else : End, {"true", line}});
    } else {
        m_pieces.push_back({Figure, {std::string(tag), line}});
    }
}

void TextTemplate::checkNesting() const {
    using enum Piece::Kind;
    std::vector<const Piece*> open;
    for (const Piece& piece : m_pieces) {
        if (piece.kind == If) {
            open.push_back(&piece);
        } else if (piece.kind == Text || piece.kind == Figure) {
            continue;
        } else if (open.empty()) {
            failAtLine(piece.source.line, "there is no {if} that this belongs to");
        } else if (piece.kind == End) {
            open.pop_back();
        } else if (open.back()->kind == Else) {
            failAtLine(piece.source.line, "only {end} can follow {else}");
        } else {
            open.back() = &piece;
        }
    }
    if (!open.empty()) {
        failAtLine(open.back()->source.line, "this branch needs an {end}");
    }
}

std::vector<std::pair<LessonText, FormulaUse>> TextTemplate::formulas() const {
    using enum Piece::Kind;
    std::vector<std::pair<LessonText, FormulaUse>> all;
    for (const Piece& piece : m_pieces) {
        if (piece.kind == Figure || piece.kind == If || piece.kind == Elif) {
            all.emplace_back(piece.source, piece.kind == Figure ? FormulaUse::Shown : FormulaUse::Condition);
        }
    }
    return all;
}

std::string TextTemplate::fill(const Evaluate& evaluate, std::vector<std::string>& gaps) const {
    using Kind = Piece::Kind;
    enum class Branch : std::uint8_t { Seeking, Taken, Past };
    std::string text;
    const auto known = [&](const Piece& piece, FormulaUse use) {
        Figure figure = evaluate(piece.source, use);
        if (!figure.number) {
            markGap(figure.whyUnknown, use, text, gaps);
        }
        return figure;
    };
    const auto enter = [&](const Piece& piece) {
        const std::optional<double> holds = known(piece, FormulaUse::Condition).number;
        if (!holds) {
            return Branch::Past;
        }
        return *holds != 0 ? Branch::Taken : Branch::Seeking;
    };
    std::vector<Branch> branches{Branch::Taken};
    for (const Piece& piece : m_pieces) {
        if (piece.kind == Kind::If) {
            branches.push_back(branches.back() == Branch::Taken ? enter(piece) : Branch::Past);
        } else if (piece.kind == Kind::Elif || piece.kind == Kind::Else) {
            branches.back() = branches.back() == Branch::Seeking ? enter(piece) : Branch::Past;
        } else if (piece.kind == Kind::End) {
            branches.pop_back();
        } else if (branches.back() == Branch::Taken && piece.kind == Kind::Text) {
            text += piece.source.text;
        } else if (branches.back() == Branch::Taken) {
            const Figure figure = known(piece, FormulaUse::Shown);
            text += figure.number ? escapedForMarkdown(formatFigure(figure)) : "";
        }
    }
    return withoutGaps(text);
}

} // namespace opscope::lessons
