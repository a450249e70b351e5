#include "engine/workload/json_document.h"

#include "engine/errors.h"
#include "engine/workload/json_diagnosis.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <set>
#include <utility>

namespace opscope {
namespace {

/// Copying, comparing and freeing a value all recurse. Each body of a workload takes three levels.
constexpr std::size_t kMaxDepth = 200;

[[noreturn]] void failAt(std::string_view text, std::size_t offset, std::string_view node, std::string_view problem) {
    const auto [line, column] = positionAt(text, offset);
    throw InputError(std::string(node), fmt::format("line {}, column {}: {}", line, column, problem));
}

/// The SAX interface gives no positions, so this iterator reports how far the parser has read.
struct ReportingIterator : std::iterator_traits<const char*> {
    using iterator_category = std::input_iterator_tag;

    const char* at = nullptr;
    std::size_t* bytesRead = nullptr;

    char operator*() const { return *at; }
    ReportingIterator& operator++() {
        ++at;
        ++*bytesRead;
        return *this;
    }
    bool operator==(const ReportingIterator& other) const { return at == other.at; }
};

class TreeBuilder final : public nlohmann::json::json_sax_t {
public:
    TreeBuilder(std::string_view text, std::vector<std::size_t>& offsets) : m_text(text), m_offsets(offsets) {}

    JsonValue build() {
        nlohmann::json::sax_parse(ReportingIterator{{}, m_text.data(), &m_bytesRead},
                                  ReportingIterator{{}, m_text.data() + m_text.size(), &m_bytesRead}, this);
        // The library takes a zero byte for the end of the text.
        if (m_text.find_first_not_of(kJsonSpace, m_tokenEnd) != std::string_view::npos) {
            failAtNextToken();
        }
        return std::move(m_root);
    }

    bool null() override { return addScalar({}); }
    bool boolean(bool value) override { return addScalar(value); }
    bool string(std::string& value) override { return addScalar(std::move(value)); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool number_integer(std::int64_t value) override { return addNumber(value); }

    bool number_unsigned(std::uint64_t value) override {
        return std::in_range<std::int64_t>(value) ? addNumber(static_cast<std::int64_t>(value)) : addNumber(value);
    }

    bool number_float(double value, const std::string& /*spelling*/) override {
        // The library converts with strtod, which obeys the locale.
        std::from_chars(m_text.data() + tokenStart(), m_text.data() + m_text.size(), value);
        return addNumber(value);
    }

    bool key(std::string& name) override {
        noteToken();
        std::get<JsonObject>(m_open.back().value).emplace_back().first = std::move(name);
        m_expected = JsonExpectation::ColonThenValue;
        return true;
    }

    bool start_object(std::size_t /*size*/) override { return open(JsonObject(), JsonExpectation::FirstKey); }
    bool start_array(std::size_t /*size*/) override { return open(JsonList(), JsonExpectation::FirstItem); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const nlohmann::json::exception& /*error*/) override {
        failAtNextToken();
    }

private:
    struct OpenValue {
        JsonValue value;
        std::size_t offset = 0;
    };

    [[noreturn]] void failAtNextToken() const {
        const JsonFault fault = diagnoseJson({.text = m_text,
                                              .expected = m_expected,
                                              .lastTokenEnd = m_tokenEnd,
                                              .bytesRead = m_bytesRead,
                                              .openBracket = m_open.empty() ? 0 : m_open.back().offset});
        failAt(m_text, fault.offset, "", fault.problem);
    }

    std::size_t tokenStart() const { return m_text.find_first_not_of(" \t\r\n,:", m_tokenEnd); }

    void noteToken() {
        m_offsets.push_back(tokenStart());
        m_tokenEnd = m_bytesRead;
    }

    bool addScalar(JsonValue value) {
        noteToken();
        return attach(std::move(value));
    }

    template <class Number>
    bool addNumber(Number value) {
        const std::string_view digits = m_text.substr(tokenStart() + (m_text[tokenStart()] == '-' ? 1 : 0));
        if (digits.size() > 1 && digits[0] == '0' && isDigit(digits[1])) {
            failAt(m_text, tokenStart(), "", "a number cannot start with 0; take out the leading zeros");
        }
        noteToken();
        // The parser finds the end of a number by reading one byte past it.
        m_tokenEnd -= isDigit(m_text[m_tokenEnd - 1]) ? 0 : 1;
        return attach(value);
    }

    bool open(JsonValue empty, JsonExpectation expected) {
        noteToken();
        if (m_open.size() == kMaxDepth) {
            failAt(m_text, m_offsets.back(), "",
                   fmt::format("lists and objects are nested more than {} deep; flatten them", kMaxDepth));
        }
        m_open.push_back({std::move(empty), m_offsets.back()});
        m_expected = expected;
        return true;
    }

    bool close() {
        m_tokenEnd = m_bytesRead;
        JsonValue finished = std::move(m_open.back().value);
        m_open.pop_back();
        return attach(std::move(finished));
    }

    bool attach(JsonValue value) {
        if (m_open.empty()) {
            m_root = std::move(value);
            m_expected = JsonExpectation::End;
        } else if (auto* list = std::get_if<JsonList>(&m_open.back().value)) {
            list->push_back(std::move(value));
            m_expected = JsonExpectation::CommaThenItem;
        } else {
            std::get<JsonObject>(m_open.back().value).back().second = std::move(value);
            m_expected = JsonExpectation::CommaThenKey;
        }
        return true;
    }

    std::string_view m_text;
    std::vector<std::size_t>& m_offsets;
    std::size_t m_bytesRead = 0;
    std::size_t m_tokenEnd = 0;
    JsonExpectation m_expected = JsonExpectation::Root;
    std::vector<OpenValue> m_open;
    JsonValue m_root;
};

/// Adds to `count` the keys and values that come before the one at `address`, and says whether that was found.
bool countUpTo(const void* address, const JsonValue& value, std::size_t& count) {
    if (&value == address) {
        return true;
    }
    ++count;
    if (const auto* list = value.as<JsonList>()) {
        return std::ranges::any_of(*list, [&](const JsonValue& item) { return countUpTo(address, item, count); });
    }
    if (const auto* object = value.as<JsonObject>()) {
        return std::ranges::any_of(*object, [&](const auto& entry) {
            return &entry.first == address || countUpTo(address, entry.second, ++count);
        });
    }
    return false;
}

std::size_t indexOf(const void* address, const JsonValue& root) {
    std::size_t count = 0;
    return countUpTo(address, root, count) ? count : 0;
}

} // namespace

JsonDocument::JsonDocument(std::string_view bytes) : m_text(decodeText(bytes)) {
    m_root = TreeBuilder(m_text, m_offsets).build();
}

TextPosition JsonDocument::positionOf(const JsonValue& value) const {
    return positionAt(m_text, m_offsets[indexOf(&value, m_root)]);
}

void JsonDocument::failAtValue(const JsonValue& value, std::string_view node, std::string_view problem) const {
    failAt(m_text, m_offsets[indexOf(&value, m_root)], node, problem);
}

void JsonDocument::failAtKey(const std::string& key, std::string_view node, std::string_view problem) const {
    failAt(m_text, m_offsets[indexOf(&key, m_root)], node, problem);
}

void JsonDocument::rejectRepeatedKeys(const JsonObject& object, std::string_view node) const {
    std::set<std::string_view> seen;
    for (const auto& [key, value] : object) {
        if (!seen.insert(key).second) {
            failAtKey(key, node, fmt::format("the key {} appears twice; keep one of them", quoteForMessage(key)));
        }
    }
}

void JsonDocument::rejectRepeatedKeysWithin(const JsonValue& value, std::string_view node) const {
    if (const auto* list = value.as<JsonList>()) {
        for (const JsonValue& item : *list) {
            rejectRepeatedKeysWithin(item, node);
        }
    } else if (const auto* object = value.as<JsonObject>()) {
        rejectRepeatedKeys(*object, node);
        for (const auto& [key, member] : *object) {
            rejectRepeatedKeysWithin(member, node);
        }
    }
}

JsonValue parseJson(std::string_view text) {
    const JsonDocument document(text);
    document.rejectRepeatedKeysWithin(document.root(), "");
    return document.root();
}

} // namespace opscope
