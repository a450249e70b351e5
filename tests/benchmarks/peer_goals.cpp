#include "engine/check/lower.h"
#include "engine/devices/host_device.h"
#include "engine/errors.h"
#include "engine/frameworks/python_survey.h"
#include "engine/measure/statistics.h"
#include "engine/measure/units.h"
#include "engine/platform/files.h"
#include "kernels/host/threads.h"
#include "tests/benchmarks/goals.h"
#include "tests/benchmarks/suite.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

namespace opscope {
namespace {

using enum Strategy;

constexpr std::int64_t kMillion = std::int64_t{1} << 20;
/// Two peers that are no way of a framework.
constexpr std::string_view kMemoryCopy = "memcpy";
constexpr std::string_view kTunedStream = "tuned tf.data";

/// A strategy against the fastest of some peers.
struct Target {
    Strategy strategy{};
    std::vector<std::string_view> peers;
    /// Below 1, the strategy may be slower.
    double leastSpeedUp = 1;
};

/// What is measured in one race.
struct Heat {
    std::int64_t n = 0;
    std::vector<Target> targets;
    /// Times are given for each of so many of these.
    std::string_view unit = "call";
    std::int64_t units = 1;
};

const PythonSurvey& python() {
    static const PythonSurvey survey = [] {
        const char* chosen = std::getenv("OPSCOPE_PEERS");
        return surveyPython(chosen != nullptr ? std::optional<std::string>(chosen) : std::nullopt);
    }();
    return survey;
}

/// Copies as many bytes as the inputs have, between buffers like the engine's own, in one piece for each thread.
Contestant memoryCopy(std::int64_t bytes) {
    const auto allocate = [bytes] {
        auto* memory = static_cast<std::byte*>(hostDevice().allocate(static_cast<std::size_t>(bytes), true));
        std::fill_n(memory, bytes, std::byte{1});
        return std::shared_ptr<std::byte>(memory, [](std::byte* block) { hostDevice().release(block); });
    };
    return [bytes, from = allocate(), to = allocate()] {
        const std::int64_t pieces = host::threadLimit();
        const auto copy = [&](std::int64_t first, std::int64_t last) {
            const std::int64_t start = bytes * first / pieces;
            std::memcpy(to.get() + start, from.get() + start, static_cast<std::size_t>(bytes * last / pieces - start));
        };
        std::vector<double> timesNs(5);
        std::ranges::generate(timesNs, [&] { return elapsedNs([&] { host::parallelFor(pieces, 1, copy); }); });
        return median(timesNs);
    };
}

/// Until it ends, compiled kernels go to a cache that starts empty.
class EmptyKernelCache {
public:
    EmptyKernelCache() {
        if (const char* before = std::getenv(kVariable)) {
            m_before = before;
        }
        setenv(kVariable, m_folder.path().c_str(), 1);
    }
    ~EmptyKernelCache() { m_before ? setenv(kVariable, m_before->c_str(), 1) : unsetenv(kVariable); }
    EmptyKernelCache(const EmptyKernelCache&) = delete;
    EmptyKernelCache& operator=(const EmptyKernelCache&) = delete;

private:
    static constexpr const char* kVariable = "XDG_CACHE_HOME";

    TemporaryFolder m_folder;
    std::optional<std::string> m_before;
};

std::string speedUpText(double speedUp, bool asSlowDown) {
    const double figure = asSlowDown ? 1 / speedUp : speedUp;
    return fmt::format("{:.{}f} times {}", figure, figure < 10 ? 2 : 0, asSlowDown ? "its time" : "as fast");
}

Goal verdict(std::string subject, double ownNs, std::string_view peer, double peerNs, double leastSpeedUp) {
    const bool maySlowDown = leastSpeedUp < 1;
    return {std::move(subject),
            fmt::format("{} against {} for {}, {}", formatDuration(ownNs), formatDuration(peerNs), peer,
                        speedUpText(peerNs / ownNs, maySlowDown)),
            maySlowDown ? fmt::format("at most {:.3g}", 1 / leastSpeedUp) : fmt::format("at least {}", leastSpeedUp),
            peerNs / ownNs >= leastSpeedUp};
}

/// One workload, and the Pythons that run it. The outputs of a framework's ways are checked against Opscope's.
class Arena {
public:
    explicit Arena(std::string_view name) : m_name(name), m_workload(suiteWorkload(name)), m_worker(m_workload) {}

    void run(const Heat& heat, std::vector<Goal>& goals) {
        std::vector<std::string_view> names;
        std::vector<Contestant> contestants;
        const auto enter = [&](std::string_view name, const std::function<Contestant()>& make) {
            if (std::ranges::count(names, name) == 0) {
                names.push_back(name);
                contestants.push_back(make());
            }
        };
        for (const Target& target : heat.targets) {
            enter(strategyName(target.strategy), [&] { return timeOf(requestFor(heat.n, target.strategy)); });
            for (const std::string_view peer : target.peers) {
                enter(peer, [&] { return peerAt(heat.n, peer); });
            }
        }
        const std::vector<double> timesNs = race(contestants);
        const auto unitNs = [&](std::string_view name) {
            return timesNs[static_cast<std::size_t>(std::ranges::find(names, name) - names.begin())] /
                   static_cast<double>(heat.units);
        };
        for (const Target& target : heat.targets) {
            const std::string_view own = strategyName(target.strategy);
            const std::string_view peer = std::ranges::min(target.peers, {}, unitNs);
            goals.push_back(verdict(fmt::format("{}, n = {}, {}, per {}", m_name, heat.n, own, heat.unit), unitNs(own),
                                    peer, unitNs(peer), target.leastSpeedUp));
        }
    }

    /// From a checked workload, or an imported script, to the first result. The peer compiles anew in each round.
    Goal raceFirstCalls(std::int64_t n, std::string_view peer) {
        const auto firstCallOf = [this](const RoundRequest& request) -> Contestant {
            return [this, request] {
                const EmptyKernelCache cache;
                std::vector<RoundResult> rounds;
                addRound(m_worker, request, rounds);
                return rounds[0].setupNs + callNs(rounds[0]);
            };
        };
        const std::vector<double> ns = race({firstCallOf(requestFor(n, Fused)), firstCallOf(requestFor(n, peer))});
        return verdict(fmt::format("{}, n = {}, fused, first call", m_name, n), ns[0], peer, ns[1], 1 / 1.5);
    }

private:
    RoundRequest requestFor(std::int64_t n, Strategy strategy) const {
        return {.params = paramsAt(m_workload, n),
                .strategy = strategy,
                .threads = host::threadLimit(),
                .overheadMethod = OverheadMethod::None};
    }

    RoundRequest requestFor(std::int64_t n, std::string_view series) const {
        RoundRequest request = requestFor(n, Strategy::Graph);
        request.script = {std::string(series), python().program};
        return request;
    }

    Contestant timeOf(const RoundRequest& request) {
        return [this, request, rounds = std::vector<RoundResult>()]() mutable {
            addRound(m_worker, request, rounds);
            return callNs(rounds.back());
        };
    }

    Contestant peerAt(std::int64_t n, std::string_view peer) {
        if (peer == kMemoryCopy) {
            return memoryCopy(inputBytes(*lower(m_workload, paramsAt(m_workload, n))));
        }
        RoundRequest request = requestFor(n, peer);
        if (peer == kTunedStream) {
            // It has the work of the suite's own two streams written out.
            request.script.file = benchmarkFolder() / "peers" / "tuned_stream.py";
            request.params.emplace_back("flattens", JsonValue(m_name == "stream-flat-map"));
        }
        return timeOf(request);
    }

    std::string_view m_name;
    Workload m_workload;
    LocalWorker m_worker;
};

std::vector<Goal> raceAll(std::string_view workload, const std::vector<Heat>& heats, std::string_view compiler = {}) {
    std::vector<Goal> goals;
    try {
        Arena arena(workload);
        for (const Heat& heat : heats) {
            arena.run(heat, goals);
        }
        if (!compiler.empty()) {
            goals.push_back(arena.raceFirstCalls(heats.front().n, compiler));
        }
    } catch (const Unavailable& error) {
        goals.push_back({std::string(workload), fmt::format("not measured: {}", error.what()), "a time for each"});
    }
    return goals;
}

Target fusedAgainstCompilers() {
    return {Fused, {"jax/jit_vmap", "tensorflow/xla", "numpy/vectorized"}, 2};
}

Target fusedAgainstCopy() {
    return {Fused, {kMemoryCopy}, 1 / 1.25};
}

} // namespace

std::vector<Goal> describePeers() {
    std::vector<std::string> versions;
    for (const auto& [framework, version] : python().versions) {
        versions.push_back(fmt::format("{} {}", infoOf(framework).title, version));
    }
    const auto isMissing = [](Framework framework) { return !python().obstacle(framework).empty(); };
    using enum Framework;
    return {{"Peers",
             fmt::format("Python {}, {}; {} threads", python().version, fmt::join(versions, ", "), host::threadLimit()),
             "TensorFlow, JAX, NumPy and pipefunc",
             std::ranges::none_of(std::array{TensorFlow, Jax, NumPy, PipeFunc}, isMissing)}};
}

std::vector<Goal> raceAffine() {
    return raceAll(
        "affine",
        {{1024, {fusedAgainstCompilers()}},
         {1, {fusedAgainstCompilers()}},
         {kMillion, {fusedAgainstCompilers(), fusedAgainstCopy()}},
         {1024, {{Strategy::Graph, {"tensorflow/map_fn"}, 200}, {Eager, {"tensorflow/for_loop"}, 500}}, "row", 1024}},
        "jax/jit_vmap");
}

std::vector<Goal> raceNormalize() {
    const Target vectorized{Vectorized, {"numpy/vectorized"}, 2};
    return raceAll("normalize",
                   {{1024, {fusedAgainstCompilers(), vectorized}},
                    {1, {fusedAgainstCompilers()}},
                    {kMillion, {fusedAgainstCompilers(), fusedAgainstCopy(), vectorized}}},
                   "jax/jit_vmap");
}

std::vector<Goal> raceWhile() {
    return raceAll(
        "while16",
        {{20000, {{Strategy::Graph, {"tensorflow/while_loop"}, 100}, {Fused, {"jax/while_loop"}, 3}}, "step", 20000}},
        "jax/while_loop");
}

std::vector<Goal> raceStreamMap() {
    return raceAll("stream-map",
                   {{20000, {{Strategy::Graph, {"tensorflow/data", kTunedStream}, 200}}, "element", 20000}});
}

std::vector<Goal> raceStreamFlatMap() {
    return raceAll("stream-flat-map",
                   {{20000, {{Strategy::Graph, {"tensorflow/data", kTunedStream}, 20}}, "element", 20000}});
}

std::vector<Goal> raceSweep() {
    constexpr std::int64_t kSide = 50;
    constexpr std::int64_t kIterations = kSide + (kSide * kSide * kSide) + (kSide * kSide);
    return raceAll("sweep", {{kSide, {{Strategy::Graph, {"pipefunc/serial"}, 500}}, "iteration", kIterations}});
}

std::vector<Goal> raceCalls() {
    return raceAll("calls", {{1, {{Strategy::Graph, {"pipefunc/run"}, 200}}, "function", 3}});
}

std::vector<Goal> raceMatMul() {
    return raceAll("matmul", {{1024, {{Strategy::Graph, {"numpy/for_loop"}, 1 / 1.1}}}});
}

std::vector<Goal> raceSoftmax() {
    const Target target{Fused, {"jax/jit_vmap"}, 1};
    return raceAll("softmax", {{1024, {target}}, {kMillion / 4, {target}}}, "jax/jit_vmap");
}

std::vector<Goal> raceDistances() {
    const Target target{Fused, {"jax/jit_vmap"}, 1};
    return raceAll("distances", {{256, {target}}, {16384, {target}}}, "jax/jit_vmap");
}

std::vector<Goal> raceRecurrent() {
    return raceAll("recurrent", {{1000, {{Fused, {"jax/scan"}, 1}}, "step", 1000}}, "jax/scan");
}

} // namespace opscope
