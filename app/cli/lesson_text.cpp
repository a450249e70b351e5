#include "app/cli/lesson_text.h"

#include "app/cli/output.h"
#include "app/cli/table.h"
#include "engine/lessons/words.h"
#include "engine/workload/text_pieces.h"

#include <fmt/core.h>

#include <utility>

namespace opscope::cli {
namespace {

using lessons::plainText;

std::string tableAsText(const std::vector<std::string_view>& rows) {
    const auto cellsOf = [](std::string_view row) {
        std::vector<std::string> cells;
        for (std::size_t start = 1, at = 1; at < row.size(); at += row[at] == '\\' ? 2 : 1) {
            if (row[at] == '|') {
                cells.push_back(plainText(trimmed(row.substr(start, at - start))));
                start = at + 1;
            }
        }
        return cells;
    };
    std::vector<Table::Column> columns;
    for (const std::string& heading : cellsOf(rows.front())) {
        columns.push_back({heading});
    }
    Table table(columns);
    for (std::size_t row = 2; row < rows.size(); ++row) {
        std::vector<std::string> cells = cellsOf(rows[row]);
        cells.resize(columns.size());
        table.addRow(cells);
    }
    return table.text();
}

/// With each paragraph on one line, since the figures have upset the author's line breaks.
std::string asText(std::string_view markdown) {
    std::string text;
    std::string paragraph;
    std::vector<std::string_view> rows;
    const auto finishBlock = [&] {
        text += paragraph.empty() ? "" : plainText(std::exchange(paragraph, {})) + "\n";
        text += rows.empty() ? "" : tableAsText(std::exchange(rows, {}));
    };
    bool isCode = false;
    for (const std::string_view line : lessons::linesOf(markdown)) {
        if (line.empty() || lessons::isFence(line) || lessons::startsItem(line)) {
            finishBlock();
        }
        if (lessons::isFence(line)) {
            isCode = !isCode;
        } else if (isCode || line.empty()) {
            text += line.empty() ? "\n" : fmt::format("    {}\n", line);
        } else if (line.starts_with('|')) {
            rows.push_back(line);
        } else {
            paragraph.append(paragraph.empty() ? "" : " ").append(trimmed(line));
        }
    }
    finishBlock();
    return text;
}

} // namespace

std::string questionAsText(const Lesson& lesson) {
    std::string text = fmt::format("# {}\n\n{}\n", lesson.title, asText(lesson.introduction.text));
    for (int number = 1; const LessonStatement& choice : lesson.choices) {
        text += fmt::format("{}. {}\n", number++, plainText(choice.text));
    }
    return text;
}

std::string pageAsText(const Lesson& lesson, const LessonPage& page) {
    std::string text = "\n";
    text +=
        page.answer ? "Answer: " + plainText(lesson.choices[*page.answer].text) : "This run cannot tell the answer.";
    text += "\n\n";
    for (const std::string& note : page.notes) {
        text += "Note: " + onOneLine(note) + "\n\n";
    }
    text += asText(page.explanation) + (page.tryThis.empty() ? "" : "\n## Try this\n\n" + asText(page.tryThis));
    text += page.claims.empty() ? "" : "\n## Claims\n\n";
    for (const CheckedClaim& claim : page.claims) {
        text += fmt::format("{:<9}  {}\n", claimStatusName(claim.status), plainText(claim.text));
    }
    return text;
}

} // namespace opscope::cli
