#include "engine/check/file_sources.h"

#include "engine/check/reader_attributes.h"
#include "engine/check/reader_checker.h"
#include "engine/platform/input_file.h"
#include "engine/platform/system_info.h"
#include "engine/readers/csv/csv_format.h"
#include "engine/readers/npy_file.h"

#include <algorithm>
#include <list>
#include <mutex>

namespace opscope {
namespace {

struct Request {
    std::string path;
    std::string version;
    /// Nothing for a .npy file.
    std::optional<CsvOptions> csv;

    bool operator==(const Request&) const = default;
};

struct Loaded {
    TensorType type;
    std::shared_ptr<const Constant> elements;
    std::string failure;
};

Loaded load(const Request& request) {
    // The other half is for what is computed from it.
    const std::int64_t maxBytes = usableMemoryBytes() / 2;
    FileTensor tensor = request.csv ? readCsv(request.path, *request.csv, maxBytes) : readNpy(request.path, maxBytes);
    return {tensor.type, std::make_shared<const Constant>(Constant{std::move(tensor.bytes)}), tensor.failure};
}

/// The window checks a workload after every edit, and a sweep lowers it once for each point.
class RecentFiles {
public:
    Loaded get(const Request& request) {
        const std::scoped_lock lock(m_mutex);
        const auto found = std::ranges::find(m_entries, request, &Entry::request);
        if (found != m_entries.end()) {
            m_entries.splice(m_entries.begin(), m_entries, found);
        } else {
            m_entries.remove_if([&](const Entry& entry) {
                return entry.request.path == request.path && entry.request.version != request.version;
            });
            m_entries.push_front({request, load(request)});
            trim();
        }
        return m_entries.front().loaded;
    }

private:
    struct Entry {
        Request request;
        Loaded loaded;
    };

    /// The newest stays whatever its size.
    void trim() {
        constexpr std::size_t kMostEntries = 32;
        const auto maxBytes = static_cast<std::size_t>(usableMemoryBytes() / 8);
        std::size_t bytes = 0;
        for (const Entry& entry : m_entries) {
            bytes += entry.loaded.elements->bytes.size();
        }
        while (m_entries.size() > kMostEntries || (m_entries.size() > 1 && bytes > maxBytes)) {
            bytes -= m_entries.back().loaded.elements->bytes.size();
            m_entries.pop_back();
        }
    }

    std::mutex m_mutex;
    /// The newest comes first.
    std::list<Entry> m_entries;
};

} // namespace

ValueId checkFileSource(OpChecker& ops, const OpDef& op, const Attributes& attributes, const Origin& origin) {
    static RecentFiles recentFiles;
    Request request{.csv = op.code == OpCode::Csv ? std::optional(csvOptionsOf(attributes)) : std::nullopt};
    request.path = resolveFile(ops.folder(), attributes.text("path"));
    request.version = fileVersion(request.path);
    const Loaded loaded = recentFiles.get(request);

    auto source = std::make_shared<FileSource>();
    source->path = request.path;
    source->csv = request.csv;
    if (!loaded.failure.empty()) {
        source->problem = {origin.path, loaded.failure};
    }
    Node node{
        .op = OpCode::Const, .site = ops.addSite(op, origin), .constant = loaded.elements, .detail = std::move(source)};
    return ops.builder().node(std::move(node), {{loaded.type}}).front();
}

std::vector<Problem> unreadFiles(const Program& program) {
    std::vector<Problem> problems;
    for (const Block* block : {&program.sources, &program.graph.root}) {
        forEachNode(*block, [&](const Node& node) {
            if (const auto* source = dynamic_cast<const FileSource*>(node.detail.get()); source && source->problem) {
                problems.push_back(*source->problem);
            }
        });
    }
    return problems;
}

} // namespace opscope
