#pragma once

#include "engine/devices/cuda/cuda_backend.h"
#include "tests/engine/prepared.h"
#include "tests/standin/gpu/control.h"

/// Every test of this suite starts with the real CUDA back end on a fresh stand-in. It fails if it leaves a broken rule
/// behind, or a tensor, a graph or a program.
namespace opscope::standin {

inline constexpr const char* kDevice = "cuda:0";

/// The stand-in in all four places.
CudaLibraryPaths allLibraries();

/// Serves kDevice from another machine for the rest of the test.
void useMachine(const Machine& machine, const CudaLibraryPaths& libraries = allLibraries());

/// A device of the caller's own, on a back end of its own.
std::unique_ptr<Accelerator> openPrivately();

/// One of tests/cases, such as "maps/ragged".
Workload caseNamed(const std::string& name);

/// What the stand-in sees of one more call.
Counts countsOfACall(test::Prepared& prepared);

/// How many of the device's own spans one more traced call puts on this node.
int deviceSpans(test::Prepared& prepared, const std::string& node);

/// The first output is close to what the host computes.
void expectHostValues(const test::Prepared& prepared, const Workload& workload);

} // namespace opscope::standin
