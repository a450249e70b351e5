#pragma once

#include "engine/store/session.h"

namespace opscope {

/// What a user typed to find sessions. Every word has to match, in upper or lower case: `tag:x`, `status:x` and `id:x`
/// exactly, and any other word as a part of the name, the workload's name, the notes or a tag.
class SessionSearch {
public:
    /// Double quotes make one word of several.
    explicit SessionSearch(std::string_view text = {});

    void requireTag(std::string_view tag);
    bool isEmpty() const { return m_terms.empty(); }
    bool matches(const SessionSummary& session) const;

private:
    enum class Field : std::uint8_t { Any, Tag, Status, Id };
    struct Term {
        Field field;
        std::u32string text;
    };

    static bool matches(const SessionSummary& session, const Term& term);

    std::vector<Term> m_terms;
};

} // namespace opscope
