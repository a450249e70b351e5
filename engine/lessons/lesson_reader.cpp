#include "engine/lessons/lesson_reader.h"

#include "engine/lessons/lesson_page.h"
#include "engine/lessons/words.h"
#include "engine/workload/source_text.h"
#include "engine/workload/text_pieces.h"
#include "engine/workload/utf8.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace opscope {
namespace {

using namespace lessons;
using Lines = std::vector<LessonText>;

constexpr std::string_view kHeaderMark = "---";

/// Refuses control characters, which could steer a terminal.
Lines numberedLines(std::string_view text) {
    Lines lines;
    for (std::string_view line : linesOf(text)) {
        const int number = static_cast<int>(lines.size()) + 1;
        line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
        for (std::string_view rest = line; !rest.empty(); rest.remove_prefix(characterLength(rest))) {
            if (characterLength(rest) == 0) {
                failAtLine(number, "this is not UTF-8; save the lesson as UTF-8");
            }
            if (startsWithControl(rest) && rest[0] != '\t') {
                failAtLine(number, "a lesson cannot hold the control character " +
                                       quoteForMessage(rest.substr(0, characterLength(rest))));
            }
        }
        lines.push_back({std::string(line), number});
    }
    return lines;
}

bool isBlank(const LessonText& line) {
    return line.text.empty();
}

/// The first line is the section's heading.
LessonText bodyOf(const Lines& section) {
    LessonText body;
    for (const LessonText& line : section | std::views::drop(1) | std::views::drop_while(isBlank)) {
        body.line = body.text.empty() ? line.line : body.line;
        body.text += line.text + "\n";
    }
    body.text.erase(body.text.find_last_not_of('\n') + 1);
    return body;
}

std::vector<LessonStatement> statementsOf(const Lines& section) {
    std::vector<LessonStatement> statements;
    for (const LessonText& line : section | std::views::drop(1)) {
        if (startsItem(line.text)) {
            statements.push_back({line.text.substr(line.text.find(' ') + 1), {.line = line.line}});
        } else if (!isBlank(line) && statements.empty()) {
            failAtLine(line.line, "this section is a list, whose items start with '- '");
        } else if (!isBlank(line)) {
            statements.back().text.append(" ").append(trimmed(line.text));
        }
    }
    for (LessonStatement& statement : statements) {
        std::string& text = statement.text;
        if (const std::size_t brace = text.rfind('{'); brace != std::string::npos && text.ends_with('}')) {
            statement.condition.text = trimmed(std::string_view(text).substr(brace + 1, text.size() - brace - 2));
            text.erase(brace);
        }
        text = std::string(trimmed(text));
        if (text.empty()) {
            failAtLine(statement.condition.line, "this item has no text");
        }
    }
    return statements;
}

std::map<std::string, Lines> sectionsOf(std::span<const LessonText> lines, std::string& title) {
    const std::vector<std::string_view> names{"Question", "Prediction", "Explanation", "Try this", "Claims"};
    std::map<std::string, Lines> sections;
    Lines* section = nullptr;
    bool isCode = false;
    for (const LessonText& line : lines) {
        isCode = isCode != isFence(line.text);
        if (!isCode && line.text.starts_with("## ")) {
            const std::string_view written = trimmed(std::string_view(line.text).substr(3));
            const auto name = std::ranges::find_if(names, [&](std::string_view each) {
                return std::ranges::equal(each, written, {}, lowerCase, lowerCase);
            });
            if (name == names.end()) {
                failAtLine(line.line, fmt::format("the sections are Question, Prediction, Explanation, Try this and "
                                                  "Claims, not {}; start a heading of your own with ###",
                                                  quoteForMessage(written)));
            }
            section = &sections[std::string(*name)];
            if (!section->empty()) {
                failAtLine(line.line, fmt::format("there is a section {} already", *name));
            }
        }
        if (section != nullptr) {
            section->push_back(line);
        } else if (title.empty() && line.text.starts_with("# ")) {
            title = plainText(trimmed(std::string_view(line.text).substr(2)));
        } else if (!isBlank(line)) {
            failAtLine(line.line, "after the header come '# TITLE' and then '## Question'");
        }
    }
    return sections;
}

std::string lastParagraph(std::string_view markdown) {
    const std::size_t gap = markdown.rfind("\n\n");
    std::string text = plainText(trimmed(markdown.substr(gap == std::string_view::npos ? 0 : gap)));
    std::ranges::replace(text, '\n', ' ');
    return text;
}

} // namespace

bool looksLikeLesson(std::string_view bytes) {
    return trimmed(decodeText(bytes)).starts_with(kHeaderMark);
}

Lesson parseLesson(std::string_view bytes, const WorkloadSource& workloads) {
    const Lines lines = numberedLines(decodeText(bytes));
    const auto opening = std::ranges::find_if_not(lines, isBlank);
    if (opening == lines.end() || opening->text != kHeaderMark) {
        failAtLine(1, "a lesson starts with a header between two lines of ---");
    }
    const auto closing = std::ranges::find(opening + 1, lines.end(), kHeaderMark, &LessonText::text);
    if (closing == lines.end()) {
        failAtLine(opening->line, "the header that starts here needs a line of --- at its end");
    }
    if (closing == opening + 1) {
        failAtLine(opening->line, "the header needs a line such as 'workload: square'");
    }
    Lesson lesson;
    readLessonHeader({opening + 1, closing}, workloads, lesson);
    lesson.workload = lesson.runs.front().workload;

    std::map<std::string, Lines> sections = sectionsOf({closing + 1, lines.end()}, lesson.title);
    if (lesson.title.empty()) {
        failAtLine(closing->line + 1, "the lesson needs a title here, as '# TITLE'");
    }
    for (const char* name : {"Question", "Prediction", "Explanation"}) {
        if (bodyOf(sections[name]).text.empty()) {
            failAtLine(sections[name].empty() ? lines.back().line : sections[name].front().line,
                       fmt::format("the lesson needs a section '## {}' with some text", name));
        }
    }
    lesson.introduction = bodyOf(sections["Question"]);
    lesson.question = lastParagraph(lesson.introduction.text);
    lesson.choices = statementsOf(sections["Prediction"]);
    lesson.explanation = bodyOf(sections["Explanation"]);
    lesson.tryThis = bodyOf(sections["Try this"]);
    lesson.claims = statementsOf(sections["Claims"]);
    checkLessonText(lesson);
    return lesson;
}

} // namespace opscope
