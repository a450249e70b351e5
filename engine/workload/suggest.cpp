#include "engine/workload/suggest.h"

#include "engine/workload/source_text.h"

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

/// The distance takes time quadratic in the length, and nobody misspells a name this long by hand.
constexpr std::size_t kMaxLength = 100;

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, ignoring case.
std::size_t editDistance(std::string_view a, std::string_view b) {
    const auto same = [&](std::size_t i, std::size_t j) { return lowerCase(a[i - 1]) == lowerCase(b[j - 1]); };
    std::vector<std::size_t> beforeLast(b.size() + 1);
    std::vector<std::size_t> last(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        beforeLast.swap(last);
        last.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(i, j) ? 0 : 1)});
            if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
                row[j] = std::min(row[j], beforeLast[j - 2] + 1);
            }
        }
    }
    return row.back();
}

bool isClose(std::string_view word, std::string_view candidate, std::size_t distance) {
    const std::size_t longer = std::max(word.size(), candidate.size());
    const bool isAbbreviation =
        std::min(word.size(), candidate.size()) >= 3 && (candidate.starts_with(word) || word.starts_with(candidate));
    return isAbbreviation || (distance < longer && distance <= std::max<std::size_t>(1, longer / 3));
}

} // namespace

std::string didYouMean(std::string_view word, const std::vector<std::string_view>& candidates) {
    std::string_view best;
    std::size_t bestDistance = kMaxLength;
    for (const std::string_view candidate : candidates) {
        if (word.empty() || candidate == word || std::max(word.size(), candidate.size()) > kMaxLength) {
            continue;
        }
        const std::size_t distance = editDistance(word, candidate);
        if (distance < bestDistance && isClose(word, candidate, distance)) {
            best = candidate;
            bestDistance = distance;
        }
    }
    return best.empty() ? "" : "; did you mean " + quoteForMessage(best) + "?";
}

} // namespace opscope
