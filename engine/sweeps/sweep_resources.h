#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

namespace opscope {

class Lane;
class ProcessPool;
class Runtime;
class ScratchFolder;
class ThreadTeam;
struct Graph;
struct Program;

/// Whether any mapspec in the graph has workers or stores on disk.
bool needsSweepResources(const Graph& graph);

/// The threads, processes and folder that all mapspecs of one executable share. Each is made when a plan first asks
/// for it and outlasts that plan, as retrace makes one for each call.
class SweepResources {
public:
    explicit SweepResources(Runtime& runtime);
    ~SweepResources();
    SweepResources(const SweepResources&) = delete;
    SweepResources& operator=(const SweepResources&) = delete;

    /// Worker processes need it for what the checker knows about a stream.
    void setProgram(const Program& program) { m_program = &program; }
    const Program* program() const { return m_program; }

    void startPlan() { m_lanes.clear(); }
    /// For planning. A worker process has a lane too, which takes in its trace.
    Lane& workerLane(std::size_t worker);
    /// Held while a mapspec uses the workers and their lanes, since the stages of a stream run beside one another.
    std::mutex& turn() { return m_turn; }

    ThreadTeam& threads();
    ProcessPool& processes();

    /// Where disk storage makes its folders. Throws RunError.
    const std::filesystem::path& folder();
    /// A worker process uses its parent's, so that killing it leaves nothing behind.
    void borrowFolder(std::filesystem::path folder) { m_folder = std::move(folder); }

private:
    Runtime& m_runtime;
    const Program* m_program = nullptr;
    std::vector<Lane*> m_lanes;
    std::mutex m_turn;
    std::filesystem::path m_folder;
    std::unique_ptr<ScratchFolder> m_scratch;
    std::unique_ptr<ThreadTeam> m_threads;
    std::unique_ptr<ProcessPool> m_processes;
};

} // namespace opscope
