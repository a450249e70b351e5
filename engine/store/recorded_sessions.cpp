#include "engine/store/recorded_sessions.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/readers/read_buffer.h"
#include "engine/resources/built_in.h"
#include "engine/workload/source_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

// scripts/record-sessions.sh makes their files.
constexpr std::array kRecorded{
    RecordedSession{"tensorflow-normalize", "Row normalisation in TensorFlow"},
    RecordedSession{"tensorflow-square", "Squaring each element in TensorFlow"},
    RecordedSession{"pipefunc-sweep", "A 50×50×50 sweep in pipefunc"},
};

} // namespace

std::span<const RecordedSession> recordedSessions() {
    return kRecorded;
}

ImportedSession importRecorded(std::string_view key, const std::filesystem::path& database) {
    const std::string path = fmt::format("recorded/{}.opscope.gz", key);
    const auto resource = std::ranges::find(builtInResources(), path, &Resource::path);
    if (resource == builtInResources().end()) {
        std::array<std::string_view, kRecorded.size()> keys;
        std::ranges::transform(kRecorded, keys.begin(), &RecordedSession::key);
        throw InputError(
            fmt::format("there is no recorded session {}; there are {}", quoteForMessage(key), fmt::join(keys, ", ")));
    }
    const TemporaryFolder folder;
    const std::filesystem::path packed = folder.path() / "packed";
    writeFileAtomically(packed, resource->text);
    ReadBuffer bytes = unpack(openBytes(packed), path);
    while (bytes.fill(bytes.bytes().size() + 1)) {
    }
    writeFileAtomically(folder.path() / "session", bytes.bytes());
    return importSessionFile(database, folder.path() / "session").back();
}

} // namespace opscope
