#pragma once

#include "kernels/codegen/dialect.h"
#include "kernels/ir/graph.h"

#include <string>
#include <vector>

namespace opscope {

/// Computes the rows `begin` to `end - 1`. `buffers` holds the node's inputs, captures and outputs, and then the
/// scratch tensors. One more entry follows the `sizes`: a long loop gives up when that is set. Returns 0, or 1 more
/// than the index of a fault, or -1 if it gave up.
using FusedEntry = int (*)(void* const* buffers, const std::int64_t* sizes, std::int64_t begin, std::int64_t end);

struct KernelFault {
    SiteId site{};
    std::string message;
};

/// A line of a kernel's source, from 0, and an op that it does work for.
struct LineSite {
    std::int64_t line = 0;
    SiteId site{};
};

struct GeneratedKernel {
    std::string name;
    std::string source;
    /// The sizes that it takes at run time: all that are not constant.
    std::vector<Dim> sizes;
    /// Working memory, of which each thread needs its own.
    std::vector<TensorType> scratch;
    std::vector<KernelFault> faults;
    /// By rising line.
    std::vector<LineSite> lineSites;
};

/// Whether a kernel can contain this node, bodies aside.
bool canGenerate(const Node& node, const ValueTable& values);

/// The source of one Fused node for the host. It holds no text of the user's: only numbers, and names made here.
GeneratedKernel generateKernel(const Node& fused, const ValueTable& values, const Dialect& dialect, std::string name);

/// What has to stand once before the kernels.
std::string kernelPrelude(const Dialect& dialect);

} // namespace opscope
