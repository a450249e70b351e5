#include "engine/compare/series_filter.h"

#include "engine/analysis/session_points.h"
#include "engine/errors.h"
#include "engine/measure/point_names.h"
#include "engine/store/id_text.h"
#include "engine/workload/params.h"
#include "engine/workload/source_text.h"
#include "engine/workload/text_pieces.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace opscope {
namespace {

[[noreturn]] void failSeries(std::string_view text, const Session& session) {
    std::vector<std::string> known;
    for (const SeriesFilter& series : seriesOf(session)) {
        known.push_back("'" + formatSeriesFilter(series) + "'");
    }
    throw InputError(fmt::format("session {} has no series '{}'; it has {}",
                                 static_cast<std::int64_t>(session.summary.id), text,
                                 known.empty() ? "no points" : fmt::format("{}", fmt::join(known, ", "))));
}

void readWord(std::string_view word, const Session& session, SeriesFilter& filter) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) {
        const bool isDevice = std::ranges::count(session.points, word, &Point::device) > 0;
        (isDevice ? filter.device : filter.strategy) = word;
        return;
    }
    const std::string_view name = word.substr(0, equals);
    const std::string_view value = word.substr(equals + 1);
    if (findKey(session.workload.params, name) != nullptr) {
        setKey(filter.params, name, parseParamValue(session.workload.params, name, value));
    } else if (name == "data" || name == "@data") {
        filter.data = value;
    } else if (name == "threads" || name == "@threads") {
        const auto [end, error] = std::from_chars(value.begin(), value.end(), filter.threads);
        if (error != std::errc() || end != value.end() || filter.threads < 1) {
            failSeries(word, session);
        }
    } else {
        failSeries(word, session);
    }
}

} // namespace

bool SeriesFilter::picks(const Point& point) const {
    return (strategy.empty() || strategy == point.strategy) && (device.empty() || device == point.device) &&
           (threads == 0 || threads == point.threads) && (data.empty() || data == point.data) &&
           std::ranges::all_of(params, [&](const auto& param) {
               const JsonValue* value = findKey(point.params, param.first);
               return value != nullptr && *value == param.second;
           });
}

SeriesFilter parseSeriesFilter(std::string_view text, const Session& session) {
    SeriesFilter filter;
    for (const std::string_view piece : splitAt(text, ',')) {
        const std::string_view word = trimmed(piece);
        const SeriesFilter before = filter;
        readWord(word, session, filter);
        // A second strategy or device would silently replace the first.
        if (word.empty() || (!before.strategy.empty() && before.strategy != filter.strategy) ||
            (!before.device.empty() && before.device != filter.device)) {
            failSeries(text, session);
        }
    }
    if (std::ranges::none_of(session.points, [&](const Point& point) { return filter.picks(point); })) {
        failSeries(text, session);
    }
    return filter;
}

std::string formatSeriesFilter(const SeriesFilter& filter) {
    std::vector<std::string> words{filter.strategy, filter.device,
                                   filter.threads == 0 ? "" : fmt::format("@threads={}", filter.threads),
                                   filter.data.empty() ? "" : "@data=" + filter.data};
    for (const auto& [name, value] : filter.params) {
        words.push_back(name + "=" + formatParamValue(value));
    }
    std::erase(words, "");
    return fmt::format("{}", fmt::join(words, ","));
}

const Point& pointNamed(const Session& session, std::string_view text) {
    if (std::ranges::all_of(text, isDigit)) {
        const auto found = std::ranges::find(session.points, text, [](const Point& point) { return idText(point.id); });
        if (found == session.points.end()) {
            throw InputError(fmt::format("this session has no point {}; `opscope-cli show --json` lists them",
                                         quoteForMessage(text)));
        }
        return *found;
    }
    const SeriesFilter filter = parseSeriesFilter(text, session);
    const auto isPicked = [&](const Point& point) { return filter.picks(point); };
    if (const auto count = std::ranges::count_if(session.points, isPicked); count > 1) {
        throw InputError(
            fmt::format("--point '{}' fits {} points; add what tells them apart, as in graph,n=16", text, count));
    }
    return *std::ranges::find_if(session.points, isPicked);
}

std::vector<SeriesFilter> seriesOf(const Session& session) {
    const bool namesDevice = varies(session, &Point::device);
    const bool namesThreads = varies(session, &Point::threads);
    const bool namesData = varies(session, &Point::data);
    std::vector<SeriesFilter> all;
    for (const Point& point : session.points) {
        SeriesFilter series{point.strategy, namesDevice ? point.device : "", namesThreads ? point.threads : 0,
                            namesData ? point.data : ""};
        for (const SweepAxis& axis : session.workload.sweep) {
            const JsonValue* value = findKey(point.params, axis.param);
            if (axis.values.size() > 1 && value != nullptr && value->as<std::string>() != nullptr) {
                series.params.emplace_back(axis.param, *value);
            }
        }
        if (std::ranges::find(all, series) == all.end()) {
            all.push_back(std::move(series));
        }
    }
    return all;
}

} // namespace opscope
