#include "engine/store/packed_timeline.h"

#include "engine/errors.h"
#include "engine/store/timeline_record.h"

#include <zlib.h>

#include <string_view>
#include <utility>

// The form is stored, so it may change only along with kFormat:
//   kFormat, the size before deflating, and then deflated: the head, the ops, and each lane with its spans.
// Numbers take seven bits to a byte. Spans go field by field, as the values of one field are alike and deflate well.
namespace opscope {
namespace {

constexpr std::int64_t kFormat = 1;
/// Nine years. Sums of a few such times cannot overflow.
constexpr std::int64_t kLongestNs = std::int64_t{1} << 58;
constexpr std::int64_t kLastFlow = 0xffffffff;
/// Deflating cannot shrink anything further than this.
constexpr std::int64_t kMostShrinking = 1032;

[[noreturn]] void failDamaged() {
    throw InputError("the stored timeline is damaged, or was written by a newer Opscope");
}

class Writer {
public:
    void number(std::int64_t value) {
        // The sign goes into the lowest bit, so that small negative numbers are short too.
        auto bits = (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
        for (; bits >= 0x80; bits >>= 7) {
            m_bytes += static_cast<char>(bits | 0x80);
        }
        m_bytes += static_cast<char>(bits);
    }
    void text(std::string_view value) {
        number(std::ssize(value));
        m_bytes += value;
    }
    std::string finish() { return std::move(m_bytes); }

private:
    std::string m_bytes;
};

class Reader {
public:
    explicit Reader(std::string_view bytes) : m_rest(bytes) {}

    std::int64_t number(std::int64_t least, std::int64_t most) {
        std::uint64_t bits = 0;
        bool hasMore = true;
        for (int shift = 0; hasMore; shift += 7) {
            if (m_rest.empty() || shift > 63) {
                failDamaged();
            }
            const auto byte = static_cast<std::uint8_t>(m_rest.front());
            m_rest.remove_prefix(1);
            bits |= std::uint64_t{byte & 0x7fU} << shift;
            hasMore = byte >= 0x80;
        }
        const auto value = static_cast<std::int64_t>((bits >> 1) ^ (0 - (bits & 1)));
        if (value < least || value > most) {
            failDamaged();
        }
        return value;
    }
    /// Of things that take at least a byte each.
    std::size_t count() { return static_cast<std::size_t>(number(0, std::ssize(m_rest) - 1)); }
    std::string text() {
        const std::size_t size = count();
        std::string value(m_rest.substr(0, size));
        m_rest.remove_prefix(value.size());
        return value;
    }
    std::string_view rest() const { return m_rest; }

private:
    std::string_view m_rest;
};

void writeSpans(Writer& writer, const std::vector<TimelineSpan>& spans) {
    writer.number(std::ssize(spans));
    for (std::int64_t lastNs = 0; const TimelineSpan& span : spans) {
        writer.number(span.startNs - std::exchange(lastNs, span.startNs));
    }
    for (const TimelineSpan& span : spans) {
        writer.number(span.durationNs);
    }
    for (const TimelineSpan& span : spans) {
        writer.number((2 * std::int64_t{span.op}) + (span.flow == 0 ? 0 : 1));
    }
    for (std::int64_t lastFlow = 0; const TimelineSpan& span : spans) {
        if (span.flow != 0) {
            writer.number(span.flow - std::exchange(lastFlow, span.flow));
        }
    }
}

std::vector<TimelineSpan> readSpans(Reader& reader, std::int64_t ops) {
    std::vector<TimelineSpan> spans(reader.count());
    for (std::int64_t lastNs = 0; TimelineSpan & span : spans) {
        span.startNs = lastNs += reader.number(-kLongestNs - lastNs, kLongestNs - lastNs);
    }
    for (TimelineSpan& span : spans) {
        span.durationNs = reader.number(0, kLongestNs);
    }
    for (TimelineSpan& span : spans) {
        const std::int64_t opAndFlow = reader.number(0, (2 * ops) - 1);
        span.op = static_cast<std::uint32_t>(opAndFlow / 2);
        span.flow = static_cast<std::uint32_t>(opAndFlow % 2);
    }
    for (std::int64_t lastFlow = 0; TimelineSpan & span : spans) {
        if (span.flow != 0) {
            lastFlow += reader.number(1 - lastFlow, kLastFlow - lastFlow);
            span.flow = static_cast<std::uint32_t>(lastFlow);
        }
    }
    return spans;
}

std::string deflated(const std::string& plain) {
    Writer head;
    head.number(kFormat);
    head.number(std::ssize(plain));
    uLongf size = compressBound(plain.size());
    std::string body(size, '\0');
    if (compress2(reinterpret_cast<Bytef*>(body.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
                  plain.size(), Z_BEST_SPEED) != Z_OK) {
        throw std::bad_alloc();
    }
    return head.finish().append(body, 0, size);
}

std::string inflated(std::string_view bytes) {
    Reader head(bytes);
    head.number(kFormat, kFormat);
    std::string plain(static_cast<std::size_t>(head.number(0, kMostShrinking * std::ssize(bytes))), '\0');
    uLongf size = plain.size();
    if (uncompress(reinterpret_cast<Bytef*>(plain.data()), &size, reinterpret_cast<const Bytef*>(head.rest().data()),
                   head.rest().size()) != Z_OK ||
        size != plain.size()) {
        failDamaged();
    }
    return plain;
}

} // namespace

PackedTimeline pack(const TimelineRecord& record) {
    PackedTimeline packed{.droppedSpans = record.droppedSpans};
    Writer writer;
    writer.number(record.wallNs);
    writer.text(record.shortfall);
    writer.number(std::ssize(record.ops));
    for (const TimelineOp& op : record.ops) {
        for (const std::string* text : {&op.node, &op.op, &op.kind, &op.device}) {
            writer.text(*text);
        }
    }
    writer.number(std::ssize(record.lanes));
    for (const TimelineLane& lane : record.lanes) {
        writer.text(lane.name);
        writer.number(static_cast<std::int64_t>(lane.kind));
        writer.text(lane.device);
        writer.number(lane.cutAtNs ? 1 : 0);
        if (lane.cutAtNs) {
            writer.number(*lane.cutAtNs);
        }
        writeSpans(writer, lane.spans);
        packed.spans += std::ssize(lane.spans);
    }
    packed.bytes = deflated(writer.finish());
    return packed;
}

TimelineRecord unpack(const PackedTimeline& packed) {
    const std::string plain = inflated(packed.bytes);
    Reader reader(plain);
    TimelineRecord record{.droppedSpans = packed.droppedSpans};
    record.wallNs = reader.number(0, kLongestNs);
    record.shortfall = reader.text();
    for (std::size_t left = reader.count(); left > 0; --left) {
        record.ops.push_back({reader.text(), reader.text(), reader.text(), reader.text()});
    }
    for (std::size_t left = reader.count(); left > 0; --left) {
        TimelineLane& lane = record.lanes.emplace_back();
        lane.name = reader.text();
        lane.kind = static_cast<LaneKind>(reader.number(0, static_cast<std::int64_t>(LaneKind::Copies)));
        lane.device = reader.text();
        if (reader.number(0, 1) == 1) {
            lane.cutAtNs = reader.number(-kLongestNs, kLongestNs);
        }
        lane.spans = readSpans(reader, std::ssize(record.ops));
    }
    return record;
}

} // namespace opscope
