#include "engine/store/session_search.h"

#include "engine/workload/source_text.h"
#include "engine/workload/utf8.h"

#include <algorithm>
#include <clocale>
#include <cwctype>

namespace opscope {
namespace {

/// In lower case, whatever the program's locale. A byte that is not UTF-8 stands for itself.
std::u32string folded(std::string_view text) {
    static auto* const s_unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    std::u32string letters;
    while (!text.empty()) {
        const std::size_t length = std::max<std::size_t>(characterLength(text), 1);
        char32_t letter = static_cast<unsigned char>(lowerCase(text.front()));
        if (length > 1) {
            letter = codePointOf(text.substr(0, length));
            letter = s_unicode != nullptr ? towlower_l(letter, s_unicode) : letter;
        }
        letters += letter;
        text.remove_prefix(length);
    }
    return letters;
}

std::vector<std::u32string> wordsOf(const std::u32string& text) {
    std::vector<std::u32string> words(1);
    bool isQuoted = false;
    for (const char32_t letter : text) {
        if (letter == U'"') {
            isQuoted = !isQuoted;
        } else if (letter <= U' ' && !isQuoted) {
            words.emplace_back();
        } else {
            words.back() += letter;
        }
    }
    return words;
}

} // namespace

SessionSearch::SessionSearch(std::string_view text) {
    using Prefix = std::pair<std::u32string_view, Field>;
    for (const std::u32string& word : wordsOf(folded(text))) {
        Term term{Field::Any, word};
        for (const auto& [prefix, field] :
             {Prefix{U"tag:", Field::Tag}, Prefix{U"status:", Field::Status}, Prefix{U"id:", Field::Id}}) {
            if (word.starts_with(prefix)) {
                term = {field, word.substr(prefix.size())};
            }
        }
        if (!term.text.empty()) {
            m_terms.push_back(std::move(term));
        }
    }
}

void SessionSearch::requireTag(std::string_view tag) {
    m_terms.push_back({Field::Tag, folded(tag)});
}

bool SessionSearch::matches(const SessionSummary& session) const {
    return std::ranges::all_of(m_terms, [&](const Term& term) { return matches(session, term); });
}

bool SessionSearch::matches(const SessionSummary& session, const Term& term) {
    const auto equals = [&](std::string_view text) { return folded(text) == term.text; };
    const auto holds = [&](std::string_view text) { return folded(text).find(term.text) != std::u32string::npos; };
    switch (term.field) {
    case Field::Tag:
        return std::ranges::any_of(session.tags, equals);
    case Field::Status:
        return equals(statusName(session.status));
    case Field::Id:
        return equals(std::to_string(static_cast<std::int64_t>(session.id)));
    case Field::Any:
        break;
    }
    return holds(session.name) || holds(session.workload) || holds(session.notes) ||
           std::ranges::any_of(session.tags, holds);
}

} // namespace opscope
