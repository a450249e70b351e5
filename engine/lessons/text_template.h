#pragma once

#include "engine/lessons/formula.h"

#include <functional>

namespace opscope::lessons {

/// Markdown with `{formula}` and `{if}`, `{elif}`, `{else}`, `{end}` in it.
class TextTemplate {
public:
    using Evaluate = std::function<Figure(const LessonText& formula, FormulaUse use)>;

    /// Throws InputError with the line.
    explicit TextTemplate(const LessonText& source);

    /// Those of all branches.
    std::vector<std::pair<LessonText, FormulaUse>> formulas() const;
    const std::vector<LessonText>& links() const { return m_links; }

    /// Leaves out each paragraph or list item that needs an unknown figure, and adds the reason to `gaps`. In a table
    /// such a figure is a dash.
    std::string fill(const Evaluate& evaluate, std::vector<std::string>& gaps) const;

private:
    struct Piece {
        enum class Kind : std::uint8_t { Text, Figure, If, Elif, Else, End };
        Kind kind{};
        LessonText source;
    };

    void readLine(std::string_view text, int line);
    void addText(std::string_view text);
    void addTag(std::string_view tag, int line);
    void checkNesting() const;

    std::vector<Piece> m_pieces;
    std::vector<LessonText> m_links;
};

} // namespace opscope::lessons
