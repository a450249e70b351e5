#pragma once

#include "kernels/ir/graph.h"

#include <limits>
#include <map>
#include <tuple>
#include <vector>

namespace opscope {

enum class StageId : std::int32_t { None = -1 };

/// One drawn stage on its way to one sink. The copies that threads, open streams and unrolled maps have of it share it.
struct StageEntry {
    SiteId site{};
    StageId consumer = StageId::None;
    bool isInBody = false;
    /// Where it has more lanes than threads to run them.
    int mostThreads = std::numeric_limits<int>::max();
    std::int64_t queueCapacity = 0;
};

/// The stages of one executable, as its traces list them.
class StageTable {
public:
    StageId findOrAdd(const StageEntry& row) {
        const auto [entry, isNew] =
            m_ids.try_emplace({row.site, row.consumer, row.isInBody}, static_cast<StageId>(m_rows.size()));
        if (isNew) {
            m_rows.push_back(row);
        }
        return entry->second;
    }

    StageEntry& operator[](StageId stage) { return m_rows[static_cast<std::size_t>(stage)]; }
    const std::vector<StageEntry>& rows() const { return m_rows; }

private:
    std::vector<StageEntry> m_rows;
    std::map<std::tuple<SiteId, StageId, bool>, StageId> m_ids;
};

} // namespace opscope
