#pragma once

#include "engine/traces/trace.h"

namespace opscope {

/// Reads a trace of PyTorch's profiler as a stream, whether or not it is packed with gzip. It has at least one span.
/// Throws InputError for a file that is cut off, broken or something else.
Trace readKinetoTrace(const std::string& path);

} // namespace opscope
