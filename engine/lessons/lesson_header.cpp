#include "engine/errors.h"
#include "engine/execute/strategy.h"
#include "engine/findings/finding.h"
#include "engine/frameworks/ways.h"
#include "engine/lessons/lesson_reader.h"
#include "engine/lessons/words.h"
#include "engine/measure/settings.h"
#include "engine/store/recorded_sessions.h"
#include "engine/workload/examples.h"
#include "engine/workload/params.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"
#include "engine/workload/text_pieces.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace opscope {
namespace {

using namespace lessons;

constexpr std::size_t kMostRuns = 16;

int countOf(std::string_view text, int most) {
    int count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || end != text.data() + text.size() || count < 1 || count > most) {
        throw InputError(fmt::format("expected a whole number from 1 to {}, not {}", most, quoteForMessage(text)));
    }
    return count;
}

std::string oneOf(const std::string& word, const std::vector<std::string_view>& words) {
    if (std::ranges::count(words, word) == 0) {
        throw InputError(fmt::format("expected one of {}, not {}", fmt::join(words, ", "), quoteForMessage(word)));
    }
    return word;
}

template <class Read>
auto listOf(std::string_view text, const Read& read) {
    std::vector<decltype(read(std::string()))> list;
    for (const std::string& piece : piecesOf(text, ',')) {
        if (auto value = read(piece); std::ranges::count(list, value) == 0) {
            list.push_back(std::move(value));
        }
    }
    return list;
}

Workload exampleNamed(const std::string& key) {
    std::vector<std::string_view> keys;
    for (const Example& example : builtInExamples()) {
        if (example.key == key) {
            return example.workload;
        }
        keys.push_back(example.key);
    }
    throw InputError(fmt::format("{} is neither a .json file nor a built-in example{}", quoteForMessage(key),
                                 didYouMean(key, keys)));
}

/// "y/z.text = row * 3".
void applyEdit(std::string_view text, Workload& workload) {
    const std::size_t equals = text.find('=');
    const std::size_t dot = text.substr(0, equals).find('.');
    if (equals == std::string_view::npos || dot == std::string_view::npos) {
        throw InputError("an edit is NODE.KEY = VALUE, such as y.chunk = 64");
    }
    NodeEdit edit{std::string(trimmed(text.substr(0, dot))),
                  std::string(trimmed(text.substr(dot + 1, equals - dot - 1)))};
    const std::string value(trimmed(text.substr(equals + 1)));
    try {
        edit.value = parseJson(value);
    } catch (const InputError&) {
        edit.value = value;
    }
    if (edit.key == "op" && edit.value.as<std::string>() == nullptr) {
        throw InputError("an op is a word, such as call");
    }
    applyEdits({.edits = {edit}}, workload);
}

class HeaderReader {
public:
    HeaderReader(const WorkloadSource& workloads, Lesson& lesson) : m_workloads(workloads), m_lesson(lesson) {}

    void read(const LessonText& line) {
        const std::string_view text = trimmed(line.text);
        if (text.empty() || text.starts_with('#')) {
            return;
        }
        const std::size_t colon = text.find(':');
        const std::string key(trimmed(text.substr(0, colon)));
        const std::string value(colon == std::string_view::npos ? "" : trimmed(text.substr(colon + 1)));
        if (value.empty()) {
            failAtLine(line.line, "a line of the header is KEY: VALUE, such as 'strategies: eager, graph'");
        }
        const bool startsRun = key == "run" || key == "try";
        if (startsRun) {
            finishRun();
        }
        try {
            if (startsRun || (m_lesson.runs.empty() && key != "show")) {
                startRun(startsRun ? value : "main", key == "try", line.line);
            }
            if (key == "show") {
                m_lesson.show = {value, line.line};
            } else if (key.starts_with("point ")) {
                m_points.emplace_back(std::string(trimmed(key.substr(key.find(' ')))), LessonText{value, line.line});
            } else if (!startsRun) {
                readSetting(key, value);
            }
        } catch (const InputError& error) {
            failAtLine(line.line, error.what());
        }
    }

    /// Points are read last, since they are checked against all the run's settings.
    void finishRun() {
        if (m_lesson.runs.empty()) {
            return;
        }
        if (!m_hasWorkload) {
            failAtLine(run().line, "this run needs a line such as 'workload: square' or 'workload: mine.json'");
        }
        try {
            expandSweep(run().workload);
        } catch (const InputError& error) {
            failAtLine(run().line, error.what());
        }
        for (const auto& [name, words] : std::exchange(m_points, {})) {
            try {
                addPoint(name, words.text);
            } catch (const InputError& error) {
                failAtLine(words.line, error.what());
            }
        }
    }

private:
    LessonRun& run() { return m_lesson.runs.back(); }

    void checkNewName(const std::string& name) const {
        if (!isValidName(name)) {
            throw InputError(quoteForMessage(name) + " cannot be a name; use letters, digits and _");
        }
        if (m_lesson.run(name) != nullptr || m_lesson.point(name) != nullptr) {
            throw InputError("there is a run or a point named " + quoteForMessage(name) + " already");
        }
    }

    void startRun(const std::string& name, bool isTry, int line) {
        checkNewName(name);
        if (isTry && m_lesson.runs.empty()) {
            throw InputError("a lesson needs a run before its first 'try'");
        }
        if (m_lesson.runs.size() == kMostRuns) {
            throw InputError(fmt::format("a lesson has at most {} runs", kMostRuns));
        }
        m_lesson.runs.push_back({.name = name, .line = line, .isTry = isTry});
        m_hasWorkload = false;
        m_hasSettings = false;
        m_hasSweep = false;
    }

    void copyRun(const std::string& name) {
        const LessonRun* model = m_lesson.run(name);
        if (model == nullptr || model == &run()) {
            throw InputError("no earlier run is named " + quoteForMessage(name));
        }
        if (m_hasSettings) {
            throw InputError("'like' has to be the first line of its run");
        }
        LessonRun copy = *model;
        copy.name = run().name;
        copy.line = run().line;
        copy.isTry = run().isTry;
        copy.recorded.clear();
        copy.frameworks.clear();
        run() = std::move(copy);
    }

    void changeWorkload(const std::string& key, const std::string& value) {
        if (!m_hasWorkload) {
            throw InputError(fmt::format("'{}' has to come after the run's 'workload' or 'like'", key));
        }
        Workload& workload = run().workload;
        if (key == "set") {
            std::ranges::for_each(piecesOf(value, ','), [&](const std::string& each) { applySetting(workload, each); });
        } else if (key == "edit") {
            applyEdit(value, workload);
        } else {
            if (!std::exchange(m_hasSweep, true)) {
                workload.sweep.clear();
            }
            workload.sweep.push_back(parseSweepAxis(workload.params, value));
        }
    }

    void readSetting(const std::string& key, const std::string& value) {
        if (key == "workload") {
            run().workload = value.ends_with(".json") ? m_workloads(value) : exampleNamed(value);
            m_hasWorkload = true;
        } else if (key == "like") {
            copyRun(value);
            m_hasWorkload = true;
        } else if (key == "set" || key == "sweep" || key == "edit") {
            changeWorkload(key, value);
        } else if (key == "strategies") {
            run().strategies =
                listOf(value, [](const std::string& name) { return std::string(strategyName(parseStrategy(name))); });
        } else if (key == "devices") {
            run().devices =
                listOf(value, [](const std::string& name) { return oneOf(name, {"cpu", kAnyAccelerator}); });
        } else if (key == "data") {
            run().dataModes = listOf(value, [](const std::string& name) { return oneOf(name, {"resident", "host"}); });
        } else if (key == "threads") {
            run().threads = listOf(value, [](const std::string& count) { return countOf(count, kMostThreads); });
        } else if (key == "rounds") {
            run().rounds = countOf(value, kMostRounds);
        } else if (key == "frameworks") {
            run().frameworks = listOf(value, [](const std::string& name) { return checkFrameworkChoice(name); });
        } else if (key == "recorded") {
            std::vector<std::string_view> keys;
            std::ranges::transform(recordedSessions(), std::back_inserter(keys), &RecordedSession::key);
            run().recorded = oneOf(value, keys);
        } else {
            throw InputError(fmt::format(
                "the header has no key {}{}", quoteForMessage(key),
                didYouMean(key, {"run", "try", "like", "workload", "set", "sweep", "edit", "strategies", "devices",
                                 "data", "threads", "rounds", "frameworks", "recorded", "show"})));
        }
        m_hasSettings = true;
    }

    /// `standard` is what the run takes if its list is empty.
    static std::string among(const std::string& word, const std::vector<std::string>& list, std::string_view standard) {
        if (list.empty() ? word != standard : std::ranges::count(list, word) == 0) {
            throw InputError("the run does not measure " + quoteForMessage(word));
        }
        return word;
    }

    void addParameter(const std::string& name, std::string_view text, LessonPoint& point) {
        const JsonValue value = parseParamValue(run().workload.params, name, text);
        const auto hasValue = [&](const Params& params) { return *findKey(params, name) == value; };
        if (std::ranges::none_of(expandSweep(run().workload), hasValue)) {
            throw InputError(fmt::format("the run does not measure {} = {}", name, toJson(value)));
        }
        setKey(point.params, name, value);
    }

    void addPoint(const std::string& name, std::string_view words) {
        checkNewName(name);
        LessonPoint point{.name = name, .run = run().name};
        for (const std::string& word : piecesOf(words, ',')) {
            const std::size_t equals = word.find('=');
            if (equals != std::string::npos) {
                const std::string key(trimmed(word.substr(0, equals)));
                const std::string value(trimmed(word.substr(equals + 1)));
                if (key == "threads" && findKey(run().workload.params, key) == nullptr) {
                    point.threads = countOf(value, kMostThreads);
                    if (!run().threads.empty() && std::ranges::count(run().threads, point.threads) == 0) {
                        throw InputError("the run does not measure " + quoteForMessage(word));
                    }
                } else {
                    addParameter(key, value, point);
                }
            } else if (word == "cpu" || word == kAnyAccelerator) {
                point.device = among(word, run().devices, "cpu");
            } else if (word == "resident" || word == "host") {
                point.data = among(word, run().dataModes, "resident");
            } else if (word.find('/') != std::string::npos) {
                point.strategy = checkFrameworkChoice(word);
            } else {
                point.strategy = among(std::string(strategyName(parseStrategy(word))), run().strategies, word);
            }
        }
        m_lesson.points.push_back(std::move(point));
    }

    const WorkloadSource& m_workloads;
    Lesson& m_lesson;
    std::vector<std::pair<std::string, LessonText>> m_points;
    bool m_hasWorkload = false;
    bool m_hasSettings = false;
    bool m_hasSweep = false;
};

} // namespace

void readLessonHeader(std::span<const LessonText> lines, const WorkloadSource& workloads, Lesson& lesson) {
    HeaderReader reader(workloads, lesson);
    for (const LessonText& line : lines) {
        reader.read(line);
    }
    reader.finishRun();
    if (lesson.runs.empty()) {
        failAtLine(lines.front().line, "the header needs a line such as 'workload: square'");
    }
}

} // namespace opscope
