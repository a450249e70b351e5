#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// A stand-in for NVIDIA's driver, NVRTC, cuBLAS and CUPTI, all in one library. This is what tests use to steer it.
/// It says whether code is right. The times that it gives are those of an emulator, and must never be kept or quoted.
namespace opscope::standin {

/// The documented rules that it enforces.
enum class Rule : std::uint8_t {
    NotInitialized,
    NoContext,
    EntryPointVersion,
    BadHandle,
    BadArgument,
    EmptyAllocation,
    BadImage,
    LaunchShape,
    /// Also freed memory, and the host's memory in place of the device's.
    OutOfBounds,
    Misaligned,
    /// Two threads use an element, one of them to write, with no barrier between them.
    Race,
    /// An upload writes to a block that work on another stream uses, and nothing puts the two in order.
    StreamRace,
    /// A barrier or a shuffle that not all of its threads reach.
    Divergence,
    IllegalInCapture,
    CaptureSequence,
    IllegalInBody,
    ConditionalHandle,
    BlasWorkspace,
    EventNotReady,
    TracerOrder,
};

struct Violation {
    Rule rule{};
    /// The CUresult that the caller gets.
    int code = 0;
    std::string message;
};

/// The machine that it pretends to be. Versions are written as the driver does: 12040 is 12.4.
struct Machine {
    int driverVersion = 13000;
    int nvrtcVersion = 13000;
    int architecture = 90;
    std::size_t memoryBytes = std::size_t{512} << 20;
};

/// Calls of the host; what a graph does inside is not counted.
struct Counts {
    int kernelLaunches = 0;
    int graphLaunches = 0;
    int blasCalls = 0;
    int uploads = 0;
    int downloads = 0;
    int deviceCopies = 0;
    int syncs = 0;
    int allocations = 0;
};

/// Every byte of fresh memory: as a float or an integer, it is too large to pass for a result.
inline constexpr unsigned char kGarbage = 0x7b;

/// Forgets everything, as a new process would.
void restart(const Machine& machine = {});

/// Since the last call.
std::vector<Violation> takeViolations();
Counts takeCounts();

/// By kind, such as "streams", how many have been made and not destroyed. Kinds with none are left out.
std::map<std::string, std::size_t> liveObjects();

/// The next work that runs ends with this sticky CUresult, as after a fault of the hardware.
void failNextWork(int code);

} // namespace opscope::standin
