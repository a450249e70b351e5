#include "engine/edit/spec_text.h"

#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace opscope {
namespace {

constexpr std::string_view kArrow = "->";

bool isWordLetter(char letter) {
    return isNamePart(letter) || letter == '.';
}

/// The words inside brackets, or else those outside.
std::vector<std::string_view> wordsIn(std::string_view text, bool wantsIndices) {
    std::vector<std::string_view> words;
    bool isInside = false;
    while (!text.empty()) {
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, isWordLetter) - text.begin());
        if (length > 0 && isInside == wantsIndices) {
            words.push_back(text.substr(0, length));
        }
        isInside = text.front() == '[' || (isInside && text.front() != ']');
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return words;
}

std::string freshIndex(std::string_view spec) {
    const std::vector<std::string_view> taken = wordsIn(spec, true);
    constexpr std::string_view kLetters = "ijklm";
    for (std::size_t number = 0;; ++number) {
        std::string index = number < kLetters.size() ? std::string{kLetters[number]} : fmt::format("i{}", number);
        if (std::ranges::count(taken, index) == 0) {
            return index;
        }
    }
}

} // namespace

std::string specWithName(std::string_view spec, std::string_view name, std::string_view label) {
    const std::string index = freshIndex(spec);
    const std::size_t arrow = spec.find(kArrow);
    std::string_view left = spec.substr(0, arrow);
    left = left.substr(0, left.find_last_not_of(" \t\n,") + 1);
    std::string right = fmt::format("-> {}[{}]", label, index);
    if (spec.find(']', arrow) != std::string_view::npos) {
        right.clear();
        for (const char letter : spec.substr(arrow)) {
            if (letter == ']') {
                right.append(right.ends_with('[') ? "" : ", ").append(index);
            }
            right += letter;
        }
    }
    return fmt::format("{}{}{}[{}] {}", left, left.empty() ? "" : ", ", name, index, right);
}

std::string specWithLabel(std::string_view spec, std::string_view label, std::string_view newLabel) {
    std::string text(spec);
    const std::vector<std::string_view> words = wordsIn(spec.substr(std::min(spec.find(kArrow), spec.size())), false);
    if (!words.empty() && words.front() == label) {
        text.replace(static_cast<std::size_t>(words.front().data() - spec.data()), label.size(), newLabel);
    }
    return text;
}

} // namespace opscope
