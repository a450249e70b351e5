#pragma once

namespace opscope {

/// Times some tens of microseconds of fixed work, half like dispatch and half like a kernel. Whatever slows a core
/// slows this too: a lower clock, or another program on its other hardware thread, which no load average shows. If
/// kernels have used the pool's threads since the last time, each of those gets that much work.
double timeYardstickNs();

} // namespace opscope
