#include "engine/errors.h"
#include "engine/lessons/lesson_page.h"
#include "engine/lessons/lesson_reader.h"
#include "engine/lessons/text_template.h"
#include "engine/lessons/words.h"
#include "engine/platform/files.h"
#include "tests/lessons/sample_lesson.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

namespace opscope {
namespace {

using namespace lessons;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Lesson parse(const std::string& text) {
    return parseLesson(text, [](const std::string&) -> Workload { throw InputError("no such file"); });
}

std::string errorOf(const std::string& text) {
    try {
        parse(text);
        return "";
    } catch (const InputError& error) {
        return error.what();
    }
}

/// Each formula is a constant, or `time(loop)`, which is unknown.
std::string filled(const std::string& text) {
    const Lesson lesson = parse(kSampleLesson);
    std::vector<std::string> gaps;
    return TextTemplate({text, 1}).fill(
        [&](const LessonText& formula, FormulaUse use) { return evaluate(formula, use, LessonResults(lesson)); }, gaps);
}

TEST(LessonFormat, ReadsRunsPointsAndSections) {
    const Lesson lesson = parse(kSampleLesson);
    EXPECT_EQ(lesson.title, "Squares");
    EXPECT_EQ(lesson.question, "Which runs fewer kernels?");
    EXPECT_EQ(lesson.workload.sweep.at(0).values.size(), 2);
    EXPECT_TRUE(lesson.run("more")->isTry);
    EXPECT_TRUE(lesson.run("more")->workload.sweep.empty());
    EXPECT_THAT(lesson.run("more")->strategies, ElementsAre("graph", "vectorized"));
    EXPECT_EQ(lesson.point("longer")->run, "more");
    EXPECT_EQ(lesson.choices.at(0).text, "The loop");
    EXPECT_EQ(lesson.claims.at(0).condition.line, 37);
}

TEST(LessonFormat, TheViewToShowStartsNoRun) {
    EXPECT_EQ(errorOf("---\nshow: scaling:main\nrun: main" + kSampleLesson.substr(3)), "");
}

TEST(LessonFormat, ReadsWhatWindowsSaves) {
    std::string crlf;
    std::string utf16 = "\xFF\xFE";
    for (const char letter : kSampleLesson) {
        crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
        utf16 += {letter, '\0'};
    }
    for (const std::string& bytes : {crlf, "\xEF\xBB\xBF" + crlf, utf16}) {
        EXPECT_TRUE(looksLikeLesson(bytes));
        EXPECT_EQ(parse(bytes).explanation.text, parse(kSampleLesson).explanation.text);
    }
}

TEST(LessonFormat, AFaultIsToldWithItsLine) {
    struct Fault {
        std::string old;
        std::string replacement;
        int line;
        std::string words;
    };
    const std::vector<Fault> faults{
        {"---\nworkload", "workload", 1, "starts with a header"},
        {"square", "sqare", 2, "did you mean 'square'"},
        {"square", "mine.json", 2, "no such file"},
        {"n = 4, 16", "m = 4", 3, "no parameter 'm'"},
        {"strategies", "strategys", 4, "did you mean 'strategies'"},
        {"rounds: 1", "rounds: 0", 5, "whole number"},
        {"rounds: 1", "function: mine.py", 5, "no key 'function'"},
        {"rounds: 1", "frameworks: python/mine", 5, "python"},
        {"rounds: 1", "recorded: /etc/passwd", 5, "tensorflow-square"},
        {"rounds: 1", "edit: z.chunk = 2", 5, "z"},
        {"rounds: 1", "show: https://example.org", 5, "takes a view"},
        {"loop: graph", "loop: fused", 6, "does not measure 'fused'"},
        {"vectorized, n = 16", "vectorized, n = 5", 7, "does not measure n = 5"},
        {"rounds: 1\npoint loop: graph", "threads: 1\npoint loop: graph, threads=7", 6, "does not measure 'threads=7'"},
        {"point whole", "point loop", 7, "already"},
        {"like: main", "like: other", 9, "no earlier run"},
        {"# Squares", "# Squ\xE4res", 13, "UTF-8"},
        {"# Squares", "# \x1B[2J", 13, "control character"},
        {"node:y", "node:z", 17, "no node 'z'"},
        {"node:y", "file:///etc/passwd", 17, "a link starts with"},
        {"Look at [", "![", 17, "images"},
        {"Look at", "{time(loop)}", 17, "only Explanation"},
        {"## Prediction", "## Guess", 22, "sections are"},
        {" {kernels(loop) < kernels(whole)}", "", 24, "each choice but the last"},
        {"ran {kernels(loop)}", "ran {kernel(loop)}", 29, "did you mean 'kernels'"},
        {"ran {kernels(loop)}", "ran {kernels(lop)}", 29, "did you mean 'loop'"},
        {"ran {kernels(loop)}", "ran {time(loop) + peak(loop)}", 29, "units"},
        {"kernels(whole) == 1}", "kernels(whole)}", 29, "expected a condition"},
        {"one{end}", "one", 29, "needs an {end}"},
        {"one{end}", "one{else}{else}{end}", 29, "only {end}"},
        {"try:more", "try:main", 33, "no try"},
        {"== param(loop, n)", "< time(loop)", 37, "rests on counts"},
        {"param(loop, n)", "param(loop, m)", 37, "no numeric parameter"},
    };
    for (const Fault& fault : faults) {
        EXPECT_THAT(errorOf(sampleWith(fault.old, fault.replacement)),
                    AllOf(StartsWith("line " + std::to_string(fault.line) + ": "), HasSubstr(fault.words)));
    }
}

TEST(LessonFormat, AFolderListsItsLessonsByNumberAndTellsOfFaultyOnes) {
    const TemporaryFolder folder;
    writeFileAtomically(folder.path() / "10-last.md", kSampleLesson);
    writeFileAtomically(folder.path() / "2-first.md", kSampleLesson);
    writeFileAtomically(folder.path() / "README.md", "# Our course");
    writeFileAtomically(folder.path() / "outside.md", sampleWith("square", "../other.json"));
    writeFileAtomically(folder.path() / "wrong.md", sampleWith("rounds: 1", "edit: y/square.text = w"));
    const LessonFolder found = loadLessonFolder(folder.path());
    ASSERT_EQ(found.lessons.size(), 2);
    EXPECT_EQ(found.lessons[0].key, "first");
    EXPECT_THAT(found.errors, ElementsAre(HasSubstr("outside.md: line 2: a workload has to lie in"),
                                          HasSubstr("wrong.md: line 2: in the workload of 'main'")));
    EXPECT_THROW(loadLessonFolder(folder.path() / "none"), InputError);
}

TEST(LessonText, FillsInFiguresAndBranches) {
    EXPECT_EQ(filled("{4096} {10 / 3} {percent(1 / 8)} {ceil(2.1)} {\"a*b\"}"), "4,096 3.3 12% 3 a\\*b");
    EXPECT_EQ(filled("a\n{if 1 > 2}\nb\n{elif true}\n{if false}c{else}d{end}\n{else}\ne\n{end}\nf"), "a\nd\nf");
    EXPECT_EQ(filled("`{1}` \\{1}\n```\n{1}\n\n\n```"), "`{1}` \\{1}\n```\n{1}\n\n\n```");
}

TEST(LessonText, LeavesOutOnlyWhatNeedsAnUnknownFigure) {
    EXPECT_EQ(filled("a\n\nb\n{time(loop)}\n\nc"), "a\n\nc");
    EXPECT_EQ(filled("- a\n- b\n  {1 / 0}\n- c"), "- a\n- c");
    EXPECT_EQ(filled("| a | {time(loop)} |"), "| a | – |");
    EXPECT_EQ(filled("a\n\n{if faster(loop, whole)}\nb\n{else}\nc\n{end}\n\nd"), "a\n\nd");
    EXPECT_EQ(filled("{if has(loop) and faster(loop, whole)}a{else}b{end}"), "b");
}

TEST(LessonText, EveryBranchOfEveryBuiltInLessonRenders) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases on every run
    for (const Lesson& lesson : builtInLessons()) {
        for (const LessonText& source : {lesson.explanation, lesson.tryThis}) {
            const TextTemplate text(source);
            std::set<std::tuple<int, std::string, bool>> unseen;
            for (const auto& [formula, use] : text.formulas()) {
                unseen.insert({{formula.line, formula.text, true}, {formula.line, formula.text, false}});
            }
            const auto anyFigure = [&](const LessonText& formula, FormulaUse use) {
                Figure figure = evaluate(formula, use, LessonResults(lesson));
                const bool holds = random() % 2 == 0;
                figure.number = random() % 16 == 0 ? std::nullopt : std::optional<double>(holds);
                figure.text = "words";
                if (figure.number) {
                    unseen.erase({formula.line, formula.text, holds});
                }
                return figure;
            };
            for (int trial = 0; trial < 200; ++trial) {
                std::vector<std::string> gaps;
                const std::string plain = plainText(text.fill(anyFigure, gaps));
                ASSERT_EQ(plain.find_first_of("{}\x01"), std::string::npos) << plain;
                ASSERT_THAT(plain, AllOf(Not(HasSubstr("](")), Not(HasSubstr("\n\n\n")), Not(HasSubstr(" .\n"))));
            }
            EXPECT_THAT(unseen, testing::IsEmpty()) << lesson.key;
        }
    }
}

TEST(LessonProperties, AMangledLessonIsReadAndFilledOrRefusedWithALine) {
    const std::vector<std::string> signs{"{", "}", "\n", "`",    "```\n", "](", "\\", "{end}", "{if true}",
                                         ",", "=", ":",  "\n- ", "---\n", "|",  "(",  "## ",   "\xC3"};
    std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed): the same cases on every run
    int read = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        std::string text = kSampleLesson;
        for (auto edits = 1 + (random() % 3); edits > 0; --edits) {
            text.replace(random() % text.size(), random() % 6, random() % 3 == 0 ? "" : signs[random() % signs.size()]);
        }
        if (const std::string error = errorOf(text); error.empty()) {
            const Lesson lesson = parse(text);
            ASSERT_EQ(fillLesson(LessonResults(lesson)).explanation.find('\x01'), std::string::npos) << text;
            ++read;
        } else {
            ASSERT_THAT(error, testing::ContainsRegex("^line [1-9]")) << text;
        }
    }
    EXPECT_GT(read, 100);
}

TEST(LessonProperties, EscapedTextReadsAsItWas) {
    const std::string letters = "a_*`[]()\\<>!#|&~ 1.";
    std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): the same cases on every run
    for (int trial = 0; trial < 1000; ++trial) {
        std::string text(random() % 12, ' ');
        std::ranges::generate(text, [&] { return letters[random() % letters.size()]; });
        ASSERT_EQ(plainText(escapedForMarkdown(text)), text);
    }
}

TEST(LessonDocs, TheManualsExampleIsALessonAndItListsEveryFigure) {
    const std::string manual = readFile("docs/lessons.md");
    const std::size_t start = manual.find("---\n", manual.find("```markdown"));
    EXPECT_EQ(errorOf(manual.substr(start, manual.find("```", start) - start)), "");
    for (const FigureKind& kind : figureKinds()) {
        EXPECT_THAT(manual, HasSubstr("`" + std::string(kind.name) + "("));
    }
    for (const Lesson& lesson : builtInLessons()) {
        EXPECT_THAT(manual, HasSubstr("`" + lesson.key + "`"));
    }
}

} // namespace
} // namespace opscope
