#include "engine/traces/kineto_reader.h"

#include "engine/errors.h"
#include "engine/traces/json_cursor.h"
#include "engine/traces/microseconds.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <unordered_map>

namespace opscope {
namespace {

/// In lower case. Those of 2021 follow today's.
constexpr std::array<std::pair<std::string_view, TraceCategory>, 12> kCategories{{
    {"cpu_op", TraceCategory::HostOp},
    {"cuda_runtime", TraceCategory::ApiCall},
    {"cuda_driver", TraceCategory::ApiCall},
    {"kernel", TraceCategory::Kernel},
    {"gpu_memcpy", TraceCategory::Copy},
    {"gpu_memset", TraceCategory::Memset},
    {"user_annotation", TraceCategory::Annotation},
    {"python_function", TraceCategory::Python},
    {"operator", TraceCategory::HostOp},
    {"runtime", TraceCategory::ApiCall},
    {"memcpy", TraceCategory::Copy},
    {"memset", TraceCategory::Memset},
}};

/// A month. A longer span is a negative one that was written without its sign.
constexpr std::int64_t kLongestSpanNs = 2'600'000'000'000'000;
constexpr std::int64_t kMostCopiedBytes = std::int64_t{1} << 40;
constexpr std::size_t kMostFacts = 256;

/// The fields of one event, as they are written. Each is empty if the event lacks it.
struct EventText {
    std::string phase;
    std::string category;
    std::string name;
    std::string process;
    std::string thread;
    std::string start;
    std::string duration;
    std::string device;
    std::string stream;
    std::string correlation;
    std::string bytes;
};

using Field = std::pair<std::string_view, std::string EventText::*>;

constexpr std::array<Field, 7> kEventFields{{{"ph", &EventText::phase},
                                             {"cat", &EventText::category},
                                             {"name", &EventText::name},
                                             {"pid", &EventText::process},
                                             {"tid", &EventText::thread},
                                             {"ts", &EventText::start},
                                             {"dur", &EventText::duration}}};
constexpr std::array<Field, 4> kArgumentFields{{{"device", &EventText::device},
                                                {"stream", &EventText::stream},
                                                {"correlation", &EventText::correlation},
                                                {"bytes", &EventText::bytes}}};

std::optional<std::int64_t> parseInteger(std::string_view text) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    // A table library writes 7.0 in a column that has gaps.
    const std::string_view rest(end, text.data() + text.size());
    return error == std::errc() && (rest.empty() || rest == ".0") ? std::optional(value) : std::nullopt;
}

std::optional<TraceCategory> categoryOf(const EventText& event) {
    const auto* known =
        std::ranges::find_if(kCategories, [&](const auto& entry) { return entry.first == event.category; });
    // The profiler that came before Kineto has no categories.
    if (known == kCategories.end() && event.process != "CPU functions") {
        return std::nullopt;
    }
    const TraceCategory category = known == kCategories.end() ? TraceCategory::HostOp : known->second;
    const bool isStep = category == TraceCategory::HostOp && event.name.starts_with("ProfilerStep#");
    return isStep ? TraceCategory::Annotation : category;
}

TraceTrack trackOf(const EventText& event, TraceCategory category) {
    if (!isDeviceWork(category)) {
        return {event.process, event.thread};
    }
    constexpr std::string_view kPrefix = "stream ";
    const std::int64_t device = parseInteger(event.device).value_or(parseInteger(event.process).value_or(0));
    const std::string& stream = event.stream.empty() ? event.thread : event.stream;
    return {std::to_string(device), stream.substr(stream.starts_with(kPrefix) ? kPrefix.size() : 0), true};
}

class KinetoReader {
public:
    explicit KinetoReader(const std::string& path) : m_path(path), m_json(openText(path), path) {}

    Trace read() && {
        if (m_json.isAtEnd()) {
            throw InputError(fmt::format("'{}' is empty", m_path));
        }
        if (m_json.enter('{')) {
            readTopLevel();
        } else if (m_json.peek() == '[') {
            readEvents();
        } else {
            failForeign("it holds no JSON object or list");
        }
        if (!m_json.isAtEnd()) {
            m_json.fail("more text follows the end of the trace; import each trace from a file of its own");
        }
        if (!m_hasEvents) {
            failForeign("it has no list 'traceEvents'");
        }
        if (m_trace.spans.empty()) {
            throw InputError(fmt::format("'{}' has no host op, API call or kernel of PyTorch's profiler: it is another "
                                         "tool's file, or nothing ran while the profiler was active",
                                         m_path));
        }
        return std::move(m_trace);
    }

private:
    [[noreturn]] void failForeign(std::string_view cause) const {
        throw InputError(fmt::format("'{}' is neither a session file nor a PyTorch profiler trace: {}", m_path, cause));
    }

    void readTopLevel() {
        for (std::string key; m_json.nextKey(key);) {
            if (key == "traceEvents" && m_json.peek() == '[') {
                readEvents();
            } else if ((key == "deviceProperties" || key == "computeProperties") && m_json.enter('[')) {
                readDevices();
            } else if (key == "distributedInfo") {
                readFacts(m_trace.facts);
            } else if (key == "opscopeMeasured") {
                failForeign(
                    "it is a timeline that Opscope exported for Perfetto. Export with --format session instead");
            } else {
                readFact(key, m_trace.facts);
            }
        }
        if (const JsonValue* base = findKey(m_trace.facts, "baseTimeNanoseconds")) {
            m_trace.baseNs = base->as<std::int64_t>() != nullptr ? *base->as<std::int64_t>() : 0;
        }
    }

    void readFact(const std::string& key, JsonObject& facts) {
        std::string text;
        m_json.read(text);
        if (!text.empty() && facts.size() < kMostFacts) {
            const std::optional<std::int64_t> number =
                key.ends_with("_version") && text.ends_with(".0") ? std::nullopt : parseInteger(text);
            setKey(facts, key, number ? JsonValue(*number) : JsonValue(text));
        }
    }

    void readFacts(JsonObject& facts) {
        if (!m_json.enter('{')) {
            m_json.skip();
            return;
        }
        for (std::string key; m_json.nextKey(key);) {
            readFact(key, facts);
        }
    }

    void readDevices() {
        while (m_json.nextItem()) {
            if (m_trace.devices.size() < kMostFacts) {
                readFacts(m_trace.devices.emplace_back());
            } else {
                m_json.skip();
            }
        }
    }

    void readEvents() {
        m_hasEvents = m_json.enter('[');
        while (m_json.nextItem()) {
            if (m_json.enter('{')) {
                readEvent();
            } else {
                m_json.skip();
            }
        }
    }

    void readField(std::span<const Field> fields) {
        const auto field = std::ranges::find(fields, std::string_view(m_key), &Field::first);
        if (field == fields.end()) {
            m_json.skip();
        } else {
            m_json.read(m_event.*field->second);
        }
    }

    void readEvent() {
        for (const std::span<const Field> fields : {std::span<const Field>(kEventFields), {kArgumentFields}}) {
            for (const Field& field : fields) {
                (m_event.*field.second).clear();
            }
        }
        while (m_json.nextKey(m_key)) {
            if (m_key == "args" && m_json.enter('{')) {
                while (m_json.nextKey(m_key)) {
                    readField(kArgumentFields);
                }
            } else {
                readField(kEventFields);
            }
        }
        if (m_event.phase == "X") {
            std::ranges::transform(m_event.category, m_event.category.begin(), lowerCase);
            keepEvent();
        }
    }

    void keepEvent() {
        const std::optional<std::int64_t> startNs = parseMicroseconds(m_event.start);
        const std::int64_t durationNs = parseMicroseconds(m_event.duration).value_or(-1);
        const bool hasDuration = durationNs >= 0 && durationNs <= kLongestSpanNs;
        if (m_event.category == "trace" && startNs && hasDuration) {
            m_trace.stopNs = std::max(m_trace.stopNs.value_or(*startNs), *startNs + durationNs);
        }
        const std::optional<TraceCategory> category = categoryOf(m_event);
        if (!category) {
            return;
        }
        const std::int64_t bytes = parseInteger(m_event.bytes).value_or(0);
        const TraceTrack track = trackOf(m_event, *category);
        m_trace.spans.push_back({
            .startNs = startNs.value_or(0),
            .durationNs = hasDuration ? durationNs : 0,
            .correlation = parseInteger(m_event.correlation).value_or(TraceSpan::kNoCorrelation),
            .bytes = bytes > 0 && bytes <= kMostCopiedBytes ? bytes : 0,
            .name = intern(m_names, m_event.name, m_trace.names, m_event.name),
            .track = intern(m_tracks, track.owner + (track.isStream ? '\0' : '\n') + track.id, m_trace.tracks, track),
            .category = *category,
            .isTimed = startNs && hasDuration,
        });
    }

    using Indices = std::unordered_map<std::string, std::uint32_t>;

    template <class Item>
    static std::uint32_t intern(Indices& indices, const std::string& key, std::vector<Item>& items, const Item& item) {
        const auto [entry, isNew] = indices.try_emplace(key, static_cast<std::uint32_t>(items.size()));
        if (isNew) {
            items.push_back(item);
        }
        return entry->second;
    }

    std::string m_path;
    JsonCursor m_json;
    Trace m_trace;
    bool m_hasEvents = false;
    Indices m_names;
    Indices m_tracks;
    /// Kept between events for their memory.
    EventText m_event;
    std::string m_key;
};

} // namespace

Trace readKinetoTrace(const std::string& path) {
    try {
        return KinetoReader(path).read();
    } catch (const RunError& error) {
        // Damaged gzip data are the file's fault.
        throw InputError(error.what());
    }
}

} // namespace opscope
