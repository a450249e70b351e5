#include "engine/workload/mapspec.h"

#include "engine/errors.h"
#include "engine/workload/source_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace opscope {
namespace {

class SpecReader {
public:
    explicit SpecReader(std::string_view text) : m_text(text) {}

    /// Adds each term as soon as it has a name, so that those before a mistake are kept.
    void readTerms(std::vector<SpecArray>& terms) {
        do {
            skipSpaces();
            const std::size_t offset = m_next;
            SpecArray& term = terms.emplace_back(SpecArray{name("a name"), {}, offset});
            if (take(".")) {
                throw InputError(fmt::format("'spec' takes plain names, not an output of '{}' by its number; give that "
                                             "output a name of its own with an expr node",
                                             term.name));
            }
            expect("[", fmt::format("'[' with the indices of '{}'", term.name));
            do {
                term.indices.push_back(take(":") ? "" : name("an index name or ':'"));
            } while (take(","));
            expect("]", "',' or ']'");
        } while (take(","));
    }

    void expect(std::string_view token, std::string_view wanted) {
        if (!take(token)) {
            fail(wanted);
        }
    }

    void expectEnd() {
        skipSpaces();
        if (m_next < m_text.size()) {
            fail("nothing more");
        }
    }

private:
    void skipSpaces() { m_next = std::min(m_text.find_first_not_of(" \t\r\n", m_next), m_text.size()); }

    bool take(std::string_view token) {
        skipSpaces();
        const bool isThere = m_text.substr(m_next).starts_with(token);
        m_next += isThere ? token.size() : 0;
        return isThere;
    }

    std::string name(std::string_view wanted) {
        skipSpaces();
        const std::string_view rest = m_text.substr(m_next);
        if (rest.empty() || !isNameStart(rest.front())) {
            fail(wanted);
        }
        std::string found(rest.begin(), std::ranges::find_if_not(rest, isNamePart));
        m_next += found.size();
        return found;
    }

    [[noreturn]] void fail(std::string_view wanted) const {
        throw InputError(fmt::format(R"('spec' needs {} at {}; write it like "x[i], m[j, :] -> y[i, j]")", wanted,
                                     m_next < m_text.size() ? fmt::format("column {}", m_next + 1) : "its end"));
    }

    std::string_view m_text;
    std::size_t m_next = 0;
};

std::set<std::string> indicesOfInputs(const MapSpec& spec) {
    std::set<std::string> names;
    std::set<std::string> indices;
    for (const SpecArray& input : spec.inputs) {
        if (!names.insert(input.name).second) {
            throw InputError(fmt::format("'{}' stands twice on the left of 'spec', but the body can see only one slice "
                                         "by that name; give it a second name with an expr node",
                                         input.name));
        }
        indices.insert(input.indices.begin(), input.indices.end());
    }
    indices.erase("");
    return indices;
}

void checkSides(const MapSpec& spec) {
    const std::set<std::string> left = indicesOfInputs(spec);
    std::set<std::string> right;
    for (const std::string& index : spec.indices()) {
        if (index.empty()) {
            throw InputError("the right side of 'spec' takes no ':'; the axes of the body's outputs follow its "
                             "indices without one");
        }
        if (!left.contains(index)) {
            throw InputError(fmt::format("the index '{}' is only on the right of 'spec', so nothing gives its size; "
                                         "use it on the left, or remove it",
                                         index));
        }
        if (!right.insert(index).second) {
            throw InputError(fmt::format("the index '{}' stands twice on the right of 'spec'; keep one", index));
        }
    }
    for (const std::string& index : left) {
        if (!right.contains(index)) {
            throw InputError(fmt::format("the index '{}' is missing on the right of 'spec'; add it there, or write ':' "
                                         "on the left to give the body that whole axis",
                                         index));
        }
    }
    for (const SpecArray& output : spec.outputs) {
        if (output.indices != spec.indices()) {
            throw InputError(fmt::format("'{}' and '{}' differ in their indices on the right of 'spec', but all "
                                         "outputs have the same leading axes; keep one of the two",
                                         spec.outputs.front().name, output.name));
        }
    }
}

std::string formatTerms(std::vector<SpecArray> terms) {
    std::vector<std::string> texts;
    for (SpecArray& term : terms) {
        std::ranges::replace(term.indices, std::string(), std::string(":"));
        texts.push_back(fmt::format("{}[{}]", term.name, fmt::join(term.indices, ", ")));
    }
    return fmt::format("{}", fmt::join(texts, ", "));
}

} // namespace

MapSpec parseMapSpec(std::string_view text) {
    MapSpec spec;
    SpecReader reader(text);
    reader.readTerms(spec.inputs);
    reader.expect("->", "',' or '->'");
    reader.readTerms(spec.outputs);
    reader.expectEnd();
    checkSides(spec);
    return spec;
}

std::string formatMapSpec(const MapSpec& spec) {
    return formatTerms(spec.inputs) + " -> " + formatTerms(spec.outputs);
}

std::vector<SpecArray> mapSpecInputs(std::string_view text) {
    std::vector<SpecArray> inputs;
    try {
        SpecReader(text).readTerms(inputs);
    } catch (const InputError&) {
        return inputs; // The checker reports the mistake.
    }
    return inputs;
}

} // namespace opscope
