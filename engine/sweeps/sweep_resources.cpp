#include "engine/sweeps/sweep_resources.h"

#include "engine/execute/runtime.h"
#include "engine/platform/scratch_folder.h"
#include "engine/sweeps/process_pool.h"
#include "engine/sweeps/thread_team.h"

namespace opscope {

bool needsSweepResources(const Graph& graph) {
    bool needs = false;
    forEachNode(graph.root, [&](const Node& node) {
        needs = needs || (node.op == OpCode::MapSpec && !node.detail->hostReason.empty());
    });
    return needs;
}

SweepResources::SweepResources(Runtime& runtime) : m_runtime(runtime) {}

SweepResources::~SweepResources() = default;

Lane& SweepResources::workerLane(std::size_t worker) {
    while (m_lanes.size() <= worker) {
        m_lanes.push_back(&m_runtime.ownLane());
    }
    return *m_lanes[worker];
}

ThreadTeam& SweepResources::threads() {
    if (!m_threads) {
        m_threads = std::make_unique<ThreadTeam>();
    }
    return *m_threads;
}

ProcessPool& SweepResources::processes() {
    if (!m_processes) {
        m_processes = std::make_unique<ProcessPool>();
    }
    return *m_processes;
}

const std::filesystem::path& SweepResources::folder() {
    if (m_folder.empty()) {
        m_scratch = std::make_unique<ScratchFolder>();
        m_folder = m_scratch->path();
    }
    return m_folder;
}

} // namespace opscope
