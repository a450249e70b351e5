#pragma once

namespace opscope {

/// Does some tens of microseconds of fixed work, half like dispatch and half like a kernel. Whatever slows the core
/// slows this too: a lower clock, or another program on its other hardware thread, which no load average shows.
/// Comparisons rely on its time across releases, so the work must never change.
void runYardstick();

} // namespace opscope
