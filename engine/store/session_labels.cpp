#include "engine/store/session_labels.h"

#include "engine/errors.h"
#include "engine/workload/text_pieces.h"
#include "engine/workload/utf8.h"

#include <fmt/core.h>

namespace opscope {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
constexpr std::string_view kTagSeparators = ", \t\r\n";

struct LabelRule {
    std::string_view subject;
    std::size_t mostCharacters;
    /// The control characters that it may hold.
    std::string_view controls;
};

std::string checked(std::string_view text, const LabelRule& rule) {
    text = trimmed(text);
    std::size_t count = 0;
    for (std::string_view rest = text; !rest.empty(); ++count) {
        const std::string_view character = rest.substr(0, characterLength(rest));
        if (character.empty()) {
            throw InputError(fmt::format("{} must be UTF-8 text, and character {} is not", rule.subject, count + 1));
        }
        if (startsWithControl(character) && rule.controls.find(character) == std::string_view::npos) {
            throw InputError(fmt::format("{} cannot hold {}, as character {} is", rule.subject,
                                         character == "\n" ? "a line break" : "a control character", count + 1));
        }
        rest.remove_prefix(character.size());
    }
    if (count > rule.mostCharacters) {
        throw InputError(
            fmt::format("{} can have at most {} characters, not {}", rule.subject, rule.mostCharacters, count));
    }
    return std::string(text);
}

} // namespace

std::string checkedName(std::string_view name) {
    std::string text = checked(name, {"a name", 200, ""});
    if (text.empty()) {
        throw InputError("a name cannot be empty");
    }
    if (text.find_first_not_of("0123456789") == std::string::npos) {
        throw InputError(fmt::format("the name '{0}' would be taken for an id; add a letter, as in 'run-{0}'", text));
    }
    return text;
}

std::string checkedNotes(std::string_view notes) {
    std::string text = checked(notes, {"notes", 100'000, kSpace});
    std::erase(text, '\r');
    return text;
}

std::string checkedTag(std::string_view tag) {
    std::string text = checked(tag, {"a tag", 100, ""});
    if (text.empty()) {
        throw InputError("a tag cannot be empty");
    }
    if (text.find_first_of(kTagSeparators) != std::string::npos) {
        throw InputError(fmt::format("a tag is one word without commas, which '{}' is not", text));
    }
    return text;
}

std::vector<std::string> splitTags(std::span<const std::string> texts) {
    std::vector<std::string> tags;
    for (const std::string_view text : texts) {
        std::size_t start = text.find_first_not_of(kTagSeparators);
        if (start == std::string_view::npos) {
            throw InputError("a tag cannot be empty");
        }
        while (start != std::string_view::npos) {
            const std::size_t end = text.find_first_of(kTagSeparators, start);
            tags.push_back(checkedTag(text.substr(start, end - start)));
            start = text.find_first_not_of(kTagSeparators, end);
        }
    }
    return tags;
}

} // namespace opscope
