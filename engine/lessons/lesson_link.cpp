#include "engine/lessons/lesson_link.h"

#include "engine/edit/paths.h"
#include "engine/errors.h"
#include "engine/lessons/words.h"
#include "engine/workload/source_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

constexpr auto kViews = std::to_array<std::string_view>(
    {"scaling", "breakdown", "findings", "timeline", "placement", "pipeline", "code", "compare", "history"});

/// With no name, the first run.
LessonLink linkTo(const Lesson& lesson, LessonLink::Kind kind, std::string_view target, std::string_view name) {
    LessonLink link{kind, std::string(target), name.empty() ? lesson.runs.front().name : std::string(name)};
    if (const LessonPoint* point = lesson.point(name)) {
        link.run = point->run;
        link.point = point->name;
    } else if (lesson.run(link.run) == nullptr) {
        throw InputError("the header names no run or point " + quoteForMessage(name));
    }
    return link;
}

} // namespace

std::span<const std::string_view> linkableViews() {
    return kViews;
}

LessonLink parseLessonLink(const Lesson& lesson, std::string_view address) {
    using enum LessonLink::Kind;
    if (address.starts_with("https://")) {
        return {Web, std::string(address)};
    }
    const std::size_t colon = address.find(':');
    const std::string_view scheme = address.substr(0, colon);
    const std::string_view rest = colon == std::string_view::npos ? "" : address.substr(colon + 1);
    if (scheme == "node") {
        const std::size_t at = std::min(rest.find('@'), rest.size());
        LessonLink link = linkTo(lesson, Node, rest.substr(0, at), rest.substr(std::min(at + 1, rest.size())));
        if (findNode(lesson.run(link.run)->workload, link.target) == nullptr) {
            throw InputError(
                fmt::format("the workload of '{}' has no node {}", link.run, quoteForMessage(link.target)));
        }
        return link;
    }
    if (scheme == "try") {
        if (lesson.run(rest) == nullptr || !lesson.run(rest)->isTry) {
            throw InputError("the header has no try named " + quoteForMessage(rest));
        }
        return {Try, "", std::string(rest)};
    }
    if (std::ranges::count(kViews, scheme) == 0) {
        throw InputError(fmt::format("a link starts with node:, try:, https:// or a view ({}), unlike {}",
                                     fmt::join(kViews, ", "), quoteForMessage(address)));
    }
    if (const std::vector<std::string> names = lessons::piecesOf(rest, ','); scheme == "compare" && names.size() == 2) {
        LessonLink link = linkTo(lesson, View, scheme, names[1]);
        link.baseline = linkTo(lesson, View, scheme, names[0]).run;
        return link;
    }
    return linkTo(lesson, View, scheme, rest);
}

} // namespace opscope
