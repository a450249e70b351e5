#include "engine/traces/trace_import.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/store/session_writer.h"
#include "engine/traces/kineto_reader.h"
#include "engine/traces/trace_profile.h"
#include "engine/workload/text_pieces.h"
#include "engine/workload/utf8.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

constexpr std::string_view kWorkloadName = "PyTorch trace";
/// The profiler's options, which change what it costs.
constexpr std::array<std::string_view, 5> kOptions{"record_shapes", "with_stack", "with_modules", "with_flops",
                                                   "profile_memory"};

/// FNV-1a of 128 bits.
class Digest {
public:
    void add(std::int64_t number) {
        for (int shift = 0; shift < 64; shift += 8) {
            addByte(static_cast<unsigned char>(number >> shift));
        }
    }
    void add(std::string_view text) {
        add(std::ssize(text));
        for (const char letter : text) {
            addByte(static_cast<unsigned char>(letter));
        }
    }
    std::string hex() const {
        return fmt::format("{:016x}{:016x}", static_cast<std::uint64_t>(m_state >> 64),
                           static_cast<std::uint64_t>(m_state));
    }

private:
    void addByte(unsigned char byte) { m_state = (m_state ^ byte) * ((__uint128_t{1} << 88) + 0x13b); }

    __uint128_t m_state = (__uint128_t{0x6c62272e07bb0142} << 64) + 0x62b821756295c58d;
};

/// From what was recorded, so that neither the file's name nor its packing or layout matters.
std::string uuidOf(const Trace& trace) {
    Digest digest;
    digest.add(trace.baseNs);
    for (const std::string& name : trace.names) {
        digest.add(name);
    }
    for (const TraceTrack& track : trace.tracks) {
        digest.add(track.owner);
        digest.add(track.id);
    }
    for (const TraceSpan& span : trace.spans) {
        for (const std::int64_t field :
             {span.startNs, span.durationNs, span.correlation, span.bytes, std::int64_t{span.name},
              std::int64_t{span.track}, static_cast<std::int64_t>(span.category)}) {
            digest.add(field);
        }
    }
    return digest.hex();
}

/// Nothing for a clock that does not count from 1970.
std::optional<std::int64_t> startInSeconds(const Trace& trace, const TraceProfile& profile) {
    constexpr std::int64_t kSecondNs = 1'000'000'000;
    constexpr std::int64_t kYear2015 = 1'420'070'400;
    constexpr std::int64_t kYear2100 = 4'102'444'800;
    const std::int64_t own = profile.originNs / kSecondNs;
    const std::int64_t seconds = own + (own > kYear2015 ? 0 : trace.baseNs / kSecondNs);
    return seconds > kYear2015 && seconds < kYear2100 ? std::optional(seconds) : std::nullopt;
}

std::string nameAfter(std::filesystem::path file) {
    for (const char* extension : {".gz", ".json", ".trace", ".pt"}) {
        if (file.extension() == extension) {
            file.replace_extension();
        }
    }
    // A file's name may hold any bytes.
    const std::string bytes = withoutControls(file.filename().string(), "?");
    std::string name;
    for (std::string_view rest = bytes; !rest.empty();) {
        const std::size_t length = characterLength(rest);
        name += length > 0 ? rest.substr(0, length) : "?";
        rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return name;
}

JsonObject describeDevice(const Trace& trace, std::int64_t number) {
    constexpr std::array<std::pair<std::string_view, const char*>, 5> kKeys{{{"name", "model"},
                                                                             {"totalGlobalMem", "memory_bytes"},
                                                                             {"numSms", "multiprocessors"},
                                                                             {"computeMajor", "compute_major"},
                                                                             {"computeMinor", "compute_minor"}}};
    JsonObject device{{"name", tracedDeviceName(number)}, {"kind", std::string("gpu")}};
    for (std::int64_t position = 0; const JsonObject& properties : trace.devices) {
        const JsonValue* id = findKey(properties, "id");
        if ((id != nullptr ? *id : JsonValue(position)) == JsonValue(number)) {
            for (const auto& [theirs, ours] : kKeys) {
                if (const JsonValue* value = findKey(properties, theirs)) {
                    setKey(device, ours, *value);
                }
            }
        }
        ++position;
    }
    return device;
}

Session describeSession(const Trace& trace, const TraceProfile& profile, std::string name) {
    Session session{.summary = {.name = std::move(name), .origin = SessionOrigin::Trace},
                    .workload = {.name = std::string(kWorkloadName)}};
    for (const auto& fact : trace.facts) {
        if (fact.first.ends_with("_version") || fact.first == "host_name") {
            session.machine.push_back(fact);
        } else if (std::ranges::count(kOptions, fact.first) > 0 || fact.first == "rank" || fact.first == "world_size") {
            session.settings.push_back(fact);
        }
    }
    JsonList devices;
    for (const std::int64_t number : profile.devices) {
        devices.emplace_back(describeDevice(trace, number));
    }
    session.machine.emplace_back("devices", std::move(devices));
    return session;
}

std::string describeFlaws(const TraceProfile& profile) {
    JsonList flaws;
    const auto add = [&](std::int64_t count, std::string_view text) {
        if (count > 0) {
            flaws.emplace_back(
                JsonObject{{"kind", std::string("incomplete_trace")}, {"text", fmt::format("{}: {}.", text, count)}});
        }
    };
    add(profile.untimedSpans, "Events without a usable time, which are counted but not drawn");
    add(profile.kernelsWithoutLaunch, "Kernels whose launch is not in the trace, and which so have no host op");
    return toJson(flaws);
}

/// One recording has no spread, so its intervals have no width, like those of any single sample.
Point describePoint(const TraceProfile& profile) {
    const auto exactly = [](double value) { return Estimate{value, value, value}; };
    const auto wallNs = static_cast<double>(profile.timeline.wallNs);
    const auto overheadNs = static_cast<double>(profile.overheadNs);
    Point point{.strategy = "trace",
                .device = profile.devices.empty() ? "cpu" : tracedDeviceName(profile.devices.front()),
                .data = "resident",
                .timeNs = exactly(wallNs),
                .samples = 1,
                .rounds = 1,
                .overheadNs = exactly(overheadNs),
                .overheadShare = exactly(wallNs > 0 ? overheadNs / wallNs : 0),
                .overheadMethod = profile.devices.empty() ? "imported_host_ops" : "imported_kernels",
                .probeNs = 0};
    for (const OpRecord& op : profile.ops) {
        point.counts.kernels += op.kind == "kernel" ? op.calls : 0;
        point.counts.launches += op.kind == "launch" ? op.calls : 0;
        point.counts.transfers += op.kind == "transfer" ? op.calls : 0;
        point.counts.transferBytes += op.bytes;
        point.counts.syncs += op.kind == "sync" ? op.calls : 0;
    }
    return point;
}

void writeSessionFile(const std::filesystem::path& path, const Session& session, const TraceProfile& profile) {
    const Point& point = session.points.front();
    const std::array samples{SampleSeries{.kind = "call", .timesNs = {point.timeNs->value}}};
    SessionWriter writer(path, session);
    writer.commit(0, point, profile.ops, samples, {}, {.timeline = pack(profile.timeline)});
    writer.finish();
}

} // namespace

ImportedSession importTrace(const std::filesystem::path& database, const std::filesystem::path& file,
                            const std::string& name) {
    Trace trace = readKinetoTrace(file.string());
    const std::string uuid = uuidOf(trace);
    TraceProfile profile;
    try {
        profile = profileTrace(trace);
    } catch (const InputError& error) {
        throw InputError(fmt::format("'{}' cannot be imported: {}", file.string(), error.what()));
    }
    trace.spans = std::vector<TraceSpan>();
    Session session = describeSession(trace, profile, name.empty() ? nameAfter(file) : name);
    session.points.push_back(describePoint(profile));

    // As a session file it enters the database in one transaction, and only once.
    const TemporaryFolder folder;
    const std::filesystem::path draft = folder.path() / "trace.opscope";
    writeSessionFile(draft, session, profile);
    Statement(Database(draft), "UPDATE session SET uuid = :uuid, disturbances = :flaws, ended = NULL, started = "
                               "coalesce(strftime('%Y-%m-%dT%H:%M:%SZ', :start, 'unixepoch'), started)")
        .bind("uuid", uuid)
        .bind("flaws", describeFlaws(profile))
        .bind("start", startInSeconds(trace, profile))
        .run();
    return importSessionFile(database, draft).front();
}

} // namespace opscope
