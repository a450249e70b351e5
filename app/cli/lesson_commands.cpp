#include "app/cli/lesson_commands.h"

#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/lesson_runs.h"
#include "app/cli/lesson_text.h"
#include "app/cli/output.h"
#include "app/cli/table.h"
#include "engine/errors.h"
#include "engine/lessons/lesson_page.h"
#include "engine/lessons/words.h"
#include "engine/store/session_reader.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::cli {
namespace {

using lessons::plainText;

int listLessons(const Arguments& arguments) {
    if (arguments.subjects.size() > 1) {
        throw InputError("lessons takes one folder");
    }
    const LessonFolder folder =
        arguments.subjects.empty() ? LessonFolder{builtInLessons()} : loadLessonFolder(arguments.subjects.front());
    JsonList list;
    Table table({{"lesson"}, {"title"}});
    for (const Lesson& lesson : folder.lessons) {
        list.emplace_back(JsonObject{{"key", lesson.key},
                                     {"title", lesson.title},
                                     {"question", lesson.question},
                                     {"file", lesson.file.empty() ? JsonValue() : JsonValue(lesson.file.string())}});
        table.addRow({onOneLine(lesson.file.empty() ? lesson.key : lesson.file.filename().string()), lesson.title});
    }
    if (arguments.printsJson) {
        printJsonLine(JsonObject{{"lessons", list}, {"errors", JsonList(folder.errors.begin(), folder.errors.end())}});
    } else {
        printText(list.empty() ? "The folder has no lesson that can be read.\n" : table.text());
    }
    std::ranges::for_each(folder.errors, printMessage);
    return folder.errors.empty() ? kExitDone : kExitBadInput;
}

Lesson lessonNamed(const std::string& name) {
    const std::vector<Lesson> builtIn = builtInLessons();
    std::vector<std::string_view> keys;
    for (const Lesson& lesson : builtIn) {
        keys.push_back(lesson.key);
        if (lesson.key == name || std::to_string(keys.size()) == name) {
            return lesson;
        }
    }
    if (std::error_code ignored;
        name.find_first_of("./") == std::string::npos && !std::filesystem::exists(name, ignored)) {
        throw InputError(fmt::format("there is no lesson {}{}\n`opscope-cli lessons` lists them.",
                                     quoteForMessage(name), didYouMean(name, keys)));
    }
    return loadLesson(name);
}

JsonObject pageAsJson(const Lesson& lesson, const LessonPage& page, const LessonSessions& sessions) {
    JsonList choices;
    for (const LessonStatement& choice : lesson.choices) {
        choices.emplace_back(plainText(choice.text));
    }
    JsonList claims;
    for (const CheckedClaim& claim : page.claims) {
        claims.emplace_back(
            JsonObject{{"text", plainText(claim.text)}, {"status", std::string(claimStatusName(claim.status))}});
    }
    JsonObject ids;
    for (const auto& [run, id] : sessions) {
        ids.emplace_back(run, static_cast<std::int64_t>(id));
    }
    return {{"key", lesson.key},
            {"title", lesson.title},
            {"question", lesson.question},
            {"choices", choices},
            {"answer", page.answer ? JsonValue(static_cast<std::int64_t>(*page.answer)) : JsonValue()},
            {"notes", JsonList(page.notes.begin(), page.notes.end())},
            {"explanation", page.explanation},
            {"try_this", page.tryThis},
            {"claims", claims},
            {"sessions", ids}};
}

int runLesson(const Arguments& arguments) {
    if (arguments.printsEvents && arguments.printsJson) {
        throw InputError("--events prints no results, so it does not go with --json");
    }
    if (arguments.lessonRun && !arguments.printsEvents) {
        throw InputError("--run goes with --events, since the text needs all the runs");
    }
    const Lesson lesson = lessonNamed(arguments.file);
    if (!arguments.printsEvents && !arguments.printsJson) {
        printText(asLines(questionAsText(lesson)));
    }
    const LessonSessions sessions = measureLesson(arguments, lesson);
    if (arguments.lessonRun) {
        return kExitDone;
    }
    const SessionReader reader(databaseFrom(arguments));
    const LessonPage page = fillLesson(LessonResults(lesson, reader, sessions));
    if (arguments.printsJson) {
        printJsonLine(pageAsJson(lesson, page, sessions));
    } else if (!arguments.printsEvents) {
        printText(asLines(pageAsText(lesson, page)));
    }
    for (const CheckedClaim& claim : page.claims) {
        if (claim.status == ClaimStatus::Fails) {
            printMessage("this claim does not hold: " + plainText(claim.text));
        }
    }
    return page.hasFalseClaim() ? kExitFailed : kExitDone;
}

} // namespace

void declareLessonCommands(const CommandBuilder& program) {
    program.command("lessons", "List the built-in lessons, or check and list those of a folder", listLessons)
        .operands("FOLDER", 0, &Arguments::subjects, "A folder of lessons")
        .json();
    program.command("lesson", "Run a lesson, and print its text with this machine's numbers", runLesson)
        .operand("LESSON", &Arguments::file, "A built-in lesson's key or number, or a lesson's file")
        .flag("--try", &Arguments::takesTries, "Also run what the lesson suggests trying")
        .flag("--frameworks", &Arguments::addsFrameworks, "Also measure the lesson's Python frameworks, which is slow")
        .python()
        .values("--device", "NAME", &Arguments::devices, "The accelerator (default: the first GPU, or else any)")
        .value("--rounds", "N", &Arguments::rounds, "Rounds for each point (default: the lesson's)")
        .value("--run", "NAME", &Arguments::lessonRun, "With --events: measure only this run of the lesson")
        .database()
        .json()
        .events();
}

} // namespace opscope::cli
