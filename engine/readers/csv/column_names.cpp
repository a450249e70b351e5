#include "engine/readers/csv/column_names.h"

#include "engine/readers/number_text.h"
#include "engine/workload/source_text.h"
#include "engine/workload/utf8.h"

namespace opscope {
namespace {

std::string toColumnName(std::string_view cell) {
    std::string name;
    for (cell = trimSpaces(cell); !cell.empty();) {
        const std::size_t length = characterLength(cell);
        if (length == 0) {
            appendUtf8(name, static_cast<unsigned char>(cell.front()));
        }
        name += cell.substr(0, length);
        cell.remove_prefix(cell.starts_with("\"\"") ? 2 : std::max<std::size_t>(length, 1));
    }
    return name;
}

/// Covers Latin-1, Greek and Cyrillic without a locale, which the machine may lack.
char32_t lowerCaseOf(char32_t code) {
    if ((code >= 0xC0 && code <= 0xDE && code != 0xD7) || (code >= 0x391 && code <= 0x3AB) ||
        (code >= 0x410 && code <= 0x42F)) {
        return code + 0x20;
    }
    return code >= 0x400 && code <= 0x40F ? code + 0x50 : code;
}

/// In lower case, with one space for each run of spaces and line breaks, and without the # of a comment.
std::string fold(std::string_view name) {
    name = trimSpaces(name.substr(name.size() > 1 && name.starts_with('#') ? 1 : 0));
    std::string folded;
    while (!name.empty()) {
        const auto lead = static_cast<unsigned char>(name.front());
        const bool hasTwoBytes = characterLength(name) == 2;
        if (lead <= ' ' || name.starts_with("\u00A0")) {
            folded += folded.ends_with(' ') ? "" : " ";
        } else if (hasTwoBytes) {
            appendUtf8(folded, lowerCaseOf(codePointOf(name.substr(0, 2))));
        } else {
            folded += lowerCase(name.front());
        }
        name.remove_prefix(hasTwoBytes ? 2 : 1);
    }
    return folded;
}

} // namespace

std::vector<std::string> toColumnNames(std::span<const std::string_view> cells) {
    std::vector<std::string> names;
    names.reserve(cells.size());
    for (const std::string_view cell : cells) {
        names.push_back(toColumnName(cell));
    }
    return names;
}

std::vector<std::size_t> findColumn(std::span<const std::string> names, std::string_view wanted) {
    const auto positionsWhere = [&](const auto& matches) {
        std::vector<std::size_t> positions;
        for (std::size_t position = 0; position < names.size(); ++position) {
            if (matches(names[position])) {
                positions.push_back(position);
            }
        }
        return positions;
    };
    std::vector<std::size_t> exact = positionsWhere([&](const std::string& name) { return name == wanted; });
    if (!exact.empty()) {
        return exact;
    }
    return positionsWhere([folded = fold(wanted)](const std::string& name) { return fold(name) == folded; });
}

} // namespace opscope
