#include "engine/edit/preview_text.h"

#include "engine/edit/value_text.h"
#include "engine/errors.h"
#include "engine/workload/json_access.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::size_t kShownRows = 4;
constexpr std::size_t kShownColumns = 6;

std::string elementText(const JsonValue& value) {
    return value.as<double>() == nullptr ? valueText(value) : fmt::format("{:.4g}", *value.as<double>());
}

std::string tensorText(const JsonObject& output) {
    const auto& shape = std::get<JsonList>(*findKey(output, "shape"));
    const auto& values = std::get<JsonList>(*findKey(output, "values"));
    std::size_t count = 1;
    for (const JsonValue& size : shape) {
        count *= static_cast<std::size_t>(std::get<std::int64_t>(size));
    }
    const std::size_t width = shape.empty() ? 1 : static_cast<std::size_t>(std::get<std::int64_t>(shape.back()));
    std::vector<std::vector<std::string>> rows;
    std::size_t widest = 0;
    for (std::size_t start = 0; start < values.size() && rows.size() < kShownRows; start += width) {
        rows.emplace_back();
        for (std::size_t at = start; at < std::min(start + std::min(width, kShownColumns), values.size()); ++at) {
            widest = std::max(widest, rows.back().emplace_back(elementText(values[at])).size());
        }
    }
    std::string text = valueText(*findKey(output, "dtype")) + valueText(shape);
    for (const std::vector<std::string>& row : rows) {
        text += fmt::format("\n{:>{}}{}", fmt::join(row, "  "), widest, row.size() < width ? "  …" : "");
    }
    return rows.size() * width < count ? text + "\n…" : text;
}

} // namespace

std::string previewText(std::string_view printed) {
    const JsonValue answer = parseJson(printed);
    const auto* outputs = memberOf<JsonList>(answer, "outputs");
    if (outputs == nullptr) {
        throw RunError("the values could not be read");
    }
    std::vector<std::string> texts;
    for (const JsonValue& output : *outputs) {
        texts.push_back(tensorText(std::get<JsonObject>(output)));
    }
    return fmt::format("{}", fmt::join(texts, "\n\n"));
}

} // namespace opscope
