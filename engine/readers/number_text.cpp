#include "engine/readers/number_text.h"

#include "engine/workload/source_text.h"

#include <algorithm>
#include <charconv>

namespace opscope {
namespace {

/// Besides the plain ones: no-break, narrow no-break and thin spaces; zero-width and ideographic ones; the byte order
/// mark of a file that was joined on; and the end-of-file mark of DOS.
constexpr std::array<std::string_view, 10> kSpaces{" ",      "\t",     "\u00A0", "\u202F", "\u2009",
                                                   "\u200B", "\u3000", "\uFEFF", "\xA0",   "\x1A"};
constexpr std::array<std::string_view, 9> kGroupMarks{".",      ",",      " ",      "'",   "\u2019",
                                                      "\u00A0", "\u202F", "\u2009", "\xA0"};

bool take(std::string_view& text, std::string_view start) {
    const bool isThere = text.starts_with(start);
    text.remove_prefix(isThere ? start.size() : 0);
    return isThere;
}

/// Word processors turn a hyphen into a dash.
bool takeMinus(std::string_view& text) {
    return take(text, "-") || take(text, "\u2212") || take(text, "\u2013");
}

std::string_view takeDigits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, isDigit));
    text.remove_prefix(digits.size());
    return digits;
}

/// Appends the groups of three digits that follow the first group. False if one has another length.
bool takeGroups(std::string_view& text, char mark, PlainNumber& number) {
    const auto* groupMark = std::ranges::find_if(
        kGroupMarks, [&](std::string_view known) { return known.front() != mark && text.starts_with(known); });
    while (groupMark != kGroupMarks.end() && take(text, *groupMark)) {
        const std::string_view group = takeDigits(text);
        if (group.size() != 3) {
            return false;
        }
        number.text += group;
        number.hadRivalMark = *groupMark == "." || *groupMark == ",";
    }
    return true;
}

bool isWordForFloat(std::string_view text) {
    return std::ranges::any_of(std::array<std::string_view, 3>{"nan", "inf", "infinity"},
                               [&](std::string_view word) { return std::ranges::equal(text, word, {}, lowerCase); });
}

/// The value `digits` times ten to the power `exponent`, with no zero at either end of the digits.
struct Decimal {
    std::string digits;
    std::int64_t exponent = 0;
};

Decimal toDecimal(std::string_view text) {
    constexpr std::int64_t kHugeExponent = 1'000'000'000;
    take(text, "-");
    Decimal decimal{std::string(takeDigits(text))};
    const std::string_view fraction = take(text, ".") ? takeDigits(text) : "";
    decimal.digits += fraction;
    if (take(text, "e")) {
        const bool isNegative = take(text, "-");
        for (const char digit : text) {
            decimal.exponent = std::min(kHugeExponent, (decimal.exponent * 10) + (digit - '0'));
        }
        decimal.exponent *= isNegative ? -1 : 1;
    }
    decimal.exponent -= std::ssize(fraction);
    for (; decimal.digits.ends_with('0'); ++decimal.exponent) {
        decimal.digits.pop_back();
    }
    decimal.digits.erase(0, decimal.digits.find_first_not_of('0'));
    return decimal;
}

template <class T>
bool parseFloat(std::string_view text, T& value) {
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc()) {
        return true;
    }
    // Out of range: what is too small rounds to zero.
    const Decimal decimal = toDecimal(text);
    value = text.starts_with('-') ? -T{0} : T{0};
    return std::ssize(decimal.digits) + decimal.exponent < 0;
}

} // namespace

std::string_view trimSpaces(std::string_view text) {
    const auto isPlain = [](char c) { return c > ' ' && c <= '~'; };
    for (std::size_t before = 0; before != text.size() && !text.empty();) {
        if (isPlain(text.front()) && isPlain(text.back())) {
            break;
        }
        before = text.size();
        for (const std::string_view space : kSpaces) {
            take(text, space);
            // Latin-1's no-break space is also the last byte of some characters in UTF-8.
            const bool endsCharacter = space == "\xA0" && text.size() > 1 && (text[text.size() - 2] & 0x80) != 0;
            text.remove_suffix(text.ends_with(space) && !endsCharacter ? space.size() : 0);
        }
    }
    return text;
}

std::optional<PlainNumber> toPlainNumber(std::string_view text, char mark) {
    PlainNumber number;
    if (takeMinus(text)) {
        number.text = "-";
    } else {
        take(text, "+");
    }
    if (isWordForFloat(text)) {
        number.text += text;
        return number;
    }
    const std::string_view whole = takeDigits(text);
    number.text += whole;
    if (!whole.empty() && whole.size() <= 3 && whole.front() != '0' && !takeGroups(text, mark, number)) {
        return std::nullopt;
    }
    std::string_view fraction;
    if (take(text, {&mark, 1})) {
        fraction = takeDigits(text);
        number.text.append(".").append(fraction);
        // "1." is a number, but "1," is a cell and its separator.
        if (mark == ',' && fraction.empty()) {
            return std::nullopt;
        }
    }
    // Fortran writes 1.5D+03.
    if (take(text, "e") || take(text, "E") || (!fraction.empty() && (take(text, "D") || take(text, "d")))) {
        const bool isNegative = takeMinus(text);
        take(text, isNegative ? "" : "+");
        const std::string_view exponent = takeDigits(text);
        if (exponent.empty()) {
            return std::nullopt;
        }
        number.text.append(isNegative ? "e-" : "e").append(exponent);
    }
    return text.empty() && !(whole.empty() && fraction.empty()) ? std::optional(std::move(number)) : std::nullopt;
}

bool parsePlain(std::string_view text, float& value) {
    return parseFloat(text, value);
}

bool parsePlain(std::string_view text, double& value) {
    return parseFloat(text, value);
}

bool parsePlain(std::string_view text, std::int64_t& value) {
    if (std::ranges::none_of(text, isDigit)) {
        return false;
    }
    const Decimal decimal = toDecimal(text);
    value = 0;
    if (decimal.digits.empty()) {
        return true;
    }
    if (decimal.exponent < 0 || decimal.exponent > std::numeric_limits<std::int64_t>::digits10) {
        return false;
    }
    std::string whole = text.starts_with('-') ? "-" : "";
    whole.append(decimal.digits).append(static_cast<std::size_t>(decimal.exponent), '0');
    return std::from_chars(whole.data(), whole.data() + whole.size(), value).ec == std::errc();
}

} // namespace opscope
